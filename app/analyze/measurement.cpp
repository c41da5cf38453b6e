#include "app/analyze/measurement.hpp"

#include <fmt/format.h>

#include "solver/analysis/calibration.hpp"
#include "solver/analysis/reduction.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

/// No reference is taken off a wall more than this many metres away.
constexpr double farthest_wall = 30;

void check_references(const MeasurementFiles& files) {
  if (!files.references.empty() && files.references.size() != files.signals.size()) {
    throw InputError(
        "--reference",
        fmt::format("there are {} for {} signals; give one for each band, in the same order",
                    files.references.size(), files.signals.size()));
  }
  if (!files.reference_distance) return;
  if (files.references.empty())
    throw InputError(
        "--reference-distance",
        "is that of the wall in a --reference, and there is none; give one, or leave this out");
  if (!(*files.reference_distance >= 0 && *files.reference_distance <= farthest_wall)) {
    throw InputError(
        "--reference-distance",
        fmt::format("is {:g}; give the wall's distance from the antenna in m, from 0 to {:g}",
                    *files.reference_distance, farthest_wall));
  }
}

double wall_distance(const MeasurementFiles& files, const Experiment& experiment) {
  if (files.reference_distance) return *files.reference_distance;
  if (experiment.far_end == FarEnd::wall) return experiment.length;
  throw InputError("--reference-distance",
                   "is missing, and the config's grid.far_end is not a \"wall\"; give the distance "
                   "in m from the antenna to the wall that the reference met. A simulated "
                   "reference needs --set grid.far_end=wall in its run");
}

/// One band's files, on even steps.
struct RawBand {
  Chirps chirps;
  std::optional<Instrument> instrument;
  std::optional<Chirps> reference = {};
  double distance = 0;
  std::string note = {};
};

RawBand read_band(const MeasurementFiles& files, std::size_t index, const Experiment& experiment,
                  Warnings& warnings) {
  const SignalFile signal = read_signal_file(files.signals[index]);
  warnings = warnings + signal.warnings;
  RawBand band{on_even_steps(signal.recording), signal.simulated.value_or(experiment).instrument};
  const bool has_mixers_sign = signal.has_mixers_sign;
  if (!files.references.empty()) {
    const SignalFile reference = read_signal_file(files.references[index]);
    warnings = warnings + reference.warnings;
    band.reference = on_even_steps(reference.recording);
    band.distance = wall_distance(files, reference.simulated.value_or(experiment));
    if (band.reference->has_q != band.chirps.has_q) {
      throw InputError(
          band.reference->name,
          fmt::format("only one of this reference and {} has Q; record both with the same detector",
                      band.chirps.name));
    }
    if (!reference.simulated) remove_offsets(*band.reference);
  }
  if (!signal.simulated && (band.reference || !band.instrument)) remove_offsets(band.chirps);

  // The reference comes from the same mixer, and has less noise.
  const bool is_negative =
      band.chirps.has_q && has_negative_delays(band.reference ? *band.reference : band.chirps);
  const bool is_opposite =
      files.q_sign ? files.q_sign == QSign::opposite : !has_mixers_sign && is_negative;
  if (is_negative && has_mixers_sign && !files.q_sign && !signal.simulated) {
    warnings.push_back(
        {"negative_delays", band.chirps.name,
         "with the sign + of Q, which /signal is taken to have, the raw delays are negative; give "
         "--q-sign - unless the mixer's reference arm is that long, and --q-sign + if it is"});
  }
  if (is_opposite) {
    conjugate(band.chirps);
    if (band.reference) conjugate(*band.reference);
  }
  const Chirps& chirps = band.chirps;
  band.note = fmt::format(
      "{}: {} × {} samples, {:.4g} to {:.4g} GHz; {}; {}", chirps.name, chirps.rows.size(),
      signal.recording.chirps.front().iq.size(), chirps.frequency.low / 1e9,
      chirps.frequency.high() / 1e9,
      !chirps.has_q
          ? "no Q"
          : fmt::format(
                "the sign of Q is {}{}", is_opposite ? "-" : "+",
                files.q_sign || has_mixers_sign ? "" : ", which makes the raw delays positive"),
      band.reference    ? fmt::format("calibrated on a wall at {:g} m", band.distance)
      : band.instrument ? "calibrated by the config's instrument"
                        : "not calibrated");
  return band;
}

}  // namespace

Measurement read_measurement(const MeasurementFiles& files, const Experiment& experiment) {
  check_references(files);
  Measurement measurement;
  std::vector<RawBand> raw;
  for (std::size_t index = 0; index < files.signals.size(); ++index) {
    RawBand& band = raw.emplace_back(read_band(files, index, experiment, measurement.warnings));
    measurement.bands.push_back(std::move(band.chirps));
    measurement.notes.push_back(band.note);
  }
  const double width = window_width(measurement.bands);
  for (std::size_t index = 0; index < raw.size(); ++index) {
    Chirps& chirps = measurement.bands[index];
    const RawBand& band = raw[index];
    if (band.reference) {
      const Calibration calibration = calibrate(chirps, *band.reference, band.distance, width);
      apply(calibration, chirps);
      measurement.notes[index] +=
          fmt::format(", with {} fixed reflection{}", calibration.fixed_lines,
                      calibration.fixed_lines == 1 ? "" : "s");
    } else if (band.instrument) {
      apply(calibrate(chirps, *band.instrument), chirps);
    } else if (!chirps.has_q) {
      remove_images(chirps);
    }
  }
  return measurement;
}

}  // namespace yeecho
