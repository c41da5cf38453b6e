#include "solver/analysis/demodulation.hpp"

#include <algorithm>

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

constexpr std::size_t fewest_chirps = 3;
/// More parts would cost time, and hardly improve an error bar.
constexpr std::size_t most_parts = 16;
constexpr int passes = 2;

// As fractions of the spectrogram's window, these are the widths over which
/// a demodulated chirp is averaged,
constexpr double signal_width = 0.5;
/// and the correction of the delay.
constexpr double correction_width = 0.25;

}  // namespace

Numbers phase_of(const Numbers& delay, const Axis& frequency) {
  Numbers phase(delay.size());
  for (std::size_t k = 1; k < phase.size(); ++k)
    phase[k] = phase[k - 1] + pi * (delay[k - 1] + delay[k]) * frequency.step;
  return phase;
}

Numbers delay_of(const Numbers& phase, const Axis& frequency) {
  Numbers delay(phase.size());
  for (std::size_t k = 0; k < delay.size(); ++k) {
    const std::size_t before = k > 0 && !std::isnan(phase[k - 1]) ? k - 1 : k;
    const std::size_t after = k + 1 < phase.size() && !std::isnan(phase[k + 1]) ? k + 1 : k;
    delay[k] = std::isnan(phase[k]) ? NAN
                                    : (phase[after] - phase[before]) /
                                          (2 * pi * (frequency.at(after) - frequency.at(before)));
  }
  return delay;
}

Jackknife::Jackknife(std::span<const Chirps> bands) : parts_(most_parts) {
  for (const Chirps& band : bands) parts_ = std::min(parts_, band.rows.size());
  by_chirps_ = parts_ >= fewest_chirps;
  if (!by_chirps_) parts_ = most_parts;
}

std::size_t Jackknife::part_of(std::size_t chirp, std::size_t sample) const {
  if (by_chirps_) return chirp % parts_;
  // A step of 7 is prime to the number of parts, so that a short window holds as many as it can.
  return (7 * sample + chirp) % parts_;
}

struct Demodulator::Sums {
  std::vector<Complex> advance;  ///< Of z(next frequency) conj z, where z is a demodulated chirp.
  Numbers power;
  Numbers weight;
};

Demodulator::Demodulator(std::span<const Chirps> bands, const Axis& frequency, double width)
    : bands_(bands), frequency_(frequency), width_(width), jackknife_(bands) {
  for (const Chirps& band : bands) {
    auto& windows = windows_.emplace_back();
    const double overhang =
        0.75 * frequency.step;  // So that bands which touch leave no interval out.
    for (std::size_t j = frequency.first_from(band.frequency.low - overhang);
         j < frequency.first_from(band.frequency.high() + overhang); ++j)
      windows.emplace_back(j, Window(band.frequency, frequency.at(j), signal_width * width));
  }
}

void Demodulator::add_band(std::size_t index, const Numbers& phase,
                           std::optional<std::size_t> left_out, Sums& sums) const {
  const Chirps& band = bands_[index];
  std::vector<Complex> carrier(band.frequency.count);
  for (std::size_t k = 0; k < carrier.size(); ++k)
    carrier[k] =
        std::polar(band.frequency.step, -frequency_.interpolate(phase, band.frequency.at(k)));
  std::vector<Complex> slow(carrier.size());
  for (std::size_t chirp = 0; chirp < band.rows.size(); ++chirp) {
    for (std::size_t k = 0; k < slow.size(); ++k)
      slow[k] = jackknife_.part_of(chirp, k) == left_out ? 0 : band.rows[chirp][k] * carrier[k];
    Complex before;
    for (const auto& [j, window] : windows_[index]) {
      Complex z;
      for (std::size_t k = 0; k < window.weights.size(); ++k)
        z += slow[window.first + k] * window.weights[k];
      if (j > 0) sums.advance[j - 1] += z * conj(before);
      before = z;
      sums.power[j] += norm(z);
      sums.weight[j] += std::pow(window.sum * band.frequency.step, 2);
    }
  }
}

Demodulator::Echo Demodulator::refine(Numbers phase, std::optional<std::size_t> left_out) const {
  const std::size_t count = frequency_.count;
  Sums sums;
  for (int pass = 0; pass < passes; ++pass) {
    sums = {std::vector<Complex>(count - 1), Numbers(count), Numbers(count)};
    for (std::size_t band = 0; band < bands_.size(); ++band) add_band(band, phase, left_out, sums);
    const std::vector<Complex> advance =
        smoothed(sums.advance, correction_width * width_ / frequency_.step);
    double correction = 0;
    for (std::size_t j = 1; j < count; ++j) phase[j] += correction += arg(advance[j - 1]);
  }
  Numbers amplitude(count);
  for (std::size_t j = 0; j < count; ++j) amplitude[j] = std::sqrt(sums.power[j] / sums.weight[j]);
  return {std::move(phase), std::move(amplitude)};
}

}  // namespace yeecho
