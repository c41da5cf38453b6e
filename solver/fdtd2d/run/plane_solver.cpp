#include "solver/fdtd2d/run/plane_solver.hpp"

#include <fmt/format.h>

#include "solver/check/compare.hpp"
#include "solver/core/threads.hpp"
#include "solver/fdtd2d/run/frame_solver.hpp"
#include "solver/fdtd2d/run/refinement.hpp"
#include "solver/fdtd2d/run/simulate.hpp"

namespace yeecho::fdtd2d {
namespace {

/// `verify` solves as much of a result again as takes a core about this long, or the fewest values.
constexpr double verifying_core_seconds = 120;
constexpr std::size_t fewest_verified = 8;

/// A frame on a GPU is quick only among others, and the check has few.
constexpr double gpu_check_slowdown = 4;

class PlanePlan : public CasePlan {
 public:
  PlanePlan(const Experiment& of, const Numerics& given, Precision asked) : plan(of, given, asked) {
    warnings = plan.warnings;
  }

  [[nodiscard]] const Experiment& experiment() const override { return plan.experiment; }
  [[nodiscard]] const Numerics& numerics() const override { return plan.numerics; }
  [[nodiscard]] const PlasmaSamples& plasma() const override { return plan.plasma; }
  [[nodiscard]] const PlasmaMap* plasma_map() const override { return &plan.map; }
  [[nodiscard]] std::optional<Precision> precision() const override {
    return plan.settings.precision;
  }

  [[nodiscard]] Cost cost() const override {
    const double frames = plan.frames() + checking_frames(plan) + wave_frames(plan);
    return {
        .work = frames * plan.frame.updates,
        .work_unit = "cell updates",
        .core_seconds = frames * plan.frame.core_seconds,
        .memory_bytes = plan.largest_frame().bytes,
        .segments = plan.segments,
        .model_error = frozen::expected_freezing(plan.preview, plan.shift),
        .nodes = plan.nodes,
        .samples = plan.samples,
        .sample_rate = plan.sample_rate,
        .wave_frequencies = experiment().output.wave ? wave_frequencies(experiment()).size() : 0,
        .map_nodes = plan.map.x.size() * plan.map.y.size()};
  }

  [[nodiscard]] Summary describe() const override {
    const Grid& grid = plan.frame.grid;
    const Box& box = plan.frame.box;
    return {{"solver", fmt::format("full wave in two dimensions, a Gaussian beam in {} mode",
                                   name_of(plan.mode()))},
            {"grid",
             fmt::format("{} by {} cells with the absorbers, {:.3g} in a wavelength", grid.rows,
                         grid.columns, plan.settings.cells_per_wavelength),
             {{"grid.rows", std::int64_t{grid.rows}},
              {"grid.columns", std::int64_t{grid.columns}},
              {"grid.cells_per_wavelength", plan.settings.cells_per_wavelength}}},
            {"box",
             fmt::format("the wave needs x from {:.3g} to {:.3g} m, and y from {:.3g} to {:.3g} m",
                         box.front, box.back, box.lowest_y, box.highest_y),
             {{"box.x_m", std::vector{box.front, box.back}},
              {"box.y_m", std::vector{box.lowest_y, box.highest_y}}}},
            {"frames",
             fmt::format("at least {:.0f}; a second level checks {}", plan.frames(), plan.checks()),
             {{"frames", plan.frames()}}}};
  }

  [[nodiscard]] Summary describe(const Result& result) const override {
    const auto updates = static_cast<double>(result.stepped_updates);
    const double aspect = result.chosen.value().aspect;
    return {{"stepping",
             fmt::format(
                 "{} solves at {:.3g} cells a wavelength{}; {:.3g} cell updates in {}",
                 result.solves, cells_of(result),
                 aspect > 1 ? fmt::format(", and {:.3g} along x", aspect * cells_of(result)) : "",
                 updates, format_duration(result.solver_seconds))}};
  }

