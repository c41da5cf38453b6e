#include "solver/fdtd2d/scheme/upper_hybrid.hpp"

namespace yeecho::fdtd2d {
namespace {

/// A layer that is this many cells wide by its collisions needs no correction.
constexpr double resolved_width = 2;

Complex sum_term(double x, double y, double z) {
  const Complex u(1, z);
  return 1.0 - x * u / (u * u - y * y);
}

/// Sets the density and the collisions that give S at this Y.
void realise(Complex s, double y, double& x, double& z) {
  if (s.real() >= 1) return;
  for (int round = 0; round < 8; ++round) {
    const double y_squared = y * y / (1 + z * z);
    z = std::max(s.imag(), 0.0) / (1 - s.real()) * (1 - y_squared) / (1 + y_squared);
  }
  x = ((1.0 - s) * (Complex(1, z) - y * y / Complex(1, z))).real();
}

}  // namespace

double absorb_at_upper_hybrid(const Grid& grid, double wavenumber, Medium& medium) {
  const std::size_t columns = grid.columns;
  // It has the sign of S, and no pole at the cyclotron frequency.
  const auto gap = [&](std::size_t at) { return 1 - medium.y[at] * medium.y[at] - medium.x[at]; };
  std::vector<std::size_t> near;
  for (std::size_t at = columns; at + columns < grid.size(); ++at) {
    const double own = gap(at);
    const double least = std::min(
        {own * gap(at - columns), own * gap(at + columns), own * gap(at - 1), own * gap(at + 1)});
    if (least <= 0 && medium.x[at] > 0 && std::abs(medium.y[at]) < 1 && medium.y[at] != 0)
      near.push_back(at);
  }
  if (near.empty()) return 0;
  medium.z.resize(grid.size());

  struct Change {
    std::size_t at;
    Complex s;
  };
  std::vector<Change> changes;
  double least_decay = HUGE_VAL;
  std::vector<bool> is_reached(columns);
  for (const std::size_t at : near) {
    const std::size_t column = at % columns;
    if (column == 0 || column + 1 == columns) continue;
    const double y = medium.y[at];
    const double slope = std::max(std::abs(gap(at + columns) - gap(at - columns)),
                                  std::abs(gap(at + 1) - gap(at - 1))) /
                         (2 * (1 - y * y));
    Complex u = sum_term(medium.x[at], y, medium.z[at]) / slope;
    if (std::abs(u) < 1e-6) u = 1e-6;  // The pole cancels.
    if (std::abs(u.real()) < 1 && u.imag() < resolved_width) {
      const Complex excess = pi / std::tan(pi * u) + Complex(0, pi);
      changes.push_back({at, slope / (1.0 / u - (1 - std::abs(u.real())) * excess)});
    }
    if (is_reached[column]) continue;
    is_reached[column] = true;
    double decay = 0;
    for (std::size_t before = column; before < at; before += columns) {
      const double x = medium.x[before];
      if (x > 0)
        decay += wavenumber * std::sqrt(std::clamp(x * (1 - x) / gap(before) - 1, 0.0, 4.0));
    }
    least_decay = std::min(least_decay, decay);
  }
  for (const auto& [at, s] : changes) realise(s, medium.y[at], medium.x[at], medium.z[at]);
  return std::exp(-least_decay);
}

}  // namespace yeecho::fdtd2d
