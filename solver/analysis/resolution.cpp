#include "solver/analysis/resolution.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace yeecho {

namespace {

/// In Airy lengths, how far a parabola reaches to each side, and how far an envelope does.
constexpr double parabola_reach = 2.3;
constexpr double envelope_reach = 3;
/// Each spans at least this many knots to each side.
constexpr double parabola_knots = 3.5;
constexpr double envelope_knots = 4;
/// A ripple of the delay still reaches this fraction of a peak's height
constexpr double like_peak = 0.65;
/// between one and two reaches after it. A reach is this many times 1 / height, which is more than
/// the ripple's period, and at least a valley's span.
constexpr double ripple_reach = 6;

}  // namespace

std::vector<double> never_falling(std::span<const double> values) {
  std::vector<double> highest(values.size());
  std::inclusive_scan(values.begin(), values.end(), highest.begin(),
                      [](double a, double b) { return std::max(a, b); });
  double lowest = HUGE_VAL;
  for (std::size_t k = values.size(); k-- > 0;) {
    lowest = std::min(lowest, values[k]);
    highest[k] = (highest[k] + lowest) / 2;
  }
  return highest;
}

std::vector<Knot> without_ripples(const std::vector<Knot>& knots,
                                  std::span<const double> smoothed) {
  std::vector<Knot> resolved = knots;
  std::vector<double> height(smoothed.size());  // Above the least delay so far.
  double least = HUGE_VAL;
  for (std::size_t k = 1; k < height.size(); ++k) {
    const double delay = (knots[k].phase - knots[k - 1].phase) /
                         (2 * pi * (knots[k].frequency - knots[k - 1].frequency));
    least = std::min(least, delay);
    height[k] = delay - least;
    resolved[k].x = smoothed[k];
  }
  for (std::size_t k = 1; k + 1 < height.size(); ++k) {
    if (height[k] <= height[k - 1] || height[k] < height[k + 1]) continue;
    const double reach = std::max(ripple_reach / height[k], valley_span * knots[k].frequency);
    const auto place_of = [&](double side) -> std::size_t {
      return std::ranges::lower_bound(knots.begin() + 1, knots.begin() + std::ssize(height),
                                      knots[k].frequency + side * reach, {}, &Knot::frequency) -
             knots.begin();
    };
    const auto highest = [&](double from, double to) {
      return std::reduce(height.data() + place_of(from), height.data() + place_of(to), 0.0,
                         [](double a, double b) { return std::max(a, b); });
    };
    // At the top of the band there is less room to see it go on.
    const double further =
        place_of(2) < height.size() ? highest(1, 2) : std::max(highest(-2, -0.3), highest(0.3, 2));
    if (highest(-1, 1) > height[k] || further > like_peak * height[k]) continue;
    std::size_t foot = k;
    while (foot > 1 && height[foot - 1] < height[foot] && height[foot - 1] > 0) --foot;
    for (std::size_t i = foot, end = place_of(1); i < end; ++i) resolved[i].x = knots[i].x;
  }
  return resolved;
}

Smoother::Smoother(std::span<const Knot> knots, double blur) {
  const std::size_t count = knots.size();
  std::vector<double> x(count), fallen(count);
  for (std::size_t k = 0; k < count; ++k) {
    x[k] = knots[k].x;
    fallen[k] = k == 0 ? 0 : fallen[k - 1] + knots[k].fall;
  }
  x = never_falling(x);
  for (std::size_t k = 0; k < count; ++k) {
    const double k_squared = std::pow(pi / knots[k].half_wavelength(), 2);
    // The cube of the distance in Airy lengths, which are (k² dN²/dx)^(-1/3).
    const auto cubed = [&](std::size_t i) {
      return k_squared * std::abs(fallen[i] - fallen[k]) * (x[i] - x[k]) * (x[i] - x[k]);
    };
    const auto row_within = [&](const auto& remoteness) {
      Row row{k, {}};
      while (row.first > 0 && remoteness(row.first - 1) < 1) --row.first;
      for (std::size_t i = row.first; i < count && (i <= k || remoteness(i) < 1); ++i)
        row.weights.push_back(std::pow(1 - remoteness(i), 2));
      return row;
    };
    const auto offset = [&](std::size_t i) { return knots[i].frequency - knots[k].frequency; };

    Row& mean = means_.emplace_back(row_within([&](std::size_t i) {
      const double apart = std::abs(static_cast<double>(i) - static_cast<double>(k));
      return std::min({cubed(i) / (envelope_reach * envelope_reach * envelope_reach),
                       apart * apart / (envelope_knots * envelope_knots),
                       offset(i) * offset(i) / (blur * blur + 1)});
    }));
    const double total = std::reduce(mean.weights.begin(), mean.weights.end());
    for (double& weight : mean.weights) weight /= total;

    Row& row = parabolas_.emplace_back(row_within([&](std::size_t i) {
      const double apart = std::abs(static_cast<double>(i) - static_cast<double>(k));

      return std::min(cubed(i) / (parabola_reach * parabola_reach * parabola_reach),
                      apart * apart / (parabola_knots * parabola_knots));
    }));

    if (k == 0 || row.weights.size() <= 3) {
      row = {k, {1}};
      continue;
    }
    // The first knot is assumed and not measured, so every parabola that reaches it goes through
    // it.
    if (row.first == 0) row.weights.front() *= 1e4;
    const double scale = 1 / (offset(row.first + row.weights.size() - 1) - offset(row.first));
    std::array<double, 5> m{};
    for (std::size_t i = 0; i < row.weights.size(); ++i) {
      double term = row.weights[i];
      for (double& moment : m) moment += std::exchange(term, term * offset(row.first + i) * scale);
    }
    const std::array cofactors{m[2] * m[4] - m[3] * m[3], m[2] * m[3] - m[1] * m[4],
                               m[1] * m[3] - m[2] * m[2]};
    const double determinant = m[0] * cofactors[0] + m[1] * cofactors[1] + m[2] * cofactors[2];
    for (std::size_t i = 0; i < row.weights.size(); ++i) {
      const double u = offset(row.first + i) * scale;
      row.weights[i] *= (cofactors[0] + u * (cofactors[1] + u * cofactors[2])) / determinant;
    }
  }
}

std::vector<double> Smoother::applied(const std::vector<Row>& rows,
                                      std::span<const double> values) {
  std::vector<double> sums(rows.size());
  std::ranges::transform(rows, sums.begin(), [&](const Row& row) {
    return std::transform_reduce(row.weights.begin(), row.weights.end(), &values[row.first], 0.0);
  });
  return sums;
}

std::vector<double> Smoother::smoothed(std::span<const double> values) const {
  return applied(parabolas_, values);
}

std::vector<double> Smoother::envelope(std::span<const double> values) const {
  std::vector<double> squares(values.begin(), values.end());
  for (double& value : squares) value *= value;
  squares = applied(means_, squares);
  for (double& value : squares) value = std::sqrt(value);
  return squares;
}

}  // namespace yeecho
