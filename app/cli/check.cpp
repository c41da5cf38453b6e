#include "app/cli/check.hpp"

#include <fmt/format.h>

#include "app/cli/planning.hpp"
#include "app/cli/sweep.hpp"
#include "app/run/fdtd_record.hpp"
#include "app/run/frequency_record.hpp"
#include "solver/core/stopwatch.hpp"
#include "solver/fdtd/run/simulate.hpp"
#include "solver/fdtd/segments/segments.hpp"
#include "solver/frequency/simulate.hpp"

namespace yeecho {
namespace {

void describe_receiver(const Experiment& experiment, const Preview& preview, double rate,
                       std::size_t samples, const Console& console) {
  const std::vector<Tone> tones = experiment.waveform().tones();
  if (tones.empty()) return;
  std::string text =
      fmt::format("{} samples at a sample rate of {}", samples, format_si(rate, "Hz"));
  if (const double slope = std::abs(tones.front().rate); slope != 0) {
    const auto [least, most] = std::ranges::minmax(preview.delays());
    text += fmt::format("; the beat frequency is {} to {}", format_si(slope * least, "Hz"),
                        format_si(slope * most, "Hz"));
  }
  console.summary("receiver", text);
}

void describe_plan(const fdtd::Plan& plan, const Console& console) {
  const fdtd::Schedule& schedule = plan.schedule;
  const auto up_to = [&](std::int64_t steps) {
    return fmt::format("{} steps, to t = {}", steps, format_si(schedule.time(steps), "s"));
  };
  console.summary("grid", describe_grid(plan));
  console.summary("time step", fmt::format("{}; about {}", format_si(schedule.dt, "s"),
                                           up_to(schedule.expected_steps)));
  if (schedule.most_steps > schedule.expected_steps)
    console.summary("", "if the plasma rings, at most " + up_to(schedule.most_steps));
  const auto segments = cut_in_time(plan);
  if (plan.experiment.waveform().pulse() == nullptr)
    console.summary("segments", describe_segments(plan, segments ? segments->per_start : 1));
  if (plan.experiment.waveform().is_burst() && !changes(plan.experiment.plasma))
    console.summary("", "the plasma is static, so one chirp is stepped for all");
  describe_receiver(plan.experiment, plan.preview, plan.timeline.sample_rate, plan.timeline.samples,
                    console);
}

void describe_plan(const frequency::Plan& plan, const Console& console) {
  console.summary("solver", describe_solver(plan));
  describe_receiver(plan.experiment, plan.preview, plan.sample_rate, plan.samples, console);
}

std::string describe_work(const fdtd::Plan& plan) {
  const auto segments = cut_in_time(plan);
  const double unbroken =
      static_cast<double>(plan.cells()) * static_cast<double>(plan.schedule.expected_steps);
  return fmt::format("{:.3g} cell updates", segments ? segments->expected_updates() : unbroken);
}

std::string describe_work(const frequency::Plan& plan) {
  return fmt::format("{:.0f} solutions", plan.solutions);
}

double work_seconds(const fdtd::Plan& plan, const fdtd::Backend& backend,
                    const BackendRequest& request) {
  return predict_seconds(plan, backend, 1, request.threads.value_or(usable_cores()));
}

double work_seconds(const frequency::Plan& plan, const frequency::Backend& backend,
                    const BackendRequest&) {
  return predict_seconds(plan, backend);
}

template <class Plan>
void check_plan(const Plan& plan, const Config& config, const std::string& name,
                const BackendRequest& request, const Console& console) {
  const double bytes = output_bytes(plan);
  require_within_limit(name, bytes, smaller_advice(plan));
  console.warn(plan.warnings);
  const Stopwatch starting;
  const auto backend = StartingBackend(request, config.solver).take(plan, console);
  const double start_seconds = starting.seconds();
  describe_plan(plan, console);
  describe_rays(config, name, 5, console);
  describe_cyclotron_loss(*plan.cyclotron, console);
  console.summary(
      "cost", fmt::format("{}, about {} on {}", describe_work(plan),
                          format_duration(start_seconds + work_seconds(plan, *backend, request)),
                          describe_backend(*backend)));
  console.summary("output", "about " + format_bytes(bytes));
}

}  // namespace

Exit print_kind(const CaseOptions& options) {
  const ConfigFile file = options.read();
  const auto is_unbroken = [](const Config& config) {
    return config.solver == Solver::frequency || !fdtd::may_be_cut(config.experiment, config.fdtd);
  };
  fmt::print("{}\n", file.is_sweep()              ? "sweep"
                     : is_unbroken(file.single()) ? "unbroken run"
                                                  : "run");
  return Exit::done;
}

Exit check_command(const CaseOptions& options, Console console) {
  const ConfigFile file = options.read();
  console.ignore(file.at(0).ignored_warnings);
  if (file.is_sweep()) return check_sweep(file, options.backend, console);
  const Config config = file.single();
  std::visit(
      [&](const auto& plan) { check_plan(plan, config, file.name(), options.backend, console); },
      plan_config(config, file.name(), options.backend.precision));
  return Exit::done;
}

}  // namespace yeecho
