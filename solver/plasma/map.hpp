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

  /// It is quickest on a lattice, whose points are in the order [x][y].
  [[nodiscard]] std::vector<double> sample(std::span<const double> x,
                                           std::span<const double> y) const;

  /// The values along x at one y.
  [[nodiscard]] Table line(double y) const;

  /// The rows, with x ascending.
  [[nodiscard]] const std::vector<double>& x() const { return x_; }
  [[nodiscard]] const std::vector<Table>& rows() const { return *rows_; }

 private:
  /// A point depends on this many rows.
  static constexpr std::size_t near_rows = 4;

  /// It needs that many rows.
  [[nodiscard]] double at(double x, double y) const;

  std::string key_;
  std::vector<double> x_;
  std::shared_ptr<const std::vector<Table>> rows_;
  Interpolation interpolation_;
};

}  // namespace yeecho
