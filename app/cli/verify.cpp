#include <fmt/format.h>

#include <cmath>

#include "app/analyze/stored_cases.hpp"
#include "app/cli/commands.hpp"
#include "io/import/frames.hpp"
#include "solver/check/check.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

Signals read_one_run(StoredCases& stored) {
  const Reader& file = stored.file();
  if (file.has("/cases")) {
    throw InputError(file.name(),
                     "holds a sweep, and verify takes the result of one run; each case's "
                     "error is in /cases/verified_error");
  }
  if (file.text_attribute("/", "status").value_or("complete") != "complete") {
    throw InputError(file.name(), "is from a run that did not finish; run it again to its end");
  }
  Signals signals{std::nullopt, stored.reflection(0), stored.reception(0)};
  signals.bistatic = stored.bistatic(0);
  if (file.has("/transmission")) {
    if (signals.reflection) signals.transmission = stored.reflection(0, "/transmission").value();
    if (signals.reception) signals.transmission = stored.reception(0, "/transmission").value();
  }
  if (!signals.reflection && !signals.reception) {
    throw InputError(file.name(), "has neither /reflection nor /receiver; give a result of run");
  }
  return signals;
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
  const Verification found = naming(stored.config().name(), [&] {
    ProgressBar bar(console);
    const Progress progress([&](double fraction) {
      bar.show(fraction);
      return true;
    });
    // The values that the run chose, or refined.
    Case one{config.experiment, config.numerics};
    if (const auto cells = stored.file().number_attribute("/", "cells"))
      one.numerics.chosen.cells = std::llround(*cells);
    one.numerics.chosen.least_sample_rate =
        stored.file().number_attribute("/", "sample_rate_hz").value_or(0);
    one.numerics.chosen.level =
        static_cast<int>(stored.file().number_attribute("/", "grid_level").value_or(0));
    one.numerics.chosen.cells_per_wavelength =
        stored.file().number_attribute("/", "cells_per_wavelength");
    one.numerics.chosen.aspect = stored.file().number_attribute("/", "cell_aspect").value_or(1);
    return verify(*config.solver, one, signals, progress);
  });

  const double error = found.largest.error;
  const double tolerance =
      options.tolerance.value_or(std::max(default_tolerance, config.numerics.tolerance));
  const double stated = stored.file().number_attribute("/", "verified_error").value_or(0);
  const bool passed = error <= tolerance && (!found.may_miss_errors || stated <= tolerance);
  const std::string where = fmt::format("{:.2g} at {}, the largest over {} {}", error,
                                        format_si(found.largest.frequency, "Hz"), found.values,
                                        signals.reflection ? "frequencies" : "samples");
  console.summary("error", where,
                  {{"error", error},
                   {"frequency_hz", found.largest.frequency},
                   {"values_compared", found.values},
                   {"values_left_out", found.values_left_out},
                   {"reference", found.reference},
                   {"tolerance", tolerance},
                   {"passed", passed}});
  if (found.values_left_out > 0) {
    console.summary("left out",
                    fmt::format("{} samples, at which the plasma changes too much during one echo",
                                found.values_left_out));
  }
  if (passed) {
    console.summary("passed", fmt::format("within {:g} of {}", tolerance, found.reference));
    return Exit::done;
  }
  console.error(
      error <= tolerance
          ? fmt::format(
                "{}: this comparison cannot see every error, and the run's own check found an "
                "error of {:.2g}, above the tolerance of {:g}; heed the file's /warnings",
                name, stated, tolerance)
          : fmt::format("{}: the reflection is off {} by {}, above the tolerance of {:g}; {}", name,
                        found.reference, where, tolerance, found.way_out));
  return Exit::failed;
}

}  // namespace yeecho
