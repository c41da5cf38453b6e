#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "solver/plasma/fluctuation.hpp"

namespace yeecho {

/// Frames as a function of x and t: cubics whose slopes come from five neighbours, so that they are
/// smooth and accurate to fourth order on uneven axes too.
class ReplayField {
 public:
  /// t = 0 is the frames' `start_time`.
  explicit ReplayField(std::shared_ptr<const Frames> frames, double start_time = 0);

  /// The values at ascending `x`: 0 outside the frames' range, and held beyond their times.
  [[nodiscard]] std::vector<double> at(std::span<const double> x, double time) const;

 private:
  /// The slope at one point of an axis is the sum of weights[i] values[first + i].
  struct Stencil {
    std::size_t first = 0;
    std::size_t count = 0;
    std::array<double, 5> weights{};
  };

  static Stencil slope_stencil(const std::vector<double>& axis, std::size_t point);
  [[nodiscard]] std::vector<double> frame_at(double time) const;

  std::shared_ptr<const Frames> frames_;
  double start_time_;
  std::vector<Stencil> x_stencils_;
};

}  // namespace yeecho
