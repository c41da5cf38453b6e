#include "app/cli/run_summary.hpp"

#include <fmt/format.h>

#include "app/cli/planning.hpp"

namespace yeecho {
namespace {

std::string describe_reflection(const Reflection& reflection) {
  const auto at = [&](std::size_t i) {
    return fmt::format("amplitude {:.3f} and delay {} at {}", std::abs(reflection.co[i]),
                       format_si(reflection.group_delay[i], "s"),
                       format_si(reflection.frequency[i], "Hz"));
  };
  const std::size_t last = reflection.frequency.size() - 1;
  return last == 0 ? at(0) : at(0) + "; " + at(last);
}

void summarise_signals(const Signals& signals, double sample_rate, const Console& console) {
  if (signals.reflection) console.summary("echo", describe_reflection(*signals.reflection));
  if (const auto* through = std::get_if<Reflection>(&signals.transmission))
    console.summary("through", describe_reflection(*through));
  if (const auto& reception = signals.reception) {
    const std::size_t channels = reception->channels.size();
    console.summary("receiver",
                    fmt::format("{} samples at {} on {} channel{}", reception->time.size(),
                                format_si(sample_rate, "Hz"), channels, channels == 1 ? "" : "s"));
  }
}

}  // namespace

void summarise(const fdtd::Plan& plan, const Result& result, const fdtd::Backend& backend,
               const Console& console) {
  const auto updates = static_cast<double>(result.stepped_updates);
  console.summary("grid", describe_grid(plan));
  console.summary("backend", describe_backend(backend));
  console.summary("stepping", fmt::format("{} steps of {} in {}, {:.4g}e9 cell updates/s",
                                          result.steps, format_si(plan.schedule.dt, "s"),
                                          format_duration(result.solver_seconds),
                                          updates / result.solver_seconds / 1e9));
  if (result.time_segments > 1 || plan.experiment.waveform().is_burst())
    console.summary("", "in " + describe_segments(plan, result.time_segments));
  summarise_signals(result, plan.timeline.sample_rate, console);
  const bool on_finer_grid = result.verified_on == VerifiedOn::finer_grid;
  console.summary("accuracy",
                  fmt::format("reflection within {:.2g}{}", result.verified_error.value(),
                              on_finer_grid ? ", judged by a second run on a finer grid"
                                            : " of the frequency-domain solution"));
  if (on_finer_grid && changes(plan.experiment.plasma)) {
    console.summary("",
                    "the plasma changes too much during one echo for a frozen solution, or that "
                    "solution would be slow or in doubt");
  } else if (result.verified_on == VerifiedOn::frozen_moments) {
    console.summary("",
                    "where the plasma changes too much during one echo for that solution, only the "
                    "grid was checked, on frozen moments");
  }
}

void summarise(const frequency::Plan& plan, const Result& result, const frequency::Backend& backend,
               const Console& console) {
  console.summary("solver", describe_solver(plan));
  console.summary("backend", describe_backend(backend));
  console.summary("solving", format_duration(result.solver_seconds));
  summarise_signals(result, plan.sample_rate, console);
  console.summary("accuracy", fmt::format("within {:.2g}, by the solver's own estimate",
                                          result.verified_error.value()));
}

}  // namespace yeecho
