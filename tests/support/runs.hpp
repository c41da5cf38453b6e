#pragma once
// Runs configs the way the program does, for tests that look at the result.

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "io/config/planning.hpp"
#include "solver/check/check.hpp"
#include "solver/check/compare.hpp"
#include "solver/check/refine.hpp"
#include "solver/core/errors.hpp"
#include "solver/fdtd/backends/choose.hpp"
#include "solver/fdtd/run/simulate.hpp"
#include "solver/fdtd/solver/fdtd_solver.hpp"
#include "tests/support/exact.hpp"

namespace yeecho::tests {

using namespace fdtd;

/// The accuracy that the project promises on a grid of the default spacing.
inline constexpr double milliradian = 1e-3;
/// The same with the reference's, or the receiver's, own error beside it.
inline constexpr double two_milliradians = 2 * milliradian;

inline Plan plan_of(const Config& config, Precision precision = Precision::double_precision) {
  const auto planned = plan_case(config, precision);
  Plan plan = stepped_plan(*planned);
  plan.warnings = planned->warnings;
  return plan;
}

inline Plan plan_of(const std::string& config, const std::vector<std::string>& overrides = {},
                    Precision precision = Precision::double_precision) {
  return plan_of(ConfigFile(config, "test", ".", overrides).single(), precision);
}

inline std::vector<Task> tasks_of(std::span<const Plan> plans) {
  std::vector<Task> tasks;
  for (const Plan& plan : plans) tasks.emplace_back(plan);
  return tasks;
}

inline std::unique_ptr<Backend> backend_of(BackendKind kind,
                                           Precision precision = Precision::double_precision) {
  return choose_backend({kind, precision, 1, std::nullopt}).backend;
}

inline std::string failure_of(const Result& result) {
  return result.failure ? result.failure->what() : "";
}

/// The largest distance from the frequency-domain solution, over the whole band.
inline double error_of(const Plan& plan, const Result& result) {
  double largest = 0;
  for (const ValueDeviation& value : compare(Exact(plan.experiment).solver(), result)) {
    if (plan.exact || value.has_reference()) largest = std::max(largest, value.upper_bound());
  }
  return largest;
}

inline Result run(const Plan& plan, const Backend& backend, const Observer& observer = {}) {
  Result result = simulate(tasks_of({&plan, 1}), backend, observer).front();
  EXPECT_EQ(result.status, Status::complete) << failure_of(result);
  return result;
}

/// For a test that does not read the self-check's figure, which can take longer than a small run.
inline Result run_unchecked(const Plan& plan, const Backend& backend,
                            const Observer& observer = {}) {
  Result result = step(tasks_of({&plan, 1}), backend, observer).front();
  EXPECT_EQ(result.status, Status::complete) << failure_of(result);
  return result;
}

/// As the program runs it, with any refinement and its warnings.
inline Result run_on_cpu(const std::string& text, const std::vector<std::string>& overrides = {}) {
  const Config config = ConfigFile(text, "test", ".", overrides).single();
  std::array<std::shared_ptr<const CasePlan>, 1> plans{plan_case(config)};
  const auto engine =
      config.solver->start({.kind = BackendKind::cpu, .threads = 1})({*plans.front()}).backend;
  Result result = run_and_check(*engine, plans, {}).front();
  EXPECT_EQ(result.status, Status::complete) << failure_of(result);
  return result;
}

/// Why there is no GPU to test on; empty if there is one. A GPU that fails its self-test is there.
inline std::string why_no_gpu() {
  const Choice<fdtd::Backend> choice = choose_backend({});
  return choice.backend->is_accelerator() ? "" : choice.reason;
}

/// A test that runs once on each backend that it is instantiated with.
class OnBackend : public testing::TestWithParam<BackendKind> {
 protected:
  void SetUp() override {
    if (GetParam() != BackendKind::cuda) return;
    if (const std::string reason = why_no_gpu(); !reason.empty()) GTEST_SKIP() << reason;
  }

  static Result run_config(const std::string& config,
                           const std::vector<std::string>& overrides = {}) {
    return run(plan_of(config, overrides), *backend_of(GetParam()));
  }
};

inline std::string backend_name(const testing::TestParamInfo<BackendKind>& info) {
  return info.param == BackendKind::cuda  ? "cuda"
         : info.param == BackendKind::cpu ? "cpu"
                                          : "reference";
}

#define YEECHO_TEST_ON(suite, ...) \
  using suite = OnBackend;         \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::Values(__VA_ARGS__), backend_name)

/// The message with which a config is refused; empty if it is not.
inline std::string refusal_of(const std::string& config,
                              const std::vector<std::string>& overrides = {}) {
  try {
    plan_of(config, overrides);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

#define EXPECT_SAYS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

}  // namespace yeecho::tests
