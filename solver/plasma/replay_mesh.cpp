#include "solver/plasma/replay_mesh.hpp"

#include <algorithm>
#include <cmath>

#include "solver/core/spacing.hpp"

namespace yeecho {
namespace {

constexpr std::size_t buckets_a_side = 384;
/// A closed axis repeats this many of its nodes before its start, and one more after its end.
constexpr std::size_t repeated_nodes = 2;

std::vector<double> continued(const std::vector<double>& axis, std::optional<double> period) {
  if (!period) return axis;
  const std::size_t count = axis.size();
  std::vector<double> all;
  for (std::size_t k = count - repeated_nodes; k <= 2 * count + repeated_nodes; ++k) {
    const std::size_t turns = k / count;
    all.push_back(axis[k % count] + (static_cast<double>(turns) - 1) * *period);
  }
  return all;
}

std::vector<double> counting(std::size_t count) {
  return evenly_spaced(0, static_cast<double>(count - 1), count);
}

std::size_t bucket_along(const std::array<double, 2>& range, double position) {
  const double fraction = (position - range[0]) / (range[1] - range[0]);
  return static_cast<std::size_t>(std::clamp(fraction * buckets_a_side, 0.0, buckets_a_side - 1.0));
}

double beyond(const std::array<double, 2>& range, double position) {
  return std::max({range[0] - position, position - range[1], 0.0});
}

}  // namespace

ReplayMesh::ReplayMesh(std::vector<double> x, const std::vector<double>& y,
                       std::optional<double> period)
    : x_range{x.front(), x.back()},
      y_range(period ? Pair{-HUGE_VAL, HUGE_VAL} : Pair{y.front(), y.back()}),
      columns_(y.size()),
      period_(period),
      row_axis_(std::move(x)),
      column_axis_(continued(y, period)) {}

ReplayMesh::ReplayMesh(std::vector<double> x, std::vector<double> y, std::size_t columns,
                       bool is_closed)
    : x_range{std::ranges::min(x), std::ranges::max(x)},
      y_range{std::ranges::min(y), std::ranges::max(y)},
      columns_(columns),
      period_(is_closed ? std::optional(static_cast<double>(columns)) : std::nullopt),
      row_axis_(counting(x.size() / columns)),
      column_axis_(continued(counting(columns), period_)),
      x_(std::move(x)),
      y_(std::move(y)) {
  fill_buckets();
}

/// Each bucket that lies near a cell gets the first corner of the nearest such cell.
void ReplayMesh::fill_buckets() {
  buckets_.resize(buckets_a_side * buckets_a_side);
  std::vector<double> distances(buckets_.size(), HUGE_VAL);
  const auto middle = [](const Pair& range, std::size_t bucket) {
    return std::lerp(range[0], range[1], (static_cast<double>(bucket) + 0.5) / buckets_a_side);
  };
  for (std::size_t node = 0; node + columns_ < x_.size(); ++node) {
    const std::size_t next = node - node % columns_ + (node + 1) % columns_;
    if (next < node && !period_) continue;
    const bool is_at_edge = node < columns_ || node + 2 * columns_ >= x_.size() ||
                            (!period_ && (node % columns_ == 0 || (next + 1) % columns_ == 0));
    const auto span = [&](const std::vector<double>& all, const Pair& range) {
      const auto [least, most] =
          std::minmax({all[node], all[next], all[node + columns_], all[next + columns_]});
      const double margin = (most - least) / 4 + (is_at_edge ? fade_length : 0);
      return std::pair(bucket_along(range, least - margin), bucket_along(range, most + margin));
    };
    const auto [left, right] = span(x_, x_range);
    const auto [low, high] = span(y_, y_range);
    for (std::size_t i = left; i <= right; ++i) {
      for (std::size_t j = low; j <= high; ++j) {
        const double distance =
            std::pow(middle(x_range, i) - x_[node], 2) + std::pow(middle(y_range, j) - y_[node], 2);
        if (distance >= distances[i * buckets_a_side + j]) continue;
        distances[i * buckets_a_side + j] = distance;
        buckets_[i * buckets_a_side + j] = node;
      }
    }
  }
}

SmoothAxis::Stencil ReplayMesh::column_stencil(double position) const {
  if (!period_) return column_axis_.at(position);
  const double start = column_axis_.positions()[repeated_nodes];
  SmoothAxis::Stencil stencil =
      column_axis_.at(position - std::floor((position - start) / *period_) * *period_);
  stencil.first = (stencil.first + columns_ - repeated_nodes) % columns_;
  return stencil;
}

ReplayMesh::Pair ReplayMesh::position_at(double row, double column) const {
  const SmoothAxis::Stencil rows = row_axis_.at(row);
  const SmoothAxis::Stencil columns = column_stencil(column);
  Pair position{};
  for (std::size_t j = 0; j < columns.count; ++j) {
    std::size_t node = rows.first * columns_ + (columns.first + j) % columns_;
    for (std::size_t i = 0; i < rows.count; ++i, node += columns_) {
      position[0] += rows.weights[i] * columns.weights[j] * x_[node];
      position[1] += rows.weights[i] * columns.weights[j] * y_[node];
    }
  }
  return position;
}

// Newton's method. For a point outside, it ends on the edge.
std::optional<ReplayMesh::Place> ReplayMesh::locate_curved(double x, double y) const {
  constexpr int most_steps = 40;
  constexpr double longest_step = 4;  // In cells, as are the next two.
  constexpr double last_step = 1e-3;  // It leaves about its square.
  constexpr double difference = 1e-4;
  const auto node = buckets_[bucket_along(x_range, x) * buckets_a_side + bucket_along(y_range, y)];
  if (!node) return std::nullopt;
  const double last_row = row_axis_.positions().back();
  const double last_column = column_axis_.positions().back();
  const std::size_t first_row = *node / columns_;
  double row = static_cast<double>(first_row) + 0.5;
  double column = static_cast<double>(*node % columns_) + 0.5;
  double outside = HUGE_VAL;
  for (int steps = 0; steps < most_steps; ++steps) {
    const Pair here = position_at(row, column);
    const auto slope = [&](double by_row, double by_column) {
      const Pair there = position_at(row + by_row, column + by_column);
      return Pair{(there[0] - here[0]) / (by_row + by_column),
                  (there[1] - here[1]) / (by_row + by_column)};
    };
    const Pair a = slope(row < 1 ? difference : -difference, 0);
    const Pair b = slope(0, column < 1 ? difference : -difference);
    const Pair miss{x - here[0], y - here[1]};
    const double area = a[0] * b[1] - a[1] * b[0];
    if (area == 0)
      return Place{row_axis_.at(row), column_stencil(column), std::hypot(miss[0], miss[1])};
    const auto limited = [&](double step) { return std::clamp(step, -longest_step, longest_step); };
    const double down =
        std::clamp(row + limited((miss[0] * b[1] - miss[1] * b[0]) / area), 0.0, last_row) - row;
    double along = limited((a[0] * miss[1] - a[1] * miss[0]) / area);
    if (!period_) along = std::clamp(column + along, 0.0, last_column) - column;
    row += down;
    column += along;
    outside =
        std::hypot(miss[0] - a[0] * down - b[0] * along, miss[1] - a[1] * down - b[1] * along);
    if (std::abs(down) + std::abs(along) < last_step) break;
  }
  return Place{row_axis_.at(row), column_stencil(column), outside};
}

std::optional<ReplayMesh::Place> ReplayMesh::locate(double x, double y) const {
  const double outside = std::hypot(beyond(x_range, x), beyond(y_range, y));
  if (outside >= fade_length) return std::nullopt;
  if (x_.empty()) return Place{row_axis_.at(x), column_stencil(y), outside};
  const std::optional<Place> place = locate_curved(x, y);
  return place && place->outside < fade_length ? place : std::nullopt;
}

bool ReplayMesh::covers(double x, double y) const {
  const std::optional<Place> place = locate(x, y);
  return place && place->outside < fade_length / 100;
}

}  // namespace yeecho
