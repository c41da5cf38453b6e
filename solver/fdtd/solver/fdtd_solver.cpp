#include "solver/fdtd/solver/fdtd_solver.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "solver/core/threads.hpp"
#include "solver/fdtd/backends/choose.hpp"
#include "solver/fdtd/plan/resolution.hpp"
#include "solver/fdtd/run/prediction.hpp"
#include "solver/fdtd/segments/receiver.hpp"
#include "solver/fdtd/segments/segmented_runs.hpp"
#include "solver/fdtd/solver/exact_pulses.hpp"
#include "solver/frequency/frequency_solver.hpp"

namespace yeecho::fdtd {
namespace {

/// A batch of seeds on a GPU has this many, whose exact reflections fill one launch. Their steps
/// share launches with other batches.
constexpr std::size_t pulses_at_once = 56;
/// Setting a GPU up for the frequency-domain solver costs about as much as it saves on this many.
constexpr std::size_t fewest_to_check_on_gpu = 32;

const FdtdPlan& own(const CasePlan& plan) { return dynamic_cast<const FdtdPlan&>(plan); }

class FdtdEngine : public Engine {
 public:
  /// `first` is the backend that was chosen for the request.
  FdtdEngine(const BackendRequest& request, std::unique_ptr<Backend> first,
             std::unique_ptr<frequency::Backend> checking)
      : request_(request),
        hardware_{first->name(), first->device(), request.precision, first->is_accelerator()},
        exact_pulses_(std::move(checking)) {
    request_.threads = request.threads.value_or(usable_cores());
    if (request.kind == BackendKind::reference) hardware_.precision = first->precision();
    if (request.kind == BackendKind::automatic)
      request_.kind = first->is_accelerator() ? BackendKind::cuda : BackendKind::cpu;
    backends_[first->precision()] = std::move(first);
  }

  [[nodiscard]] Hardware hardware() const override { return hardware_; }

  void set_threads(int threads) override {
    request_.threads = threads;
    exact_pulses_.set_threads(threads);
    if (request_.kind == BackendKind::cpu) backends_.clear();
  }

  [[nodiscard]] std::size_t batch_size(const CasePlan& plan, std::size_t room) const override {
    const std::size_t fill = backend_for(plan).batch_size(stepped_plan(plan).problem.size());
    if (!stepped_plan(plan).exact || !exact_pulses_.has_gpu())
      return std::max<std::size_t>(fill / plan.cost().segments, 1);
    return std::min(pulses_at_once, std::max(room, fill));
  }

  [[nodiscard]] double predict_seconds(const CasePlan& plan, std::size_t copies) const override {
    return fdtd::predict_seconds(own(plan).task, backend_for(plan), copies, threads());
  }

  [[nodiscard]] std::vector<Result> run(std::span<const CasePlan* const> plans,
                                        const Observer& observer) const override {
    std::vector<const FdtdPlan*> batch;
    for (const CasePlan* plan : plans) batch.push_back(&own(*plan));
    exact_pulses_.solve(batch, Progress(observer.progress).part(0, 0));
    return run_by(simulate, plans, observer);
  }

  [[nodiscard]] std::vector<Result> run_unchecked(std::span<const CasePlan* const> plans,
                                                  const Observer& observer) const override {
    return run_by(step, plans, observer);
  }

  [[nodiscard]] bool run_segments(const CasePlan& plan, std::size_t first, std::size_t end,
                                  const Observer& observer) const override {
    return store_segments(*own(plan).task.segments, first, end, *observer.store, backend_for(plan),
                          threads(), Progress(observer.progress));
  }

 private:
  [[nodiscard]] int threads() const { return request_.threads.value(); }

  /// Neighbours of one precision run together.
  [[nodiscard]] std::vector<Result> run_by(decltype(step)& solve,
                                           std::span<const CasePlan* const> plans,
                                           const Observer& observer) const {
    std::vector<Task> tasks;
    for (const CasePlan* plan : plans) tasks.push_back(own(*plan).task);
    std::vector<Result> results;
    for (std::size_t first = 0, end = 0; first < tasks.size(); first = end) {
      const Backend& backend = backend_for(*plans[first]);
      while (end < tasks.size() && &backend_for(*plans[end]) == &backend) ++end;
      for (Result& result : solve(std::span(tasks).subspan(first, end - first), backend,
                                  part_of(observer, first, end, tasks.size()), threads())) {
        result.precision = backend.precision();
        results.push_back(std::move(result));
      }
    }
    return results;
  }

  [[nodiscard]] const Backend& backend_for(const CasePlan& plan) const {
    BackendRequest request = request_;
    request.precision = hardware_.precision == Precision::automatic
                            ? stepped_plan(plan).design.precision
                            : hardware_.precision;
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<Backend>& backend = backends_[request.precision];
    if (!backend) backend = choose_backend(request).backend;
    return *backend;
  }

