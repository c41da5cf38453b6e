#pragma once
// Along x, a grid has: an absorber, the listening row, the launch line, the plasma, perhaps a
// second absorber, and a wall. Along y it has an absorber on each side.
//
// Its nodes hold the plasma, and Ez in O mode. In X mode they hold Bz and the current, while Ey
// lies half a cell lower in x, and Ex half a cell lower in y. The wall is at row `rows` of Ez or
// Ey.

#include <algorithm>

#include "solver/experiment/experiment.hpp"
#include "solver/fdtd2d/scheme/layout.hpp"

namespace yeecho::fdtd2d {

struct Grid {
  Mode mode = Mode::o;
  double cell = 0;  ///< Along x, in metres. Inside the scheme it is the unit of length, and c is 1.
  double aspect = 1;  ///< A cell is this many times as long along y.
  int rows = 0;
  int columns = 0;  ///< A multiple of `column_block`.
  double first_x = 0;
  double first_y = 0;
  int front = 0;  ///< The cells of each absorber. There may be none at the back.
  int back = 0;
  int side = 0;
  double grade =
      0;  ///< Thicker absorbers have a higher one, which makes them smoother and stronger.
  double highest_index = 1;  ///< Of the waves that the stencils serve.

  [[nodiscard]] double x(double row) const { return first_x + row * cell; }
  [[nodiscard]] double y(double column) const { return first_y + column * aspect * cell; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(rows) * columns; }

  /// The rows before this one hold only what comes back, and the others the launched wave too.
  [[nodiscard]] int launch_line() const { return front + reach; }
  [[nodiscard]] int listening_row() const { return front + 1; }
  [[nodiscard]] int first_plasma_row() const { return front + source_rows; }

  /// The rate at which the absorbers damp a wave. The two add up.
  [[nodiscard]] double absorption_x(double row) const {
    return absorption(front - row, front) + absorption(row - (rows - 1 - back), back);
  }
  [[nodiscard]] double absorption_y(double column) const {
    return absorption(std::max(side - column, column - (columns - 1 - side)), side) / aspect;
  }

  [[nodiscard]] Layout layout() const {
    return {rows, columns, front, listening_row(), mode == Mode::o ? int{o_media} : int{x_media}};
  }

 private:
  /// At grade 0, four wavelengths reflect 1e-4 at 25 degrees from the normal, and 1e-3 at 60
  /// degrees. Each grade, with 1.6 wavelengths more, gains a factor of ten near the normal.
  [[nodiscard]] double absorption(double depth, int cells) const {
    if (depth <= 0 || cells == 0) return 0;
    const double fraction = std::min(depth / (cells + 1), 1.0);
    return (3 + 1.7 * grade) / (cells + 1) * std::pow(fraction, 2 + 0.7 * grade) /
           std::pow(1 - 0.7 * fraction, 2);
  }
};

}  // namespace yeecho::fdtd2d
