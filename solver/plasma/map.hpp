#pragma once

#include <memory>

#include "solver/plasma/table.hpp"

namespace yeecho {

/// Values against x and y. Along each axis they are interpolated and held as a Table's are.
class Map {
 public:
  /// There is one row of values for each x. Throws InputError, naming `key`, as a Table does.
  Map(const std::string& key, const std::vector<double>& x, const std::vector<double>& y,
      const std::vector<std::vector<double>>& rows,
      Interpolation interpolation = Interpolation::monotone_cubic);

  /// It is quick if many points have the same y.
  [[nodiscard]] std::vector<double> sample(std::span<const double> x,
                                           std::span<const double> y) const;

  /// The values along x at one y.
  [[nodiscard]] Table line(double y) const;

 private:
  std::string key_;
  std::vector<double> x_;
  std::shared_ptr<const std::vector<Table>> rows_;
  Interpolation interpolation_;
};

}  // namespace yeecho
