#include "solver/fdtd2d/run/settling.hpp"

#include <algorithm>
#include <numeric>

#include "solver/signal/linear_prediction.hpp"

namespace yeecho::fdtd2d {
namespace {

/// The fit takes the last two thirds of the history, in this many terms at most.
constexpr std::size_t most_terms = 96;
constexpr std::size_t fewest_terms = 24;
/// A slow drift goes on for longer than it was watched.
constexpr double drift_factor = 2;

}  // namespace

/// Its smooth window leaves out what rings at other frequencies.
Complex Settling::recent_mean() const {
  const std::size_t count =
      std::min(history_.size(), std::max<std::size_t>(history_.size() / 8, 3));
  Complex sum = 0;
  for (std::size_t k = 0; k < count; ++k)
    sum += history_[history_.size() - 1 - k] *
           (1 - std::cos(2 * pi * (static_cast<double>(k) + 0.5) / static_cast<double>(count)));
  return sum / static_cast<double>(count);
}

Complex Settling::fitted_limit(double noise) const {
  const std::size_t span = 2 * history_.size() / 3;
  if (span <= fewest_terms || std::isinf(noise)) return NAN;
  const std::size_t hop = (span + most_terms) / (most_terms + 1);
  std::vector<Complex> means(span / hop);
  for (std::size_t k = 0; k < means.size(); ++k) {
    const auto first = history_.end() - static_cast<std::ptrdiff_t>((means.size() - k) * hop);
    means[k] = std::accumulate(first, first + static_cast<std::ptrdiff_t>(hop), Complex()) /
               static_cast<double>(hop);
  }
  const Complex last = means.back();
  std::adjacent_difference(means.begin(), means.end(), means.begin());
  return last + continue_series(std::span(means).subspan(1), means.size() - 1, noise).front().sum;
}

void Settling::estimate(double noise) {
  const Estimate now =
      estimates_.emplace_back(Estimate{history_.size(), recent_mean(), fitted_limit(noise)});
  while (estimates_.size() > 3 && static_cast<double>(now.rounds - estimates_[1].rounds) >=
                                      watched_fraction * static_cast<double>(now.rounds))
    estimates_.erase(estimates_.begin());
  value_ = now.mean;
  error_ = HUGE_VAL;
  if (estimates_.size() < 3) return;
  for (const auto kind : {&Estimate::mean, &Estimate::fitted}) {
    double moved = 0;
    for (const Estimate& earlier : estimates_) {
      const double distance = drift_factor * std::abs(earlier.*kind - now.*kind);
      moved = distance >= 0 ? std::max(moved, distance) : HUGE_VAL;
    }
    if (moved >= error_) continue;
    error_ = moved;
    value_ = now.*kind;
  }
}

}  // namespace yeecho::fdtd2d
