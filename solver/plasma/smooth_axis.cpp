#include "solver/plasma/smooth_axis.hpp"

#include <algorithm>

namespace yeecho {

SmoothAxis::SmoothAxis(std::vector<double> positions) : positions_(std::move(positions)) {
  for (std::size_t point = 0; point < positions_.size(); ++point)
    slopes_.push_back(slope_at(point));
}

/// Differentiates Lagrange's polynomial through the nearest points.
SmoothAxis::Stencil SmoothAxis::slope_at(std::size_t point) const {
  const std::vector<double>& axis = positions_;
  Stencil stencil;
  stencil.count = std::min(most_weights - 1, axis.size());
  stencil.first = std::min(point - std::min<std::size_t>(point, 2), axis.size() - stencil.count);
  const std::size_t end = stencil.first + stencil.count;
  for (std::size_t j = stencil.first; j < end; ++j) {
    if (j == point) continue;
    double weight = 1 / (axis[j] - axis[point]);
    for (std::size_t k = stencil.first; k < end; ++k) {
      if (k != j && k != point) weight *= (axis[point] - axis[k]) / (axis[j] - axis[k]);
    }
    stencil.weights[j - stencil.first] = weight;
    stencil.weights[point - stencil.first] -= weight;
  }
  return stencil;
}

std::vector<double> SmoothAxis::slopes_of(const std::vector<double>& values) const {
  std::vector<double> slopes(values.size());
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    for (std::size_t j = 0; j < slopes_[i].count; ++j)
      slopes[i] += slopes_[i].weights[j] * values[slopes_[i].first + j];
  }
  return slopes;
}

SmoothAxis::Stencil SmoothAxis::at(double position, double origin) const {
  if (positions_.size() == 1) return {0, 1, {1}};
  const std::size_t before =
      std::upper_bound(positions_.begin() + 1, positions_.end() - 1, position,
                       [origin](double asked, double node) { return asked < node - origin; }) -
      positions_.begin() - 1;
  const Hermite cubic(position - (positions_[before] - origin),
                      positions_[before + 1] - positions_[before]);
  const Stencil& left = slopes_[before];
  const Stencil& right = slopes_[before + 1];
  Stencil stencil{left.first, right.first + right.count - left.first};
  stencil.weights[before - stencil.first] = cubic.left;
  stencil.weights[before + 1 - stencil.first] = cubic.right;
  for (std::size_t i = 0; i < left.count; ++i) {
    stencil.weights[i] += cubic.left_slope * left.weights[i];
    stencil.weights[right.first - stencil.first + i] += cubic.right_slope * right.weights[i];
  }
  return stencil;
}

}  // namespace yeecho
