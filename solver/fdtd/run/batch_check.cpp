#include "solver/fdtd/run/batch_check.hpp"

#include "solver/check/compare.hpp"
#include "solver/core/threads.hpp"
#include "solver/fdtd/plan/exact_pulse.hpp"

namespace yeecho::fdtd {
namespace {

/// The error of a pulse in a static plasma, if it is within the tolerance and so needs no cause.
std::optional<double> passing_error(const Plan& plan, const Reflection& reflection, int threads,
                                    const Progress& progress) {
  const auto exact = exact_reflection(plan, threads, progress);
  if (!exact) return std::nullopt;
  double largest = 0;
  for (std::size_t k = 0; k < exact->values.size(); ++k) {
    const auto& [echo, error] = exact->values[k];
    largest = std::max(largest, distance({reflection.co[k], reflection.cross[k]}, echo) + error);
  }
  const double tolerance = std::max(default_tolerance, plan.numerics.tolerance);
  return largest <= tolerance ? std::optional(largest) : std::nullopt;
}

}  // namespace

BatchCheck::BatchCheck(std::vector<const Plan*> plans, const Backend& backend, int threads)
    : plans_(std::move(plans)),
      backend_(backend),
      threads_(threads),
      solving_(frequency::make_cpu_backend(threads)) {
  const auto has_tones = [](const Plan* plan) {
    return plan->experiment.waveform().pulse() == nullptr;
  };
  if (!backend.is_accelerator() || std::ranges::none_of(plans_, has_tones)) return;
  early_ = in_background_if_possible([this, has_tones] {
    const Progress progress([this](double) { return !is_abandoned_; });
    Checks checks(plans_.size());
    for (std::size_t index = 0; index < plans_.size(); ++index) {
      if (has_tones(plans_[index]))
        checks[index].emplace(*plans_[index], CheckBackends{backend_, *solving_}, progress);
    }
    return checks;
  });
}

BatchCheck::Checks BatchCheck::wait_for_early(bool is_needed, const Progress& progress) {
  if (!early_.valid()) return Checks(plans_.size());
  constexpr std::chrono::milliseconds patience(50);
  is_abandoned_ = !is_needed;
  while (early_.wait_for(patience) == std::future_status::timeout) {
    if (!progress.goes_on(0)) is_abandoned_ = true;
  }
  return early_.get();
}

void BatchCheck::apply(std::span<Result> results, const Progress& progress) {
  Checks checks =
      wait_for_early(std::ranges::count(results, Status::complete, &Result::status) > 0, progress);
  for (std::size_t index = 0; index < plans_.size(); ++index) {
    Result& result = results[index];
    const Plan& plan = *plans_[index];
    try {
      if (result.status == Status::complete && result.reflection)
        result.verified_error = passing_error(plan, *result.reflection, threads_, progress);
    } catch (const Stopped&) {
      result.status = Status::interrupted;
    }
    if (std::optional<SelfCheck>& check = checks[index]) {
      check->apply(result, progress);
    } else if (!result.verified_error) {
      check_result(plan, result, {backend_, *solving_}, progress);
    }
  }
}

}  // namespace yeecho::fdtd
