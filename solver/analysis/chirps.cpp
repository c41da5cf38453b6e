#include "solver/analysis/chirps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "solver/core/errors.hpp"
#include "solver/core/fft.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// The shortest window then holds a few samples.
constexpr std::size_t fewest_samples = 64;
/// Frequencies within this fraction of a step from an even spacing were only rounded.
constexpr double rounding = 0.08;
/// A step of more than this many times the mean is a gap.
constexpr double widest_step = 5;
/// The chirps of a burst may differ at each end by this fraction of the band.
constexpr double band_mismatch = 0.02;
/// No reflectometer works outside these frequencies, so one there is in the wrong unit.
constexpr double lowest_frequency = 1e9;
constexpr double highest_frequency = 2e12;
/// Squares and sums of larger values could overflow.
constexpr double largest_value = 1e30;
/// The resampling filter reaches this many steps either way.
constexpr double resampling_reach = 8;

bool lies_on(const Numbers& frequency, const Axis& axis) {
  if (frequency.size() != axis.count) return false;
  for (std::size_t k = 0; k < axis.count; ++k) {
    if (std::abs(frequency[k] - axis.at(k)) > rounding * axis.step) return false;
  }
  return true;
}

/// The part of the band that a sample stands for.
double fraction_of(const Numbers& frequency, std::size_t k) {
  return (frequency[std::min(k + 1, frequency.size() - 1)] -
          frequency[k - std::min<std::size_t>(k, 1)]) /
         2;
}

/// A windowed sinc filter, as an integral over the uneven steps. It passes the delays that both the
/// old steps and the new ones can hold.
std::vector<Complex> interpolated(const Numbers& frequency, const std::vector<Complex>& values,
                                  const Axis& axis, double old_step) {
  if (lies_on(frequency, axis)) return values;
  const double step = std::max(axis.step, old_step);
  std::vector<Complex> even(axis.count);
  for (std::size_t j = 0; j < axis.count; ++j) {
    std::size_t k = std::ranges::upper_bound(frequency, axis.at(j) - resampling_reach * step) -
                    frequency.begin();
    for (; k < frequency.size() && frequency[k] < axis.at(j) + resampling_reach * step; ++k) {
      const double away = pi * (frequency[k] - axis.at(j)) / step;
      const double sinc = away == 0 ? 1 : std::sin(away) / away;
      even[j] += values[k] * (sinc * (1 + std::cos(away / resampling_reach)) / 2 *
                              fraction_of(frequency, k) / step);
    }
  }
  return even;
}

/// The same chirp with rising frequencies. Throws InputError if they do not run one way.
RecordedChirp rising(RecordedChirp chirp, const std::string& place) {
  Numbers& frequency = chirp.frequency;
  for (std::size_t k = 0; k < frequency.size(); ++k) {
    if (!(frequency[k] >= lowest_frequency && frequency[k] <= highest_frequency)) {
      throw InputError(place,
                       fmt::format("has the frequency {:g} Hz, outside {:g} to {:g} GHz; check the "
                                   "unit of the frequency",
                                   frequency[k], lowest_frequency / 1e9, highest_frequency / 1e9));
    }
    if (!(norm(chirp.iq[k]) < largest_value * largest_value))
      throw InputError(
          place,
          fmt::format("I or Q at {:.9g} GHz is not a finite number below {:g}; remove that chirp",
                      frequency[k] / 1e9, largest_value));
  }
  if (frequency.front() > frequency.back()) {
    std::ranges::reverse(frequency);
    std::ranges::reverse(chirp.iq);
  }
  const double mean_step =
      (frequency.back() - frequency.front()) / static_cast<double>(frequency.size() - 1);
  for (std::size_t k = 1; k < frequency.size(); ++k) {
    const double step = frequency[k] - frequency[k - 1];
    if (!(step > 0)) {
      throw InputError(
          place, fmt::format("the frequency repeats or turns back at {:.9g} GHz; each chirp must "
                             "only rise or only fall, so save more digits, or number the chirps",
                             frequency[k] / 1e9));
    }
    if (step > widest_step * mean_step) {
      throw InputError(place, fmt::format("has no samples from {:.6g} to {:.6g} GHz; give the two "
                                          "sides of the gap as two bands",
                                          frequency[k - 1] / 1e9, frequency[k] / 1e9));
    }
  }
  return chirp;
}

