#pragma once

#include <memory>
#include <span>
#include <vector>

#include "solver/plasma/fluctuation.hpp"

namespace yeecho {

/// Frames as a smooth function of the place and t. They are held beyond their times.
class ReplayField {
 public:
  /// t = 0 is the frames' `start_time`.
  explicit ReplayField(std::shared_ptr<const Frames> frames, double start_time = 0);

  [[nodiscard]] bool is_plane() const { return frames_->plane != nullptr; }

  /// The values of a line at ascending `x`, which are 0 outside its range.
  [[nodiscard]] std::vector<double> at(std::span<const double> x, double time) const;

  /// Finds points on the mesh of a plane. An empty `y` is 0. Copies of the field share them.
  void move_to(std::span<const double> x, std::span<const double> y);
  /// The values at those points. Throws RunError if a frame cannot be read.
  [[nodiscard]] std::vector<double> at(double time) const;

 private:
  struct Points;

  std::shared_ptr<const Frames> frames_;
  double start_time_;
  std::shared_ptr<const SmoothAxis> times_;
  std::shared_ptr<const SmoothAxis> line_;
  std::shared_ptr<const Points> points_;
};

}  // namespace yeecho
