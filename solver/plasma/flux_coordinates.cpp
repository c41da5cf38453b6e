#include "solver/plasma/flux_coordinates.hpp"

#include <algorithm>
#include <cmath>

#include "solver/core/errors.hpp"
#include "solver/plasma/plasma.hpp"

namespace yeecho {
namespace {

constexpr const char* flux_key = "plasma.psi_n";
/// The surfaces are followed on a lattice with this many points along x.
constexpr std::size_t lattice_points = 257;
/// Where a surface turns over, at the top of the plasma, it is given this dx/dy.
constexpr double steepest_contour = 10;

/// dx/dy of the contours, along one line of the lattice.
Table contour_slopes(const Profile& psi_n, const std::vector<double>& x, double y) {
  const double step = (x[1] - x[0]) / 2;
  const auto shifted = [&](double along_x, double along_y) {
    std::vector<double> moved = x;
    for (double& place : moved) place = std::clamp(place + along_x, x.front(), x.back());
    const std::vector<double> heights(x.size(), y + along_y);
    std::vector<double> values = sample(psi_n, moved, heights);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!std::isfinite(values[i]))
        throw InputError(flux_key, "is not finite at " + place_in_words(moved, heights, i) +
                                       "; guard it with max(...) or cond ? a : b");
    }
    return values;
  };
  const std::vector<double> right = shifted(step, 0), left = shifted(-step, 0);
  const std::vector<double> above = shifted(0, step), below = shifted(0, -step);
  std::vector<double> slopes(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double across = (right[i] - left[i]) * (i == 0 || i + 1 == x.size() ? 2 : 1);
    if (across != 0)
      slopes[i] = std::clamp((below[i] - above[i]) / across, -steepest_contour, steepest_contour);
  }
  return {flux_key, x, std::move(slopes)};
}

}  // namespace

FluxCoordinates flux_coordinates(const Profile& psi_n, double depth, std::span<const double> x,
                                 std::span<const double> y) {
  const std::vector<double> lattice_x = evenly_spaced(0, depth, lattice_points);
  const double spacing = lattice_x[1];
  const auto [lowest, highest] = std::ranges::minmax(y);
  // Two more lines, since the slopes at the end of a table are of another kind.
  const int half = static_cast<int>(std::ceil(std::max(-lowest, highest) / spacing)) + 2;
  std::vector<double> lattice_y;
  for (int line = -half; line <= half; ++line) lattice_y.push_back(line * spacing);

  // Both coordinates are kept less x and y, as [x][y]. Each line takes them from the one before.
  std::vector radial(lattice_points, std::vector<double>(lattice_y.size()));
  std::vector poloidal = radial;
  const auto line_of = [&](const std::vector<std::vector<double>>& values, int line) {
    std::vector<double> along(lattice_points);
    for (std::size_t i = 0; i < lattice_points; ++i) along[i] = values[i][half + line];
    return Table(flux_key, lattice_x, std::move(along));
  };
  for (const int side : {-1, 1}) {
    for (int line = side; std::abs(line) <= half; line += side) {
      const double step = side * spacing;
      const Table slopes = contour_slopes(psi_n, lattice_x, line * spacing - step / 2);
      const Table radial_before = line_of(radial, line - side);
      const Table poloidal_before = line_of(poloidal, line - side);
      for (std::size_t i = 0; i < lattice_points; ++i) {
        const double slope = slopes.at(lattice_x[i] - slopes.values()[i] * step / 2);
        const double before = lattice_x[i] - slope * step;
        radial[i][half + line] = radial_before.at(before) - slope * step;
        poloidal[i][half + line] = poloidal_before.at(before) + step * (std::hypot(1.0, slope) - 1);
      }
    }
  }

  FluxCoordinates found{Map(flux_key, lattice_x, lattice_y, radial).sample(x, y),
                        Map(flux_key, lattice_x, lattice_y, poloidal).sample(x, y)};
  for (std::size_t i = 0; i < x.size(); ++i) {
    found.radial[i] += x[i];
    found.poloidal[i] += y[i];
  }
  return found;
}

}  // namespace yeecho