void check_lengths(const Recording& recording) {
  const std::size_t samples = recording.chirps.front().iq.size();
  for (std::size_t k = 1; k < recording.chirps.size(); ++k) {
    if (recording.chirps[k].iq.size() == samples) continue;
    throw InputError(
        recording.name,
        fmt::format("the chirps are of unequal length: the first has {} samples, and number {} in "
                    "the file has {}; remove the chirps that are incomplete",
                    samples, recording.chirps[k].number + 1, recording.chirps[k].iq.size()));
  }
  if (samples < fewest_samples) {
    throw InputError(
        recording.name,
        fmt::format("a chirp has {} samples, too few to find a delay; it needs {} or more", samples,
                    fewest_samples));
  }
}

}  // namespace

Numbers Axis::values() const {
  Numbers all(count);
  for (std::size_t k = 0; k < count; ++k) all[k] = at(k);
  return all;
}

std::size_t Axis::first_from(double value) const {
  return static_cast<std::size_t>(
      std::clamp(std::ceil((value - low) / step - 1e-6), 0.0, static_cast<double>(count)));
}

double Axis::interpolate(const Numbers& values, double value) const {
  const std::size_t above = std::clamp<std::size_t>(first_from(value), 1, count - 1);
  return std::lerp(values[above - 1], values[above], (value - at(above - 1)) / step);
}

Chirps on_even_steps(Recording recording, const std::optional<Axis>& shared) {
  const auto place_of = [&](const RecordedChirp& chirp) {
    return fmt::format("{}: chirp number {}", recording.name, chirp.number + 1);
  };
  // A frequency that repeats also hides where a chirp ends, so it is the first fault to report.
  std::vector<RecordedChirp>& chirps = recording.chirps;
  for (RecordedChirp& chirp : chirps) {
    const std::string place = place_of(chirp);
    chirp = rising(std::move(chirp), place);
  }
  check_lengths(recording);
  const Numbers first = shared ? Numbers{shared->low, shared->high()} : chirps.front().frequency;
  double low = 0;
  double high = HUGE_VAL;
  double widest = 0;
  bool has_q = false;
  for (const RecordedChirp& given : chirps) {
    const Numbers& frequency = given.frequency;
    if (std::max(std::abs(frequency.front() - first.front()),
                 std::abs(frequency.back() - first.back())) >
        band_mismatch * (first.back() - first.front())) {
      throw InputError(place_of(given),
                       fmt::format("covers {:.5g} to {:.5g} GHz, and the first one {:.5g} "
                                   "to {:.5g} GHz; give each band a file of its own",
                                   frequency.front() / 1e9, frequency.back() / 1e9,
                                   first.front() / 1e9, first.back() / 1e9));
    }
    low = std::max(low, frequency.front());
    high = std::min(high, frequency.back());
    for (std::size_t k = 0; k < frequency.size(); ++k)
      widest = std::max(widest, fraction_of(frequency, k));
    has_q = has_q || std::ranges::any_of(given.iq, [](Complex value) { return value.imag() != 0; });
  }

  const std::size_t samples = chirps.front().iq.size();
  Axis axis{low, (high - low) / static_cast<double>(samples - 1), samples};
  if (!std::ranges::all_of(
          chirps, [&](const RecordedChirp& one) { return lies_on(one.frequency, axis); })) {
    axis.count = static_cast<std::size_t>((high - low) / widest) + 1;
    axis.step = (high - low) / static_cast<double>(axis.count - 1);
  }
  axis = shared.value_or(axis);
  Chirps even{recording.name, axis, {}, has_q, recording.rate};
  for (const RecordedChirp& chirp : chirps)
    even.rows.push_back(interpolated(chirp.frequency, chirp.iq, axis, axis.step));
  conjugate(even);
  return even;
}

Chirps resampled(const Chirps& chirps, const Axis& frequency) {
  Chirps other = chirps;
  other.frequency = frequency;
  const Numbers own = chirps.frequency.values();
  for (std::vector<Complex>& row : other.rows)
    row = interpolated(own, row, frequency, chirps.frequency.step);
  return other;
}

void remove_images(Chirps& chirps) {
  for (std::vector<Complex>& row : chirps.rows) {
    const std::size_t size = std::bit_ceil(2 * row.size());
    row.resize(size);
    row = fft(row, Exponent::minus);
    for (std::size_t bin = 0; bin < size; ++bin)
      row[bin] *= (bin == 0 ? 0.5 : 2 * bin < size ? 1 : 0) / static_cast<double>(size);
    row = fft(row, Exponent::plus);
    row.resize(chirps.frequency.count);
  }
}

void conjugate(Chirps& chirps) {
  for (std::vector<Complex>& row : chirps.rows) {
    for (Complex& value : row) value = conj(value);
  }
}

}  // namespace yeecho
