#include "solver/experiment/waveform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/core/spacing.hpp"

namespace yeecho {
namespace {

/// Tones fade in over this many periods, which keeps their spectrum within a few percent of them.
constexpr double fade_periods = 80;
/// A receiver at this fraction of the frequency passes any Doppler shift that a plasma can give.
constexpr double rate_over_frequency = 1.0 / 25;

}  // namespace

std::string in_gigahertz(const Band& band) {
  return band.low == band.high
             ? fmt::format("{:.4g} GHz", band.low / 1e9)
             : fmt::format("{:.4g} to {:.4g} GHz", band.low / 1e9, band.high / 1e9);
}

std::vector<double> Waveform::typical_frequencies(std::size_t most) const {
  return evenly_spaced(band().low, band().high, most);
}

std::vector<Band> Waveform::bands_around_tones(double shift) const {
  std::vector<Band> bands;
  if (!is_steady()) return bands;
  for (const Tone& tone : tones()) bands.push_back({tone.start - shift, tone.start + shift});
  return bands;
}

double Waveform::ample_sample_rate() const {
  return std::min(band().low * rate_over_frequency, closest_spacing(tones()));
}

double Waveform::fade_time() const { return fade_periods / band().low; }

void Waveform::launch(const Clock& clock, std::int64_t first, std::span<double> field) const {
  const PulseShape* shape = pulse();
  if (shape == nullptr) {
    const SourceWindow always{0, std::numeric_limits<std::int64_t>::max(), fade_time() / clock.dt};
    return launch_tones(tones(), clock, always, first, field);
  }
  std::ranges::fill(field, 0);
  const std::int64_t end = first + std::ssize(field);
  for (std::int64_t step = first; step < end && clock.time(step) < shape->half_length(); ++step)
    field[step - first] = shape->field(clock.time(step));
}

double closest_spacing(std::vector<Tone> tones) {
  std::ranges::sort(tones, {}, &Tone::start);
  double closest = HUGE_VAL;
  for (std::size_t k = 1; k < tones.size(); ++k)
    closest = std::min(closest, tones[k].start - tones[k - 1].start);
  return closest;
}

}  // namespace yeecho
