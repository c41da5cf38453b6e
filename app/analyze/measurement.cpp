#include "app/analyze/measurement.hpp"

#include <fmt/format.h>

#include "io/limits.hpp"
#include "solver/analysis/digitiser_faults.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

/// No reference is taken off a wall more than this many metres away.
constexpr double farthest_wall = 30;
/// So many chirps show the sign of Q and the calibration, and so many sets of them are tried.
constexpr std::size_t pilot_chirps = 32;
constexpr std::size_t most_pilots = 4;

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

/// Every `stride`-th chirp from `first` up to `end`, on even steps.
Chirps read_chirps(const SignalFile& file, std::size_t first, std::size_t end, std::size_t stride,
                   const std::optional<Axis>& shared, Warnings& warnings) {
  if ((end - first) / stride * file.samples > limits::signal_samples)
    throw InputError(
        file.name,
        fmt::format(
            "has {} chirps of {} samples for one profile, and the limit is {} samples in all; "
            "give --burst N, for one profile from each N chirps",
            end - first, file.samples, limits::signal_samples));
  Recording recording{file.name, {}, file.rate};
  std::size_t spikes = 0;
  std::string first_spike;
  for (std::size_t index = first; index < end; index += stride) {
    RecordedChirp& chirp = recording.chirps.emplace_back(file.chirp(index));
    for (const std::size_t sample : remove_spikes(chirp.iq)) {
      if (spikes++ == 0)
        first_spike = fmt::format("at {:.6g} GHz in chirp number {}", chirp.frequency[sample] / 1e9,
                                  index + 1);
    }
  }
  if (spikes > 0)
    warnings.push_back(
        {"bad_samples", file.name,
         fmt::format("{} far larger than {} neighbours, {}{}, and {} left out",
                     spikes == 1 ? "a sample is" : fmt::format("{} samples are", spikes),
                     spikes == 1 ? "its" : "their", spikes == 1 ? "" : "the first ", first_spike,
                     spikes == 1 ? "was" : "were")});
  if (const std::vector<std::size_t> loud = remove_loud_chirps(recording.chirps); !loud.empty())
    warnings.push_back(
        {"bad_samples", file.name,
         fmt::format("chirp number {} is far louder than the others{}, and was left out",
                     loud.front() + 1,
                     loud.size() > 1 ? fmt::format(", like {} more", loud.size() - 1) : "")});
  return on_even_steps(std::move(recording), shared);
}

/// Some chirps across the file. A faulty one is left for its own burst to report.
Chirps read_pilot(const SignalFile& file) {
  const std::size_t stride = (file.count + pilot_chirps - 1) / pilot_chirps;
  Warnings reported_later;
  for (std::size_t first = 1; first < std::min(stride, most_pilots); ++first) {
    try {
      return read_chirps(file, first, file.count, stride, std::nullopt, reported_later);
    } catch (const InputError&) {
      continue;
    }
  }
  return read_chirps(file, 0, file.count, stride, std::nullopt, reported_later);
}

}  // namespace

void Measurement::BandFile::remove_baseline(Chirps& chirps) const {
  for (std::vector<Complex>& row : chirps.rows) {
    for (std::size_t k = 0; k < baseline.size(); ++k) row[k] -= baseline[k];
  }
  if (has_offsets) remove_offsets(chirps);
}

void Measurement::BandFile::calibrate(Chirps& chirps) const {
  if (calibration) {
    apply(*calibration, chirps);
  } else if (!chirps.has_q) {
    remove_images(chirps);
  }
}

Measurement::Measurement(const MeasurementFiles& files, const Experiment& experiment,
                         const Search& search, importing::WithTimes with_times)
    : band_(search.band) {
  check_references(files);
  for (const std::filesystem::path& path : files.signals) {
    BandFile& band = bands_.emplace_back(BandFile{read_signal_file(path, with_times)});
    warnings = warnings + band.file.warnings;
    band.frequency = outline_.emplace_back(read_pilot(band.file)).frequency;
  }
  const double width = window_width(outline_);
  for (std::size_t index = 0; index < bands_.size(); ++index)
    prepare(files, index, experiment, width);
  if (band_) outline_ = within(std::move(outline_), *band_);
}

void Measurement::prepare(const MeasurementFiles& files, std::size_t index,
                          const Experiment& experiment, double width) {
  BandFile& band = bands_[index];
  Chirps& pilot = outline_[index];
  const std::optional<Instrument> instrument = band.file.simulated.value_or(experiment).instrument;
  std::optional<Chirps> reference;
  std::optional<std::vector<Complex>> of_reference;
  double distance = 0;
  if (!files.references.empty()) {
    const SignalFile file = read_signal_file(files.references[index]);
    warnings = warnings + file.warnings;
    reference = read_chirps(file, 0, file.count, 1, std::nullopt, warnings);
    distance = wall_distance(files, file.simulated.value_or(experiment));
    if (reference->has_q != pilot.has_q)
      throw InputError(
          file.name,
          fmt::format("only one of this reference and {} has Q; record both with the same detector",
                      pilot.name));
    reference = on_band_of(pilot, *reference);
    if (!file.simulated) {
      of_reference = baseline_of(*reference);
      BandFile{{}, {}, of_reference.value_or(std::vector<Complex>()), true}.remove_baseline(
          *reference);
    }
  }
  // An echo whose beat is slow would lose a part of itself, so the reference's baseline serves
  // then.
  if (!band.file.simulated) {
    const std::optional<std::vector<Complex>> own = baseline_of(pilot);
    band.baseline = own.value_or(of_reference.value_or(std::vector<Complex>()));
    band.has_offsets = own || (!of_reference && (reference || !instrument));
  }
  band.remove_baseline(pilot);

  const bool finds_sign = !files.q_sign && !band.file.simulated;
  band.is_opposite = finds_sign ? has_opposite_q(pilot, reference ? &*reference : nullptr,
                                                 instrument ? &*instrument : nullptr)
                                : files.q_sign == QSign::opposite;
  if (band.is_opposite) {
    conjugate(pilot);
    if (reference) conjugate(*reference);
  }
  std::string calibrated = "not calibrated";
  if (reference) {
    band.calibration = calibrate(pilot, *reference, distance, width);
    const std::size_t lines = band.calibration->fixed_lines;
    calibrated = fmt::format("calibrated on a wall at {:g} m, with {} fixed reflection{}", distance,
                             lines, lines == 1 ? "" : "s");
  } else if (instrument) {
    band.calibration = calibrate(pilot, *instrument);
    calibrated = "calibrated by the config's instrument";
  }
  notes.push_back(
      fmt::format("{}: {} × {} samples, {:.4g} to {:.4g} GHz; {}; {}", pilot.name, band.file.count,
                  band.file.samples, pilot.frequency.low / 1e9, pilot.frequency.high() / 1e9,
                  !pilot.has_q ? "no Q"
                               : fmt::format("the sign of Q is {}{}", band.is_opposite ? "-" : "+",
                                             finds_sign ? ", by the delays" : ""),
                  calibrated));
}

std::vector<Chirps> Measurement::bands(std::size_t first, std::size_t count, Warnings& more) const {
  std::vector<Chirps> all;
  for (const BandFile& band : bands_) {
    Chirps& chirps = all.emplace_back(read_chirps(band.file, first,
                                                  first + std::min(count, band.file.count - first),
                                                  1, band.frequency, more));
    band.remove_baseline(chirps);
    if (band.is_opposite) conjugate(chirps);
    band.calibrate(chirps);
  }
  return band_ ? within(std::move(all), *band_) : all;
}

}  // namespace yeecho
