// The reference cases, at their full size.

#include "tests/support/reference_cases.hpp"
#include "solver/frequency/frequency_solver.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

class ReferenceCaseSlow : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(reference_file(GetParam())))
      GTEST_SKIP() << "there is no " << reference_file(GetParam());
  }

  /// The references were solved with Mazzucato's mass.
  static Config config(std::vector<std::string> overrides = {}) {
    overrides.emplace_back("plasma.electrons=mazzucato");
    return read_config_file(reference_file(GetParam()), overrides).single();
  }

  static Plan plan(const std::vector<std::string>& overrides = {},
                   Precision precision = Precision::double_precision) {
    return plan_of(config(overrides), precision);
  }

  static void expect_right_on(BackendKind kind, Precision precision) {
    const Result result = run(plan({}, precision), *backend_of(kind, precision));
    // The project's promise for these cases: 2e-3 in reflection, and 2 ps in delay.
    const auto [error, delay_error] = reference_errors(GetParam(), result.reflection.value());
    EXPECT_LT(error, 2e-3);
    EXPECT_LT(delay_error, 2e-12);
    EXPECT_LT(result.verified_error.value(), 2e-3);
    EXPECT_EQ(lines_of(result.warnings), "");
    std::printf("error %.1e, delay error %.2g ps, verified %.1e, %ld steps\n", error,
                delay_error * 1e12, *result.verified_error, result.steps);
  }
};

TEST_P(ReferenceCaseSlow, OnCpu) { expect_right_on(BackendKind::cpu, Precision::double_precision); }
TEST_P(ReferenceCaseSlow, OnCpuInSinglePrecision) {
  expect_right_on(BackendKind::cpu, Precision::single_precision);
}

TEST_P(ReferenceCaseSlow, OnCuda) {
  if (const std::string reason = why_no_gpu(); !reason.empty()) GTEST_SKIP() << reason;
  expect_right_on(BackendKind::cuda, Precision::double_precision);
  expect_right_on(BackendKind::cuda, Precision::single_precision);
}

TEST_P(ReferenceCaseSlow, InTheFrequencyDomainOnEveryVectorPath) {
  const Config given = config();
  const auto plan = frequency::make_plan(given.experiment, given.numerics);
  for (const VectorPath path : usable_vector_paths()) {
    const Result result = frequency::simulate(plan, *frequency::make_cpu_backend(2, path));
    const auto [error, delay_error] = reference_errors(GetParam(), result.reflection.value());
    EXPECT_LT(error, milliradian);
    EXPECT_LT(delay_error, 2e-12);
    EXPECT_LT(error, result.verified_error.value() + 2e-4);  // The reference's own error.
    EXPECT_EQ(lines_of(result.warnings), "");
    std::printf("error %.1e, delay error %.2g ps, stated %.1e\n", error, delay_error * 1e12,
                *result.verified_error);
  }
}

TEST_P(ReferenceCaseSlow, AutoCellsMeetTheToleranceWithFewToSpare) {
  const auto error_in = [](const Plan& of) {
    return error_of(of, run(of, *backend_of(BackendKind::cpu)));
  };
  const std::string band = "output.frequencies_hz=null";
  const Plan chosen = plan({band, "grid.cells=auto"});
  const double error = error_in(chosen);
  EXPECT_LT(error, chosen.numerics.tolerance);
  std::printf("%zu cells, error %.1e\n", chosen.cells(), error);
  try {
    EXPECT_GT(error_in(plan({band, "grid.cells=" + std::to_string(chosen.cells() * 2 / 3)})),
              chosen.numerics.tolerance);
  } catch (const InputError& too_few) {
    EXPECT_SAYS(too_few.what(), "per wavelength");
  }
}

TEST(ReferenceErrors, DoNotDropANaN) {
  Reflection found = expected_reflection("o_ramp");
  EXPECT_EQ(reference_errors("o_ramp", found), std::pair(0.0, 0.0));
  found.co[1] = found.group_delay[1] = NAN;
  EXPECT_EQ(reference_errors("o_ramp", found), std::pair(HUGE_VAL, HUGE_VAL));
}

const auto case_name = [](const auto& test) { return test.param; };
INSTANTIATE_TEST_SUITE_P(All, ReferenceCaseSlow, testing::ValuesIn(synthetic_cases), case_name);
INSTANTIATE_TEST_SUITE_P(Long, ReferenceCaseSlow, testing::ValuesIn(real_shots), case_name);

}  // namespace
}  // namespace yeecho::tests
