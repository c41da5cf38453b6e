#include "solver/check/check.hpp"

#include <fmt/format.h>

#include "solver/check/compare.hpp"

namespace yeecho {
namespace {

/// Throws Stopped, or an Error if the finer plan is refused or fails.
LargestError error_by_finer_plan(const Engine& engine, const CasePlan& finer,
                                 const Signals& signals, const Progress& progress) {
  const Observer observer{.progress = [&](double fraction) { return progress.goes_on(fraction); }};
  const Result result = std::move(engine.run(std::array{&finer}, observer).front());
  if (result.failure) throw RunError(*result.failure);
  if (result.status != Status::complete) throw Stopped();
  LargestError largest = largest_distance(signals, result);
  largest.error *= 4.0 / 3;  // The finer plan keeps up to a quarter of the error.
  return largest;
}

}  // namespace

std::vector<Result> run_and_check(const Engine& engine, std::span<const CasePlan* const> plans,
                                  const Observer& observer) {
  std::vector<Result> results = engine.run(plans, observer);
  for (std::size_t k = 0; k < plans.size(); ++k) {
    Result& result = results[k];
    if (result.status != Status::complete || result.verified_error) continue;
    try {
      const LargestError largest = error_by_finer_plan(engine, *plans[k]->finer(), result,
                                                       Progress(observer.progress).part(1, 1));
      result.verified_error = largest.error;
      result.verified_on = VerifiedOn::finer_grid;
      if (largest.error <= plans[k]->numerics().tolerance) continue;
      result.warnings.push_back({"verified_error", "verified_error",
                                 fmt::format("the result is {:.2g} off at {:.5g} GHz, by "
                                             "comparison with a finer run; raise grid.cells",
                                             largest.error, largest.frequency / 1e9)});
    } catch (const Stopped&) {
      result.status = Status::interrupted;
    } catch (const Error& error) {
      result.fail(error);
    }
  }
  return results;
}

Verification verify(const Solver& solver, const Case& one, const Signals& signals,
                    const Progress& progress) {
  if (auto compared = solver.compare(one, signals, progress)) return std::move(*compared);
  const auto finer = solver.plan(one)->finer();
  const auto engine =
      solver.start({.kind = BackendKind::cpu})({*finer, finer->cost().core_seconds}).backend;
  return {.largest = error_by_finer_plan(*engine, *finer, signals, progress),
          .values = signals.reflection ? signals.reflection->frequency.size()
                                       : signals.reception.value().channels.size() *
                                             signals.reception->time.size(),
          .may_miss_errors = true,  // Such as what the receiver's filter removes from both.
          .reference = "a finer run",
          .way_out = "heed the file's /warnings, or raise grid.cells if they name no other cause"};
}

}  // namespace yeecho
