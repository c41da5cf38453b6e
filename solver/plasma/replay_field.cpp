#include "solver/plasma/replay_field.hpp"

#include <algorithm>
#include <cmath>

#include "solver/core/constants.hpp"

namespace yeecho {
namespace {

constexpr std::size_t stencil_width = SmoothAxis::most_weights;

}  // namespace

std::pair<double, double> Frames::range(std::size_t index) const {
  if (plane) {
    const auto [least, most] = std::ranges::minmax(*plane->frame(index));
    return {least, most};
  }
  const auto [least, most] =
      std::ranges::minmax(std::span(values).subspan(index * x.size(), x.size()));
  return {least, most};
}

double Frames::peak(std::size_t index) const {
  const auto [least, most] = range(index);
  return std::max(-least, most);
}

/// Those that the mesh reaches, and the part of it that they need. A row of that part goes on past
/// the mesh's last column with its first ones.
struct ReplayField::Points {
  struct Point {
    std::size_t index;
    std::uint32_t row;
    std::uint32_t column;
    std::array<float, stencil_width> row_weights;
    std::array<float, stencil_width> column_weights;
  };

  std::size_t count = 0;
  std::vector<Point> reached = {};
  std::size_t first_row = SIZE_MAX;
  std::size_t end_row = 0;
  std::size_t first_column = SIZE_MAX;
  std::size_t end_column = 0;
};

ReplayField::ReplayField(std::shared_ptr<const Frames> frames, double start_time)
    : frames_(std::move(frames)),
      start_time_(start_time),
      times_(std::make_shared<const SmoothAxis>(frames_->time)),
      line_(std::make_shared<const SmoothAxis>(frames_->x)) {}

std::vector<double> ReplayField::at(std::span<const double> x, double time) const {
  const std::vector<double>& axis = frames_->x;
  std::vector<double> frame(axis.size());
  const SmoothAxis::Stencil moment = times_->at(time, start_time_);
  for (std::size_t k = 0; k < moment.count; ++k) {
    const double* values = &frames_->values[(moment.first + k) * frame.size()];
    for (std::size_t i = 0; i < frame.size(); ++i) frame[i] += moment.weights[k] * values[i];
  }
  // An axis saved in single precision must still reach the node that it was meant to end on.
  const double slack = 1e-7 * std::max(std::abs(axis.front()), std::abs(axis.back()));
  const std::vector<double> slopes = line_->slopes_of(frame);
  std::vector<double> values(x.size());
  std::size_t j = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (x[i] < axis.front() - slack || x[i] > axis.back() + slack) continue;
    while (j + 2 < axis.size() && x[i] >= axis[j + 1]) ++j;
    const Hermite weights(x[i] - axis[j], axis[j + 1] - axis[j]);
    values[i] = weights.left * frame[j] + weights.right * frame[j + 1] +
                weights.left_slope * slopes[j] + weights.right_slope * slopes[j + 1];
  }
  return values;
}

void ReplayField::move_to(std::span<const double> x, std::span<const double> y) {
  Points points{.count = x.size()};
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto place = frames_->plane->mesh.locate(x[i], y.empty() ? 0 : y[i]);
    if (!place) continue;
    const auto& [rows, columns, outside] = *place;
    const double inside = 1 - outside / ReplayMesh::fade_length;
    const double fade = outside == 0 ? 1 : inside - std::sin(2 * pi * inside) / (2 * pi);
    Points::Point& point =
        points.reached.emplace_back(Points::Point{i,
                                                  static_cast<std::uint32_t>(rows.first),
                                                  static_cast<std::uint32_t>(columns.first),
                                                  {},
                                                  {}});
    for (std::size_t k = 0; k < stencil_width; ++k) {
      point.row_weights[k] = static_cast<float>(fade * rows.weights[k]);
      point.column_weights[k] = static_cast<float>(columns.weights[k]);
    }
    points.first_row = std::min(points.first_row, rows.first);
    points.end_row = std::max(points.end_row, rows.first + stencil_width);
    points.first_column = std::min(points.first_column, columns.first);
    points.end_column = std::max(points.end_column, columns.first + stencil_width);
  }
  points_ = std::make_shared<const Points>(std::move(points));
}

std::vector<double> ReplayField::at(double time) const {
  const Points& points = *points_;
  std::vector<double> values(points.count);
  if (points.reached.empty()) return values;
  const std::size_t columns = frames_->plane->mesh.columns();
  const std::size_t width = points.end_column - points.first_column;
  // In single precision, the change over a short time would be only rounding.
  std::vector<double> part((points.end_row - points.first_row) * width);
  const SmoothAxis::Stencil moment = times_->at(time, start_time_);
  for (std::size_t k = 0; k < moment.count; ++k) {
    const double weight = moment.weights[k];
    if (weight == 0) continue;
    const auto frame = frames_->plane->frame(moment.first + k);
    for (std::size_t row = points.first_row; row < points.end_row && row * columns < frame->size();
         ++row) {
      for (std::size_t done = 0; done < width;) {
        const std::size_t column = (points.first_column + done) % columns;
        const std::size_t count = std::min(width - done, columns - column);
        const float* from = &(*frame)[row * columns + column];
        double* to = &part[(row - points.first_row) * width + done];
#pragma omp simd
        for (std::size_t j = 0; j < count; ++j) to[j] += weight * from[j];
        done += count;
      }
    }
  }
  for (const Points::Point& point : points.reached) {
    const double* near =
        &part[(point.row - points.first_row) * width + point.column - points.first_column];
    std::array<double, stencil_width> line{};
    for (std::size_t i = 0; i < stencil_width; ++i) {
      for (std::size_t j = 0; j < stencil_width; ++j)
        line[j] += point.row_weights[i] * near[i * width + j];
    }
    for (std::size_t j = 0; j < stencil_width; ++j)
      values[point.index] += point.column_weights[j] * line[j];
  }
  return values;
}

}  // namespace yeecho
