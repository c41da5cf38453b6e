#include "solver/plasma/replay_field.hpp"

#include <algorithm>
#include <cmath>

namespace yeecho {
namespace {

/// The weights of the values and slopes at both ends of an interval, in Hermite's cubic.
struct Hermite {
  double left, right, left_slope, right_slope;
};

/// `position` counts from `origin`. Their sum would lose the femtoseconds of a shot's seconds.
Hermite hermite(const std::vector<double>& axis, std::size_t interval, double position,
                double origin = 0) {
  const double width = axis[interval + 1] - axis[interval];
  const double s = std::clamp((position - (axis[interval] - origin)) / width, 0.0, 1.0);
  const double right = s * s * (3 - 2 * s);
  return {1 - right, right, width * s * (1 - s) * (1 - s), width * s * s * (s - 1)};
}

}  // namespace

ReplayField::ReplayField(std::shared_ptr<const Frames> frames, double start_time)
    : frames_(std::move(frames)), start_time_(start_time) {
  for (std::size_t i = 0; i < frames_->x.size(); ++i) {
    x_stencils_.push_back(slope_stencil(frames_->x, i));
  }
}

/// Differentiates Lagrange's polynomial through the nearest points.
ReplayField::Stencil ReplayField::slope_stencil(const std::vector<double>& axis,
                                                std::size_t point) {
  Stencil stencil;
  stencil.count = std::min(stencil.weights.size(), axis.size());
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

std::vector<double> ReplayField::frame_at(double time) const {
  const std::vector<double>& times = frames_->time;
  if (times.size() == 1) return frames_->values;
  std::vector<double> frame(frames_->x.size());
  const auto add = [&](std::size_t index, double weight) {
    const double* values = &frames_->values[index * frame.size()];
    for (std::size_t i = 0; i < frame.size(); ++i) frame[i] += weight * values[i];
  };
  const auto add_slope = [&](std::size_t index, double weight) {
    const Stencil stencil = slope_stencil(times, index);
    for (std::size_t i = 0; i < stencil.count; ++i) {
      add(stencil.first + i, weight * stencil.weights[i]);
    }
  };
  const std::size_t before = std::upper_bound(times.begin() + 1, times.end() - 1, time,
                                              [&](double now, double frame_time) {
                                                return now < frame_time - start_time_;
                                              }) -
                             times.begin() - 1;
  const Hermite weights = hermite(times, before, time, start_time_);
  add(before, weights.left);
  add(before + 1, weights.right);
  add_slope(before, weights.left_slope);
  add_slope(before + 1, weights.right_slope);
  return frame;
}

std::vector<double> ReplayField::at(std::span<const double> x, double time) const {
  std::vector<double> values(x.size());
  const std::vector<double>& axis = frames_->x;
  if (axis.size() < 2) return values;
  const std::vector<double> frame = frame_at(time);
  std::vector<double> slopes(axis.size());
  for (std::size_t i = 0; i < axis.size(); ++i) {
    const Stencil& stencil = x_stencils_[i];
    for (std::size_t j = 0; j < stencil.count; ++j) {
      slopes[i] += stencil.weights[j] * frame[stencil.first + j];
    }
  }
  // An axis saved in single precision must still reach the node that it was meant to end on.
  const double slack = 1e-7 * std::max(std::abs(axis.front()), std::abs(axis.back()));
  std::size_t j = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (x[i] < axis.front() - slack || x[i] > axis.back() + slack) continue;
    while (j + 2 < axis.size() && x[i] >= axis[j + 1]) ++j;
    const Hermite weights = hermite(axis, j, x[i]);
    values[i] = weights.left * frame[j] + weights.right * frame[j + 1] +
                weights.left_slope * slopes[j] + weights.right_slope * slopes[j + 1];
  }
  return values;
}

}  // namespace yeecho