  [[nodiscard]] Attributes attributes(const Result& result) const override {
    return {{"solves", result.solves},
            {"stepped_updates", result.stepped_updates},
            {"time_segments", result.time_segments},
            {"cells_per_wavelength", cells_of(result)},
            {"grid_level", std::int64_t{result.chosen.value().level}},
            {"cell_aspect", result.chosen->aspect},
            {"height_m", 2 * plan.map.y.back()}};
  }

  [[nodiscard]] std::unique_ptr<CasePlan> finer() const override {
    return std::make_unique<PlanePlan>(plan.experiment, finer_numerics(), plan.precision);
  }

  [[nodiscard]] Numerics finer_numerics() const {
    Numerics next = plan.numerics;
    ++next.chosen.level;
    (next.cells_per_wavelength ? next.cells_per_wavelength : next.chosen.cells_per_wavelength) =
        fdtd2d::finer(plan, plan.settings, 1).cells_per_wavelength;
    return next;
  }

  /// A run raises its own level, which leaves the sample rate.
  [[nodiscard]] Refinement refined(const Result& result) const override {
    Numerics next = plan.numerics;
    next.chosen = result.chosen.value();
    std::string change = raise_sample_rate(*this, result, next.chosen);
    if (change.empty()) change = refine_record(plan, result.budget.miss.error, next.chosen);
    if (change.empty()) return {};
    return {std::make_unique<PlanePlan>(plan.experiment, next, plan.precision), change};
  }

  const Plan plan;

 private:
  static double cells_of(const Result& result) {
    return result.chosen.value().cells_per_wavelength.value();
  }
};

const Plan& plane_plan(const CasePlan& plan) { return dynamic_cast<const PlanePlan&>(plan).plan; }

class PlaneEngine : public Engine {
 public:
  PlaneEngine(std::unique_ptr<Backend> backend, const BackendRequest& request)
      : backend_(std::move(backend)),
        precision_(request.kind == BackendKind::reference ? Precision::double_precision
                                                          : request.precision),
        threads_(request.threads.value_or(usable_cores())) {}

  [[nodiscard]] Hardware hardware() const override {
    return {backend_->name(), backend_->device(), precision_, backend_->is_accelerator()};
  }
  void set_threads(int threads) override { threads_ = threads; }

  [[nodiscard]] double predict_seconds(const CasePlan& one, std::size_t /*copies*/) const override {
    const Plan& plan = plane_plan(one);
    const bool is_slowed = backend_->is_accelerator() && plan.questions.size() > plan.checks();
    return FrameSolver(plan, *backend_, threads_).time_frame() *
           (plan.frames() +
            (is_slowed ? gpu_check_slowdown : 1) * (checking_frames(plan) + wave_frames(plan)));
  }

  [[nodiscard]] std::vector<Result> run(std::span<const CasePlan* const> plans,
                                        const Observer& observer) const override {
    return run_in_turn(
        plans, observer, [&](const CasePlan& plan, const auto& wave, const Progress& progress) {
          Result result =
              simulate(plane_plan(plan), *backend_, threads_, observer.store, wave, progress);
          if (precision_ != Precision::automatic) result.precision = precision_;
          return result;
        });
  }

  [[nodiscard]] bool run_segments(const CasePlan& plan, std::size_t first, std::size_t end,
                                  const Observer& observer) const override {
    try {
      store_segments(plane_plan(plan), *backend_, threads_, first, end, *observer.store,
                     Progress(observer.progress));
    } catch (const Stopped&) {
      return false;
    }
    return true;
  }

