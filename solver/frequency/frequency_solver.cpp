#include "solver/frequency/frequency_solver.hpp"

#include <fmt/format.h>

#include "solver/check/compare.hpp"
#include "solver/core/stopwatch.hpp"
#include "solver/signal/frozen/freezing.hpp"
#include "solver/signal/frozen/record.hpp"

namespace yeecho::frequency {
namespace {

/// A run holds one block of solutions, and some rows of /wave with their fields and adjoints.
constexpr double block_bytes = 3e7;
constexpr double wave_node_bytes = 400;
constexpr double most_wave_bytes = 6e8;

class FrequencyPlan : public CasePlan {
 public:
  explicit FrequencyPlan(Plan of) : plan(std::move(of)) { warnings = plan.warnings; }

  [[nodiscard]] const Experiment& experiment() const override { return plan.experiment; }
  [[nodiscard]] const Numerics& numerics() const override { return plan.numerics; }
  [[nodiscard]] const PlasmaSamples& plasma() const override { return plan.plasma; }

  [[nodiscard]] Cost cost() const override {
    const std::size_t rows = experiment().output.wave ? wave_frequencies(experiment()).size() : 0;
    return {.work = plan.solutions,
            .work_unit = "solutions",
            .core_seconds = plan.core_seconds,
            .memory_bytes =
                block_bytes +
                std::min(most_wave_bytes, wave_node_bytes * static_cast<double>(rows * plan.nodes)),
            .model_error = frozen::expected_freezing(plan.preview, plan.shift),
            .nodes = plan.nodes,
            .samples = plan.samples,
            .sample_rate = plan.sample_rate,
            .wave_frequencies = rows,
            .has_transmission = experiment().far_end == FarEnd::vacuum};
  }

  [[nodiscard]] Summary describe() const override {
    const Source& source = experiment().source;
    return {{"solver", fmt::format("frequency domain, a {}{}; it writes no /echo or /snapshots",
                                   source.direction.is_tilted() ? "tilted " : "",
                                   source.waist ? "Gaussian beam" : "plane wave")}};
  }

  [[nodiscard]] std::unique_ptr<CasePlan> finer() const override {
    Plan finer = plan;
    finer.numerics.tolerance /= 4;
    return std::make_unique<FrequencyPlan>(std::move(finer));
  }

  /// Its meshes refine themselves, which leaves the sample rate.
  [[nodiscard]] Refinement refined(const Result& result) const override {
    Numerics next = plan.numerics;
    const std::string change = raise_sample_rate(*this, result, next.chosen);
    if (change.empty()) return {};
    return {std::make_unique<FrequencyPlan>(make_plan(plan.experiment, next)), change};
  }

  Plan plan;
};

class FrequencyEngine : public Engine {
 public:
  explicit FrequencyEngine(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}

  /// Even with a GPU, most of the time goes to the host.
  [[nodiscard]] Hardware hardware() const override {
    return {backend_->name(), backend_->device()};
  }
  /// The backends agree, so work may resume on either.
  [[nodiscard]] std::string identity() const override { return ""; }
  void set_threads(int threads) override { backend_->set_threads(threads); }

  [[nodiscard]] std::vector<Result> run(std::span<const CasePlan* const> plans,
                                        const Observer& observer) const override {
    return run_in_turn(
        plans, observer, [&](const CasePlan& plan, const auto& wave, const Progress& progress) {
          return simulate(dynamic_cast<const FrequencyPlan&>(plan).plan, *backend_, progress, wave);
        });
  }

 private:
  std::unique_ptr<Backend> backend_;
};

class FrequencySolver : public Solver {
 public:
  [[nodiscard]] std::string_view name() const override { return "frequency"; }

  [[nodiscard]] std::unique_ptr<CasePlan> plan(const Case& one) const override {
    return std::make_unique<FrequencyPlan>(make_plan(one.experiment, one.numerics));
  }

  /// Whether a GPU is worth starting depends on the work.
  [[nodiscard]] StartingEngine start(const BackendRequest& request) const override {
    return [request](const Workload& work) -> Choice<Engine> {
      auto [backend, reason] = choose_backend(request, work.core_seconds);
      return {std::make_unique<FrequencyEngine>(std::move(backend)), reason};
    };
  }

  /// Two of its solutions freeze the plasma alike, so they can be compared anywhere.
  [[nodiscard]] std::optional<Verification> compare(const Case& one, const Signals& signals,
                                                    const Progress& progress) const override {
    return compare_closely(one, signals, false, "lower grid.phase_tolerance_rad", progress);
  }
};

/// Tracing a field and its adjoint over one node costs about as much as this many intervals.
constexpr double node_cost = 4;

/// The fraction of the work that is not /wave.
double signal_fraction(const Plan& plan) {
  if (!plan.experiment.output.wave) return 1;
  const double signal = plan.solutions * first_intervals(plan.experiment);
  return signal / (signal + node_cost * static_cast<double>(
                                            wave_frequencies(plan.experiment).size() * plan.nodes));
}

}  // namespace

const Solver& solver() {
  static const FrequencySolver only;
  return only;
}

Verification compare_closely(const Case& one, const Signals& signals, bool counts_freezing,
                             const std::string& way_out, const Progress& progress) {
  Tolerances tolerances =
      tolerances_for(one.numerics.cells.value_or(default_cells), one.numerics.tolerance);
  tolerances.error_allowed /= 10;
  const Preview seen = preview(one.experiment, preview_nodes);
  const auto backend = make_cpu_backend(usable_cores());
  const Deviation deviation = compare(SlabSolver(one.experiment, seen, *backend, tolerances),
                                      signals, {.counts_freezing = counts_freezing}, progress);
  Verification found{.reference = "the frequency-domain solution", .way_out = way_out};
  const bool may_leave_out = counts_freezing && changes(one.experiment.plasma);
  for (std::size_t k = 0; k < deviation.size(); ++k) {
    const ValueDeviation& value = deviation[k];
    const bool is_left_out = may_leave_out && !value.has_reference();
    ++(is_left_out ? found.values_left_out : found.values);
    const double error =
        std::max(is_left_out ? 0 : value.upper_bound(), double{value.filtered_out});
    if (error <= found.largest.error) continue;
    found.largest = located(signals, k, error);
    found.way_out =
        error == value.filtered_out
            ? "the echo leaves the receiver's band there, so raise output.sample_rate_hz"
            : way_out;
  }
  found.may_miss_errors = found.values_left_out > 0;
  return found;
}

Result simulate(const Plan& plan, const Backend& backend, const Progress& progress,
                const std::function<void(const WaveField&)>& wave) {
  const Stopwatch stopwatch;

  const double fraction = wave ? signal_fraction(plan) : 1;
  Result result;
  try {
    const SlabSolver solver(plan.experiment, plan.preview, backend, {plan.error_allowed()});
    frozen::record_signals(solver,
                           {.tolerance = plan.numerics.tolerance,
                            .sample_rate = plan.sample_rate,
                            .samples = plan.samples,
                            .shift = plan.shift},
                           progress.part(0, fraction), result);
    if (wave && plan.experiment.output.wave)
      result.warnings =
          result.warnings + solve_wave_fields(solver, wave_frequencies(plan.experiment), plan.nodes,
                                              wave, progress.part(fraction, 1));
  } catch (const Stopped&) {
    result.status = Status::interrupted;
  } catch (const Error& error) {
    result.fail(error);
  }
  if (result.status != Status::complete) result.verified_error.reset();
  result.solver_seconds = stopwatch.seconds();
  return result;
}

}  // namespace yeecho::frequency
