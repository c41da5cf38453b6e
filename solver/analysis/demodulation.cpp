#include "solver/analysis/demodulation.hpp"

#include <algorithm>
#include <numeric>

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

constexpr std::size_t fewest_chirps = 3;
/// More parts would cost time, and hardly improve an error bar.
constexpr std::size_t most_parts = 16;
constexpr int usual_passes = 2;
/// The drift is looked for in this many parts of the band.
constexpr std::size_t drift_parts = 8;
/// For K chirps, it counts if their variance exceeds that between neighbours by this over sqrt(K).
constexpr double drift_margin = 7;

// As fractions of the spectrogram's window, these are the widths over which
/// a demodulated chirp is averaged,
constexpr double signal_width = 0.5;
/// and the correction of the delay.
constexpr double correction_width = 0.25;

constexpr auto keeps_all = [](std::size_t, std::size_t) { return true; };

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

template <class Keeps, class Use>
void Demodulator::for_each_chirp(const Numbers& phase, const Keeps& keeps, const Use& use) const {
  for (std::size_t index = 0; index < bands_.size(); ++index) {
    const Chirps& band = bands_[index];
    std::vector<Complex> carrier(band.frequency.count);
    for (std::size_t k = 0; k < carrier.size(); ++k)
      carrier[k] =
          std::polar(band.frequency.step, -frequency_.interpolate(phase, band.frequency.at(k)));
    Numbers real(carrier.size()), imaginary(carrier.size());
    std::vector<Complex> z(windows_[index].size());
    for (std::size_t chirp = 0; chirp < band.rows.size(); ++chirp) {
      for (std::size_t k = 0; k < carrier.size(); ++k) {
        const Complex slow = keeps(chirp, k) ? band.rows[chirp][k] * carrier[k] : 0.0;
        real[k] = slow.real();
        imaginary[k] = slow.imag();
      }
      for (std::size_t j = 0; j < z.size(); ++j) {
        const Window& window = windows_[index][j].second;
        double re = 0, im = 0;
#pragma omp simd reduction(+ : re, im)
        for (std::size_t k = 0; k < window.weights.size(); ++k) {
          re += real[window.first + k] * window.weights[k];
          im += imaginary[window.first + k] * window.weights[k];
        }
        z[j] = {re, im};
      }
      use(index, chirp, z);
    }
  }
}

/// Adds z(next frequency) conj z.
void Demodulator::add_advance(std::size_t band, std::span<const Complex> z,
                              std::vector<Complex>& advance) const {
  for (std::size_t j = 1; j < z.size(); ++j)
    advance[windows_[band][j - 1].first] += z[j] * conj(z[j - 1]);
}

Numbers Demodulator::corrected(Numbers phase, const std::vector<Complex>& advance) const {
  const std::vector<Complex> mean = smoothed(advance, correction_width * width_ / frequency_.step);
  double correction = 0;
  for (std::size_t j = 1; j < phase.size(); ++j) phase[j] += correction += arg(mean[j - 1]);
  return phase;
}

template <class Keeps>
Numbers Demodulator::refined(Numbers phase, int passes, const Keeps& keeps) const {
  for (int pass = 0; pass < passes; ++pass) {
    std::vector<Complex> advance(frequency_.count - 1);
    for_each_chirp(phase, keeps, [&](std::size_t band, std::size_t, std::span<const Complex> z) {
      add_advance(band, z, advance);
    });
    phase = corrected(std::move(phase), advance);
  }
  return phase;
}