 private:
  std::unique_ptr<Backend> backend_;
  Precision precision_;
  int threads_;
};

void check_device_memory(const Plan& plan, const Backend& backend) {
  const double bytes =
      device_bytes_per_cell * static_cast<double>(plan.largest_frame().grid.size());
  if (bytes < backend.memory()) return;
  throw InputError(
      "grid",
      fmt::format(
          "the check of this box needs up to {:.3g} GB, and {} has {:.3g} free; lower length_m, "
          "height_m or cells_per_wavelength, or use --backend cpu",
          bytes / 1e9, backend.device(), backend.memory() / 1e9));
}

/// The experiment of a plan, with only the start of its record, or every so many of its
/// frequencies.
Experiment part_to_verify(const Plan& plan, const Signals& signals, std::size_t stride) {
  Experiment part = plan.experiment;
  part.output.plasma = part.output.wave = false;
  part.output.frequencies.clear();
  for (std::size_t k = 0; signals.reflection && k < signals.reflection->frequency.size();
       k += stride)
    part.output.frequencies.push_back(signals.reflection->frequency[k]);
  if (plan.samples == 0) return part;
  part.output.sample_rate = plan.sample_rate;
  const std::size_t samples = std::max(plan.samples / stride, fewest_verified);
  if (samples < plan.samples) part.duration = static_cast<double>(samples - 1) / plan.sample_rate;
  return part;
}

class PlaneSolver : public Solver {
 public:
  [[nodiscard]] std::string_view name() const override { return "fdtd2d"; }
  [[nodiscard]] int dimensions() const override { return 2; }

  [[nodiscard]] std::unique_ptr<CasePlan> plan(const Case& one) const override {
    return std::make_unique<PlanePlan>(one.experiment, one.numerics, one.precision);
  }

  [[nodiscard]] bool may_cut_in_time(const Case& one) const override {
    const Waveform& waveform = one.experiment.waveform();
    return one.numerics.time_segments != 1U &&
           (changes(one.experiment.plasma) || !waveform.is_steady() || waveform.channels() > 1);
  }

  /// Refinement can make any job long, so it always takes a GPU, which starts meanwhile.
  [[nodiscard]] StartingEngine start(const BackendRequest& request) const override {
    const auto starting = std::make_shared<std::future<Choice<Backend>>>(
        in_background_if_possible([request] { return choose_backend(request); }));
    return [request, starting](const Workload& work) -> Choice<Engine> {
      auto [backend, reason] = starting->get();
      check_device_memory(plane_plan(work.largest), *backend);
      return {std::make_unique<PlaneEngine>(std::move(backend), request), reason};
    };
  }

  [[nodiscard]] std::optional<Verification> compare(const Case& one, const Signals& signals,
                                                    const Progress& progress) const override {
    const PlanePlan stored(one.experiment, one.numerics, Precision::automatic);
    const double seconds =
        stored.plan.frames() *
        frame_cost(stored.plan, finer(stored.plan, stored.plan.settings, 1)).core_seconds;
    const auto stride = static_cast<std::size_t>(std::ceil(seconds / verifying_core_seconds));
    const Plan closer(part_to_verify(stored.plan, signals, stride), stored.finer_numerics(),
                      Precision::automatic);
    const Result result =
        simulate(closer, *make_cpu_backend(), usable_cores(), nullptr, {}, progress);
    if (result.failure) throw RunError(*result.failure);

    const auto own = antenna_signals(signals);
    const auto exact = antenna_signals(result);
    const std::size_t samples = signals.reception ? signals.reception->time.size() : 0;
    if (own.size() != exact.size() || samples != stored.plan.samples ||
        std::ranges::any_of(
            own, [&](const auto& values) { return values.size() != own.front().size(); }))
      throw InputError("is damaged: its signals are not those of its /config");
    Verification found{.may_miss_errors = true,
                       .reference = stride == 1 ? "a finer solve" : "a finer solve of a part of it",
                       .way_out =
                           "heed the file's /warnings, or lower grid.phase_tolerance_rad if they "
                           "name no other cause"};
    for (std::size_t antenna = 0; antenna < own.size(); ++antenna) {
      const double scale = scale_of(own[antenna]);
      for (std::size_t k = 0; k < exact[antenna].size(); ++k, ++found.values) {
        const std::size_t index =
            samples == 0 ? k * stride : k / closer.samples * samples + k % closer.samples;
        found.largest.take(located(
            signals, index, distance({own[antenna].at(index), 0}, {exact[antenna][k], 0}) / scale));
      }
    }
    return found;
  }
};

}  // namespace

const Solver& solver() {
  static const PlaneSolver only;
  return only;
}

}  // namespace yeecho::fdtd2d
