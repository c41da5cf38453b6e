#include "app/cli/verify.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/analyze/stored_cases.hpp"

#include "io/hdf5/frames.hpp"

#include "solver/core/errors.hpp"
#include "solver/fdtd/plan/grid_judge.hpp"
#include "solver/frequency/verify.hpp"

namespace yeecho {
namespace {

/// The solution that a result is compared with is this many times more exact than the run's own.
constexpr double finer = 10;
/// Enough for the delays, which place the frozen moments.
constexpr std::size_t preview_nodes = 4093;

Signals read_one_run(StoredCases& stored) {
  const Reader& file = stored.file();
  if (file.has("/cases")) {
    throw InputError(file.name(),
                     "holds a sweep, and verify takes the result of one run; each case's "
                     "error is in /cases/verified_error");
  }
  if (file.text_attribute("/", "status") == "interrupted") {
    throw InputError(file.name(), "is from a run that did not finish; run it again to its end");
  }
  Signals signals{std::nullopt, stored.reflection(0), stored.reception(0)};
  if (file.has("/transmission")) {
    if (signals.reflection) signals.transmission = stored.reflection(0, "/transmission").value();
    if (signals.reception) signals.transmission = stored.reception(0, "/transmission").value();
  }
  if (!signals.reflection && !signals.reception) {
    throw InputError(file.name(), "has neither /reflection nor /receiver; give a result of run");
  }
  return signals;
}

frequency::Deviation deviation_of(const Config& config, const Signals& signals,
                                  const Console& console) {
  const bool stepped = config.solver == Solver::fdtd;
  frequency::Demands demands =
      fdtd::demands_for(config.fdtd.cells.value_or(0), config.fdtd.phase_tolerance);
  demands.error_allowed /= finer;
  // Two frequency-domain solutions freeze the plasma alike, so they can be compared anywhere.
  const frequency::Coverage coverage{.most_freezing =
                                         stepped ? frequency::Coverage().most_freezing : HUGE_VAL};
  const Preview seen = preview(config.experiment, preview_nodes);
  const auto backend = frequency::make_cpu_backend(usable_cores());
  ProgressBar bar(console);
  const Progress progress([&](double fraction) {
    bar.show(fraction);
    return true;
  });
  return verify(frequency::Solver(config.experiment, seen, *backend, demands), signals, coverage,
                progress);
}

void check_signals(const StoredCases& stored, const Waveform& waveform, const Signals& signals) {
  const bool fits = waveform.pulse() != nullptr
                        ? signals.reflection.has_value()
                        : signals.reception &&
                              signals.reception->channels.size() == waveform.channels() &&
                              signals.reception->time.back() > 0;
  if (!fits)
    throw InputError(stored.file().name(),
                     "is damaged: its signals are not those of its /config's source");
}

}  // namespace

Exit verify_command(const VerifyOptions& options, const Console& console) {
  if (options.tolerance && !(std::isfinite(*options.tolerance) && *options.tolerance > 0)) {
    throw InputError("--tolerance",
                     fmt::format("is {}; give a number above 0", *options.tolerance));
  }
  StoredCases stored(options.result, read_frames);
  const std::string name = stored.file().name();
  const Signals signals = read_one_run(stored);
  const Config config = stored.config().single();
  check_signals(stored, config.experiment.waveform(), signals);
  const frequency::Deviation deviation =
      naming(stored.config().name(), [&] { return deviation_of(config, signals, console); });
  if (deviation.values_checked == 0) {
    throw InputError(
        name,
        "its plasma changes in time, too much during one echo to have a frequency-domain solution; "
        "see its verified_error attribute and its /warnings");
  }
  const std::string found =
      fmt::format("{:.2g} at {}, the largest over {} {}", deviation.worst.error,
                  format_si(deviation.worst.frequency, "Hz"), deviation.values_checked,
                  signals.reflection ? "frequencies" : "samples");
  console.summary("error", found);
  if (const std::size_t left = deviation.moments_left_out.size(); left > 0) {
    console.summary(
        "left out",
        fmt::format("{} moments, at which the plasma changes too much during one echo", left));
  }
  const double tolerance = options.tolerance.value_or(
      std::max(frequency::default_tolerance, config.fdtd.phase_tolerance));
  const double stated = stored.file().number_attribute("/", "verified_error").value_or(0);
  if (deviation.worst.error <= tolerance && !deviation.moments_left_out.empty() &&
      stated > tolerance) {
    console.error(
        fmt::format("{}: some moments could not be compared, and the run's own check found an "
                    "error of {:.2g}, above the tolerance of {:g}; heed the file's /warnings",
                    name, stated, tolerance));
    return Exit::failed;
  }
  if (deviation.worst.error <= tolerance) {
    console.summary("passed",
                    fmt::format("within {:g} of the frequency-domain solution", tolerance));
    return Exit::done;
  }
  console.error(
      fmt::format("{}: the reflection is off the frequency-domain solution by {}, above the "
                  "tolerance of {:g}; {}",
                  name, found, tolerance,
                  deviation.worst.error == deviation.filtered_out.error
                      ? "the echo leaves the receiver's band there, so raise output.sample_rate_hz"
                  : config.solver == Solver::fdtd
                      ? "heed the file's /warnings, or raise grid.cells if they name no other cause"
                      : "lower grid.phase_tolerance_rad"));
  return Exit::failed;
}

}  // namespace yeecho