Demodulator::Echo Demodulator::refine(const Numbers& rough) const {
  const std::size_t count = frequency_.count;
  const Numbers nearly = refined(rough, usual_passes - 1, keeps_all);
  std::vector<Complex> advance(count - 1);
  Numbers power(count), square(count), weight(count), chirps(count);
  for_each_chirp(nearly, keeps_all, [&](std::size_t band, std::size_t, std::span<const Complex> z) {
    add_advance(band, z, advance);
    for (std::size_t i = 0; const auto& [j, window] : windows_[band]) {
      const double own = norm(z[i++]);
      power[j] += own;
      square[j] += own * own;
      weight[j] += std::pow(window.sum * bands_[band].frequency.step, 2);
      ++chirps[j];
    }
  });
  Echo echo{corrected(nearly, advance), Numbers(count)};
  // The gain may vary across the band, so a burst's fading is taken at each frequency.
  const bool is_burst = jackknife_.is_by_chirps();
  const double mean =
      std::reduce(power.begin(), power.end()) / std::reduce(chirps.begin(), chirps.end());
  for (std::size_t j = 0; j < count; ++j) {
    echo.amplitude[j] = std::sqrt(power[j] / weight[j]);
    if (!(power[j] > 0)) continue;
    const double ratio = is_burst ? (chirps[j] * square[j] / (power[j] * power[j]) - 1) *
                                        (chirps[j] + 1) / (chirps[j] - 1)
                                  : square[j] / (chirps[j] * mean * mean) - 1;
    echo.fading += ratio / static_cast<double>(count);
  }
  return echo;
}

std::vector<Numbers> Demodulator::replicates(const Numbers& rough) const {
  // Sets of whole chirps add up, so they can share the first pass.
  const bool is_shared = jackknife_.is_by_chirps();
  std::vector advance(jackknife_.parts(), std::vector<Complex>(frequency_.count - 1));
  if (is_shared)
    for_each_chirp(rough, keeps_all,
                   [&](std::size_t band, std::size_t chirp, std::span<const Complex> z) {
                     for (std::size_t part = 0; part < advance.size(); ++part) {
                       if (jackknife_.part_of(chirp, 0) != part)
                         add_advance(band, z, advance[part]);
                     }
                   });
  std::vector<Numbers> all(advance.size());
  for (std::size_t part = 0; part < all.size(); ++part)
    all[part] = refined(corrected(rough, advance[part]), usual_passes - (is_shared ? 1 : 0),
                        [&](std::size_t chirp, std::size_t sample) {
                          return jackknife_.part_of(chirp, sample) != part;
                        });
  return all;
}

Numbers Demodulator::from_even_samples(const Numbers& rough) const {
  return refined(rough, usual_passes,
                 [](std::size_t, std::size_t sample) { return sample % 2 == 0; });
}

/// Successive differences see the scatter and not a slow change (von Neumann 1941).
Numbers Demodulator::drift(const Numbers& phase, const std::vector<Flag>& flags) const {
  const std::size_t chirps =
      std::ranges::max(bands_, {}, [](const Chirps& band) { return band.rows.size(); }).rows.size();
  Numbers change(frequency_.count);
  if (chirps < 2 * fewest_chirps) return change;
  std::vector advance(drift_parts, std::vector<Complex>(chirps));
  for_each_chirp(phase, keeps_all,
                 [&](std::size_t band, std::size_t chirp, std::span<const Complex> z) {
                   for (std::size_t i = 1; i < z.size(); ++i) {
                     const std::size_t j = windows_[band][i].first;
                     if (flags[j] == Flag::good)
                       advance[j * drift_parts / frequency_.count][chirp] += z[i] * conj(z[i - 1]);
                   }
                 });
  Numbers of_parts;
  const auto count = static_cast<double>(chirps);
  for (const std::vector<Complex>& part : advance) {
    double sum = 0, squares = 0, steps = 0;
    for (std::size_t k = 0; k < chirps; ++k) {
      sum += arg(part[k]);
      squares += std::pow(arg(part[k]), 2);
      if (k > 0) steps += std::pow(arg(part[k]) - arg(part[k - 1]), 2) / 2;
    }
    const double variance = squares - sum * sum / count;
    of_parts.push_back(variance > (1 + drift_margin / std::sqrt(count)) * steps
                           ? std::sqrt((variance - steps) / (count - 1)) /
                                 (2 * pi * frequency_.step)
                           : 0);
  }
  for (std::size_t j = 0; j < change.size(); ++j)
    change[j] = of_parts[j * drift_parts / change.size()];
  return change;
}

}  // namespace yeecho
