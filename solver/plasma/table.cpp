#include "solver/plasma/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

void check_rows(const std::string& key, const std::vector<double>& x,
                const std::vector<double>& values) {
  if (x.size() != values.size()) {
    throw InputError(key, fmt::format("the table has {} positions but {} values; give one value "
                                      "for each position",
                                      x.size(), values.size()));
  }
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!std::isfinite(x[i]) || !std::isfinite(values[i])) {
      throw InputError(key, fmt::format("row {} (x = {} m, value {}) is not finite; remove it",
                                        i + 1, x[i], values[i]));
    }
  }
  check_axis(key, "x", x);
}

/// One interval of a table.
struct Chord {
  double width;
  double slope;
};

/// The slope of the parabola through the last three rows, limited so that it cannot overshoot.
double end_slope(Chord end, Chord next) {
  const double slope = end.slope + (end.slope - next.slope) * end.width / (end.width + next.width);
  return std::clamp(slope, std::min(0.0, 3 * end.slope), std::max(0.0, 3 * end.slope));
}

/// Fritsch and Butland's weighted harmonic mean, which is zero at an extremum.
double inner_slope(Chord left, Chord right) {
  if (left.slope * right.slope <= 0) return 0;
  const double left_weight = 2 * right.width + left.width;
  const double right_weight = right.width + 2 * left.width;
  return (left_weight + right_weight) / (left_weight / left.slope + right_weight / right.slope);
}

std::vector<double> monotone_slopes(const std::vector<double>& x, const std::vector<double>& y) {
  const auto chord = [&](std::size_t i) {
    return Chord{x[i + 1] - x[i], (y[i + 1] - y[i]) / (x[i + 1] - x[i])};
  };
  const std::size_t last = x.size() - 1;
  std::vector<double> slopes(x.size());
  slopes[0] = end_slope(chord(0), chord(1));
  for (std::size_t i = 1; i < last; ++i) slopes[i] = inner_slope(chord(i - 1), chord(i));
  slopes[last] = end_slope(chord(last - 1), chord(last - 2));
  return slopes;
}

}  // namespace

void check_axis(const std::string& key, const std::string& name, const std::vector<double>& axis) {
  if (axis.size() < 2) {
    throw InputError(key,
                     fmt::format("a table needs 2 rows or more, and this has {}", axis.size()));
  }
  const char* unit = name == "psi_n" ? "" : " m";
  for (std::size_t i = 1; i < axis.size(); ++i) {
    if (axis[i] == axis[i - 1]) {
      throw InputError(key, fmt::format("row {} repeats {} = {}{}; remove it, or for a step move "
                                        "it a little",
                                        i + 1, name, axis[i], unit));
    }
    if ((axis[i] > axis[i - 1]) != (axis[1] > axis[0])) {
      throw InputError(
          key, fmt::format("row {0} turns back, from {1} = {2}{4} to {3}{4}; sort the rows", i + 1,
                           name, axis[i - 1], axis[i], unit));
    }
  }
}

Table::Table(const std::string& key, std::vector<double> x, std::vector<double> values,
             Interpolation interpolation)
    : x_(std::move(x)), values_(std::move(values)) {
  check_rows(key, x_, values_);
  if (x_.front() > x_.back()) {
    std::ranges::reverse(x_);
    std::ranges::reverse(values_);
  }
  if (interpolation == Interpolation::monotone_cubic && x_.size() > 2) {
    slopes_ = monotone_slopes(x_, values_);
  }
}

/// The curve between two rows.
struct Table::Piece {
  double from;
  double to;
  double left;
  double right;
  double left_bend = 0;  ///< The slope at a row times the width, less the rise.
  double right_bend = 0;

  [[nodiscard]] double at(double x) const {
    if (x <= from) return left;
    if (x >= to) return right;
    const double s = (x - from) / (to - from);
    const double value =
        left + s * (right - left) + s * (1 - s) * ((1 - s) * left_bend - s * right_bend);
    // Rounding must not take a density below a row of zero.
    return std::clamp(value, std::min(left, right), std::max(left, right));
  }
};

double Table::at(double x) const { return piece_after(row_before(x)).at(x); }

std::vector<double> Table::sample(std::span<const double> x) const {
  std::vector<double> result(x.size());
  std::size_t row = 0;
  for (std::size_t i = 0; i < x.size();) {
    // Neighbouring positions mostly share a row or go on in the next, so the search is rare.
    const auto holds = [&](std::size_t one) {
      return one + 1 < x_.size() && x[i] >= x_[one] && x[i] < x_[one + 1];
    };
    row = holds(row + 1) ? row + 1 : row > 0 && holds(row - 1) ? row - 1 : row_before(x[i]);
    const Piece piece = piece_after(row);
    const double low = row == 0 ? -HUGE_VAL : piece.from;
    const double high = row + 2 == x_.size() ? HUGE_VAL : piece.to;
    result[i] = piece.at(x[i]);
    for (++i; i < x.size() && x[i] >= low && x[i] < high; ++i) result[i] = piece.at(x[i]);
  }
  return result;
}

std::size_t Table::row_before(double x) const {
  return std::upper_bound(x_.begin() + 1, x_.end() - 1, x) - x_.begin() - 1;
}

Table::Piece Table::piece_after(std::size_t row) const {
  Piece piece{x_[row], x_[row + 1], values_[row], values_[row + 1]};
  if (slopes_.empty()) return piece;
  const double width = piece.to - piece.from;
  const double rise = piece.right - piece.left;
  piece.left_bend = slopes_[row] * width - rise;
  piece.right_bend = slopes_[row + 1] * width - rise;
  return piece;
}

}  // namespace yeecho
