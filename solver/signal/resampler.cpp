#include "solver/signal/resampler.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "solver/core/vector_path.hpp"

namespace yeecho {
namespace {

constexpr int points = 2 * Resampler::reach;

/// Some samples, side by side. Each is the polynomial through the sums of `width` values from each
/// of its first places on, at 0 to 7, and is taken at 3 + `fraction`.
template <std::size_t lanes>
struct Samples {
  using Register [[gnu::vector_size(lanes * sizeof(double))]] = double;

  const double* first[lanes];
  double fraction[lanes];

  [[gnu::always_inline]] void interpolate(int width, double* means) const {
    constexpr std::array<double, points> scale{-1.0 / 5040, 1.0 / 720, -1.0 / 240, 1.0 / 144,
                                               -1.0 / 144,  1.0 / 240, -1.0 / 720, 1.0 / 5040};
    Register values{};
    for (int n = 0; n < width; ++n) add(values, 1, n, std::make_index_sequence<lanes>());
    Register place;
    std::memcpy(&place, fraction, sizeof place);
    // After j terms, `sum` lacks only the factors (x - m) of the points m that are still to come.
    Register sum{};
    Register product = 1 + sum;
#pragma GCC unroll 8
    for (int j = 0; j < points; ++j) {
      if (j > 0) {
        add(values, 1, j - 1 + width, std::make_index_sequence<lanes>());
        add(values, -1, j - 1, std::make_index_sequence<lanes>());
      }
      const Register factor = place + static_cast<double>(3 - j);
      sum = sum * factor + scale[j] * values * product;
      product *= factor;
    }
    sum /= static_cast<double>(width);
    std::memcpy(means, &sum, sizeof sum);
  }

  template <std::size_t... lane>
  [[gnu::always_inline]] void add(Register& sums, double sign, int step,
                                  std::index_sequence<lane...>) const {
    sums += sign * Register{first[lane][step]...};
  }
};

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
  std::int64_t end = next_;
  while (steps_for(end) <= steps_ + std::ssize(values)) ++end;
  const std::size_t before = samples.size();
  on_vector_path(widest_vector_path(), [&]<std::size_t lanes>() {
    samples.resize(before + (end - next_) + lanes);
    for (std::int64_t k = next_; k < end; k += lanes) {
      Samples<lanes> some;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const double place = position(std::min(k + static_cast<std::int64_t>(lane), end - 1));
        const auto whole = static_cast<std::int64_t>(place);
        const std::int64_t first = whole + width_ / 2 + reach - steps_ - needed;
        some.first[lane] = first < 0 ? &recent_[first + needed] : &values[first];
        some.fraction[lane] = place - static_cast<double>(whole);
      }
      some.interpolate(width_, &samples[before + (k - next_)]);
    }
  });
  samples.resize(before + (end - next_));
  next_ = end;
  steps_ += std::ssize(values);
  if (std::ssize(values) >= needed) {
    recent_.assign(values.end() - needed, values.end());
  } else {
    recent_.erase(recent_.begin(), recent_.end() - needed);
  }
}

}  // namespace yeecho
