#include "solver/signal/resampler.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace yeecho {
namespace {

constexpr int points = 2 * Resampler::reach;

using Pair [[gnu::vector_size(16)]] = double;

/// A sample is the polynomial through `values` at 0 to 7, at 3 + `fraction`.
struct Neighbours {
  std::array<double, points> values;
  double fraction;
};

/// The sums of `width` values, from each of the first places on.
std::array<double, points> running_sums(const double* values, int width) {
  std::array<double, points> sums{std::reduce(values, values + width)};
  for (int j = 1; j < points; ++j) sums[j] = sums[j - 1] + (values[j - 1 + width] - values[j - 1]);
  return sums;
}

/// Each term waits for the one before, so two samples take no longer than one.
Pair interpolate(const Neighbours& first, const Neighbours& second) {
  constexpr std::array<double, points> scale{-1.0 / 5040, 1.0 / 720, -1.0 / 240, 1.0 / 144,
                                             -1.0 / 144,  1.0 / 240, -1.0 / 720, 1.0 / 5040};
  // After j terms, `sum` lacks only the factors (x - m) of the points m that are still to come.
  Pair sum{0, 0};
  Pair product{1, 1};
#pragma GCC unroll 8
  for (int j = 0; j < points; ++j) {
    const Pair factor = Pair{first.fraction, second.fraction} + static_cast<double>(3 - j);
    sum = sum * factor + scale[j] * Pair{first.values[j], second.values[j]} * product;
    product *= factor;
  }
  return sum;
}

}  // namespace

Resampler::Resampler(const Clock& clock, double rate, std::int64_t first, int width)
    : steps_per_sample_(1 / (rate * clock.dt)),
      lead_steps_(clock.lead_steps),
      width_(width),
      next_(first),
      recent_(points + width - 1) {}

double Resampler::position(std::int64_t k) const {
  return static_cast<double>(k) * steps_per_sample_ + static_cast<double>(lead_steps_);
}

std::int64_t Resampler::steps_for(std::int64_t k) const {
  return static_cast<std::int64_t>(position(k)) + width_ / 2 + reach;
}

void Resampler::take(std::span<const double> values, std::vector<double>& samples) {
  const std::ptrdiff_t needed = std::ssize(recent_);
  // Only samples that straddle two step blocks need the two side by side.
  recent_.insert(recent_.end(), values.begin(),
                 values.begin() + std::min(needed, std::ssize(values)));
  const auto neighbours = [&](std::int64_t k) {
    const double place = position(k);
    const auto whole = static_cast<std::int64_t>(place);
    const std::int64_t first = whole + width_ / 2 + reach - steps_ - needed;
    return Neighbours{running_sums(first < 0 ? &recent_[first + needed] : &values[first], width_),
                      place - static_cast<double>(whole)};
  };
  std::int64_t end = next_;
  while (steps_for(end) <= steps_ + std::ssize(values)) ++end;
  const std::size_t before = samples.size();
  samples.resize(before + (end - next_));
  for (std::int64_t k = next_; k < end; k += 2) {
    const std::int64_t last = std::min(k + 1, end - 1);
    const Pair both = interpolate(neighbours(k), neighbours(last)) / static_cast<double>(width_);
    samples[before + (k - next_)] = both[0];
    samples[before + (last - next_)] = both[1];
  }
  next_ = end;
  steps_ += std::ssize(values);
  if (std::ssize(values) >= needed) {
    recent_.assign(values.end() - needed, values.end());
  } else {
    recent_.erase(recent_.begin(), recent_.end() - needed);
  }
}

}  // namespace yeecho