  /// For the cases from `first` up to `end`, of `count`.
  static Observer part_of(const Observer& whole, std::size_t first, std::size_t end,
                          std::size_t count) {
    const auto fraction = [&](std::size_t k) {
      return static_cast<double>(k) / static_cast<double>(count);
    };
    Observer part = whole;
    part.progress = [progress = Progress(whole.progress).part(fraction(first), fraction(end))](
                        double done) { return progress.goes_on(done); };
    if (whole.snapshot)
      part.snapshot = [&whole, first](std::size_t k, const Snapshot& row) {
        whole.snapshot(first + k, row);
      };
    return part;
  }

  BackendRequest request_;  ///< For the hardware that was chosen.
  Hardware hardware_;
  ExactPulses exact_pulses_;
  mutable std::mutex mutex_;
  mutable std::map<Precision, std::unique_ptr<Backend>> backends_;
};

Choice<Engine> engine_for(const Workload& work, const BackendRequest& request,
                          std::future<Choice<Backend>>& starting) {
  const Plan& plan = stepped_plan(work.largest);
  const auto is_starting = [&](double) {
    return starting.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
  };
  try {
    // The host has nothing else to do until then, so it solves for the self-check.
    if (work.cases == 1 && is_starting(0)) exact_reflection(plan, 1, Progress(is_starting));
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the self-check solves it instead.
  }
  auto [backend, reason] = starting.get();
  std::unique_ptr<frequency::Backend> checking;
  if (backend->is_accelerator() && plan.exact &&
      work.cases_in_ensembles >= fewest_to_check_on_gpu) {
    const BackendRequest same_gpu{
        .kind = BackendKind::cuda, .threads = 1, .device = request.device};
    checking = frequency::choose_backend(same_gpu, HUGE_VAL).backend;
  }
  return {std::make_unique<FdtdEngine>(request, std::move(backend), std::move(checking)), reason};
}

class FdtdSolver : public Solver {
 public:
  explicit FdtdSolver(Control control) : control_(control) {}

  [[nodiscard]] std::string_view name() const override { return "fdtd"; }

  [[nodiscard]] std::unique_ptr<CasePlan> plan(const Case& one) const override {
    const Experiment& experiment = one.experiment;
    if (one.has_suspect_scale && !one.numerics.cells && generous_cells(experiment) > large_grid) {
      throw ResolutionError(
          "grid.cells",
          fmt::format("give a number in place of \"auto\", at least {}", fewest_cells(experiment)));
    }
    Plan made = make_plan(experiment, one.numerics, one.precision, control_);
    if (control_ == Control::caller && experiment.waveform().pulse() == nullptr) {
      // A caller steps the run unbroken, and the mixer takes only whole bins.
      made.numerics.time_segments = 1;
      const std::int64_t bin = one_bin_format(made).steps;
      std::int64_t& steps = made.schedule.expected_steps;
      made.schedule.most_steps = steps = (steps + bin - 1) / bin * bin;
    }
    return std::make_unique<FdtdPlan>(std::move(made), one.ensemble);
  }

  [[nodiscard]] bool may_cut_in_time(const Case& one) const override {
    return one.experiment.waveform().pulse() == nullptr &&
           (one.numerics.time_segments != 1U || one.experiment.distinct_starts().size() > 1);
  }

  [[nodiscard]] StartingEngine start(const BackendRequest& request) const override {
    const auto choose = [request] { return choose_backend(request); };
    const bool may_be_gpu =
        request.kind == BackendKind::cuda || request.kind == BackendKind::automatic;
    const auto starting = std::make_shared<std::future<Choice<Backend>>>(
        may_be_gpu ? in_background_if_possible(choose) : std::async(std::launch::deferred, choose));
    return
        [request, starting](const Workload& work) { return engine_for(work, request, *starting); };
  }

  [[nodiscard]] std::optional<Verification> compare(const Case& one, const Signals& signals,
                                                    const Progress& progress) const override {
    const Verification found = frequency::compare_closely(
        one, signals, true,
        "heed the file's /warnings, or raise grid.cells if they name no other cause", progress);
    return found.values > 0 ? std::optional(found) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> devices() const override { return describe_devices(); }

 private:
  Control control_;
};

}  // namespace

const Solver& solver(Control control) {
  static const FdtdSolver alone(Control::case_alone);
  static const FdtdSolver driven(Control::caller);
  return control == Control::caller ? driven : alone;
}

const Plan& stepped_plan(const CasePlan& plan) { return own(plan).plan; }

}  // namespace yeecho::fdtd
