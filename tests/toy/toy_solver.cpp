// A whole solver in one file, which shows that the rest of yeecho needs only the interface.
//
// It takes the plasma for a mirror at half of the grid's length.
// Its wave travels on a second-order grid, where k dx = 2 asin(w dx / 2c). So its error is known.

#include "solver/interface/solver.hpp"
#include "solver/signal/frozen/spectrum.hpp"
#include "solver/signal/frozen/tones.hpp"
#include "solver/signal/iq_receiver.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho {
namespace {

class ToyPlan : public CasePlan {
 public:
  ToyPlan(const Experiment& experiment, const Numerics& numerics)
      : seen(preview(experiment, numerics.cells.value())),
        experiment_(experiment),
        numerics_(numerics) {}

  [[nodiscard]] const Experiment& experiment() const override { return experiment_; }
  [[nodiscard]] const Numerics& numerics() const override { return numerics_; }
  [[nodiscard]] const PlasmaSamples& plasma() const override { return seen.plasma; }

  [[nodiscard]] Cost cost() const override {
    Cost cost{.work = 1, .work_unit = "mirror", .core_seconds = 1e-3, .nodes = *numerics_.cells};
    if (experiment_.waveform().pulse() != nullptr) return cost;
    cost.segments = numerics_.time_segments.value_or(1);
    cost.sample_rate = receiver_sampling(experiment_, seen.delays(), 0, 0).rate;
    cost.samples = count_samples(experiment_, cost.sample_rate, experiment_.end_time().value());
    return cost;
  }

  [[nodiscard]] Summary describe() const override { return {{"mirror", "half way"}}; }

  [[nodiscard]] std::unique_ptr<CasePlan> finer() const override {
    Numerics finer = numerics_;
    finer.cells = 2 * *finer.cells - 1;
    return std::make_unique<ToyPlan>(experiment_, finer);
  }

  Preview seen;

 private:
  Experiment experiment_;
  Numerics numerics_;
};

class Mirror : public FrozenSolver {
 public:
  explicit Mirror(const ToyPlan& plan) : FrozenSolver(plan.experiment(), plan.seen, 1e-3) {}

  [[nodiscard]] std::vector<FrozenSolution> solve(std::span<const FrozenCase> cases, Slopes,
                                                  const Progress& progress) const override {
    if (!progress.goes_on(0)) throw Stopped();
    const double dx = preview().plasma.spacing();
    std::vector<FrozenSolution> solutions;
    for (const FrozenCase& one : cases) {
      const Complex sine = pi * one.frequency * dx / speed_of_light;
      const Complex echo = -std::exp(Complex(0, 2) * std::asin(sine) * experiment().length / dx);
      const Complex delay = experiment().length / speed_of_light / std::sqrt(1.0 - sine * sine);
      solutions.push_back({.echo = {{echo, 0}, {Complex(0, 1) * delay * echo, 0}}, .through = {}});
    }
    return solutions;
  }
};

/// The `co` of each channel in one time segment, as real and imaginary parts in turn.
SegmentData solve_segment(const ToyPlan& plan, std::size_t index, const Observer& observer) {
  if (observer.store != nullptr && observer.store->has(index)) return observer.store->recall(index);
  const Cost cost = plan.cost();
  const std::size_t first = index * cost.samples / cost.segments;
  const frozen::Stretch stretch{first, (index + 1) * cost.samples / cost.segments - first};
  const Mirror mirror(plan);
  const frozen::ToneRecord record = frozen::ToneRecorder(mirror, cost.sample_rate, 0)
                                        .record(stretch, Progress(observer.progress));
  SegmentData data;
  for (const Channel& channel : record.reception.channels) {
    std::vector<double>& parts = data.emplace_back();
    for (const Complex& value : channel.co) parts.insert(parts.end(), {value.real(), value.imag()});
  }
  if (observer.store != nullptr) observer.store->keep(index, data);
  return data;
}

Reception solve_record(const ToyPlan& plan, const Observer& observer) {
  const std::vector<Tone> tones = plan.experiment().waveform().tones();
  Reception reception{{}, std::vector<Channel>(tones.size())};
  for (std::size_t index = 0; index < plan.cost().segments; ++index) {
    const SegmentData data = solve_segment(plan, index, observer);
    for (std::size_t tone = 0; tone < tones.size(); ++tone) {
      for (std::size_t k = 0; k < data[tone].size(); k += 2)
        reception.channels[tone].co.emplace_back(data[tone][k], data[tone][k + 1]);
    }
  }
  label(reception, tones, plan.cost().sample_rate, 0, plan.cost().samples);
  return reception;
}

class ToyEngine : public Engine {
 public:
  [[nodiscard]] Hardware hardware() const override { return {"cpu", "a closed form"}; }

  /// It leaves the error to the common check.
  [[nodiscard]] std::vector<Result> run(std::span<const CasePlan* const> plans,
                                        const Observer& observer) const override {
    std::vector<Result> results(plans.size());
    for (std::size_t k = 0; k < plans.size(); ++k) {
      const auto& plan = dynamic_cast<const ToyPlan&>(*plans[k]);
      try {
        if (plan.experiment().waveform().pulse() == nullptr) {
          results[k].reception = solve_record(plan, observer);
        } else {
          results[k].reflection =
              frozen::solve_spectrum(Mirror(plan), Progress(observer.progress)).reflection;
        }
      } catch (const Stopped&) {
        results[k].status = Status::interrupted;
      }
    }
    return results;
  }

  [[nodiscard]] bool run_segments(const CasePlan& plan, std::size_t first, std::size_t end,
                                  const Observer& observer) const override {
    try {
      for (; first < end; ++first)
        solve_segment(dynamic_cast<const ToyPlan&>(plan), first, observer);
    } catch (const Stopped&) {
      return false;
    }
    return true;
  }
};

class ToySolver : public Solver {
 public:
  [[nodiscard]] std::string_view name() const override { return "toy"; }
  [[nodiscard]] std::unique_ptr<CasePlan> plan(const Case& one) const override {
    return std::make_unique<ToyPlan>(one.experiment, one.numerics);
  }
  [[nodiscard]] bool may_cut_in_time(const Case& one) const override {
    return one.experiment.waveform().pulse() == nullptr;
  }
  [[nodiscard]] StartingEngine start(const BackendRequest&) const override {
    return [](const Workload&) { return Choice<Engine>{std::make_unique<ToyEngine>(), ""}; };
  }
};

}  // namespace

const Solver& toy_solver() {
  static const ToySolver only;
  return only;
}

}  // namespace yeecho
