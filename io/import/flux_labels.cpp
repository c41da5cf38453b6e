#include "io/import/shot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/core/spacing.hpp"

namespace yeecho::importing {
namespace {

/// The toroidal flux at each surface, in any unit: the integral of |q| over psi_n.
std::vector<double> integral_of_q(const EquilibriumData& data, const std::string& name) {
  std::vector<double> q = data.q;
  for (double& value : q) value = std::abs(value);
  const auto bad =
      std::ranges::find_if(q, [](double value) { return !(value > 0 && value < 1e6); });
  if (q.size() != data.surfaces.size() || bad != q.end()) {
    throw InputError(
        name,
        fmt::format("profiles against toroidal flux need the safety factor q, which is {}; fill it "
                    "in, or give the profiles against psi_n",
                    bad == q.end() ? "missing"
                                   : fmt::format("{:g} at psi_n = {:.3g}", *bad,
                                                 data.surfaces.at(std::min<std::size_t>(
                                                     bad - q.begin(), data.surfaces.size() - 1)))));
  }
  const std::vector<double>& psi_n = data.surfaces;
  const Table cubic(name, psi_n, q);
  std::vector<double> flux{q.front() * psi_n.front()};
  for (std::size_t k = 1; k < q.size(); ++k) {  // Simpson's rule is exact for a cubic.
    const double middle = cubic.at(std::midpoint(psi_n[k - 1], psi_n[k]));
    flux.push_back(flux.back() + (q[k - 1] + 4 * middle + q[k]) / 6 * (psi_n[k] - psi_n[k - 1]));
  }
  const double whole = flux.back() + q.back() * (1 - psi_n.back());
  for (double& value : flux) value /= whole;
  return flux;
}

/// psi_n against rho², as the file states it.
Table stated_map(const Equilibrium& equilibrium) {
  const EquilibriumData& data = equilibrium.data();
  std::vector<double> squares = data.rho_tor;
  for (double& value : squares) value *= std::abs(value);
  if (squares.empty()) squares = integral_of_q(data, equilibrium.name());
  constexpr double apart = 1e-9;
  Curve map{{0}, {0}};
  for (std::size_t k = 0; k < squares.size(); ++k) {
    const double psi_n = data.surfaces[k];
    if (squares[k] > map.position.back() + apart && squares[k] < 1 - apart && psi_n > 0 &&
        psi_n < 1) {
      map.position.push_back(squares[k]);
      map.values.push_back(psi_n);
    }
  }
  map.position.push_back(1);
  map.values.push_back(1);
  return {equilibrium.name(), std::move(map.position), std::move(map.values)};
}

/// The same, unless psi and F give another one. A q that is a placeholder, or that diverges on the
/// last surface, would otherwise move the pedestal by centimetres.
Table flux_map(const Equilibrium& equilibrium, Warnings& warnings) {
  // In psi_n. The files of real shots agree to 0.011 or better.
  constexpr double allowed = 0.015;
  constexpr std::size_t surfaces = 25;
  Table stated = stated_map(equilibrium);
  std::vector<double> psi_n = evenly_spaced(0, 1, surfaces);
  for (double& level : psi_n) level = level * (2 - level);  // q is steepest at the edge.
  std::vector<double> squares = equilibrium.toroidal_flux(psi_n);
  const double whole = squares.back();
  for (double& value : squares) value /= whole;
  squares.front() = 0;
  if (!rises(squares)) return stated;
  double worst = 0;
  for (std::size_t k = 0; k < surfaces; ++k)
    worst = std::max(worst, std::abs(stated.at(squares[k]) - psi_n[k]));
  if (worst <= allowed) return stated;
  warnings.push_back(
      {"contradiction", "",
       fmt::format("the {} of {} puts these profiles up to {:.2g} in psi_n from where its psi and "
                   "F do; those two are used, so check the equilibrium",
                   equilibrium.data().rho_tor.empty() ? "q" : "rho_tor_norm", equilibrium.name(),
                   worst)});
  return {equilibrium.name(), std::move(squares), std::move(psi_n)};
}

/// Toroidal flux has no meaning outside the separatrix, so the curve ends there.
Curve mapped(const Curve& curve, const Table& map, const char* flag) {
  if (curve.values.empty()) return {};
  const Table rows(flag, curve.position, curve.values);
  Curve result;
  for (const double rho : rows.x()) {
    const double inside = std::min(rho, 1.0);
    const double psi_n = map.at(inside * inside);
    if (rho < 0 || (!result.position.empty() && psi_n < result.position.back() + 1e-9)) continue;
    result.position.push_back(psi_n);
    result.values.push_back(rows.at(inside));
  }
  if (result.values.size() < 2 || rows.x().back() > 10) {
    throw InputError(flag, fmt::format("rho_tor_norm runs from {:g} to {:g}, but needs two rows or "
                                       "more from 0 to 1; check that column",
                                       rows.x().front(), rows.x().back()));
  }
  return result;
}

}  // namespace

Profiles against_poloidal_flux(Profiles profiles, const Equilibrium& equilibrium) {
  if (profiles.coordinate != Coordinate::rho_tor) return profiles;
  if (const double last = std::ranges::max(profiles.density.position); last > 1.001) {
    profiles.warnings.push_back(
        {"short_profile", "",
         fmt::format("rho_tor_norm runs to {:.4g}, but toroidal flux ends at the separatrix, so "
                     "the rows beyond 1 are left out; to use them, give the profiles against psi_n",
                     last)});
  }
  const Table map = flux_map(equilibrium, profiles.warnings);
  for (Curve* curve :
       {&profiles.density, &profiles.temperature, &profiles.toroidal_field, &profiles.own_radius})
    *curve = mapped(*curve, map, profiles.flag);
  profiles.coordinate = Coordinate::psi_n;
  return profiles;
}

Warnings check_own_radius(const Profiles& profiles, const Equilibrium& equilibrium) {
  // Further in, the place of a surface hardly matters, and codes define it differently.
  constexpr double edge = 0.9;
  constexpr std::size_t most_rows = 50;
  const Curve& own = profiles.own_radius;
  std::vector<double> levels;
  std::vector<double> radii;
  for (std::size_t k = 0; k < own.position.size(); k += own.position.size() / (4 * most_rows) + 1) {
    const double psi_n =
        std::pow(own.position[k], profiles.coordinate == Coordinate::sqrt_psi_n ? 2 : 1);
    if (psi_n < edge || psi_n > 1 || own.values[k] < equilibrium.axis_r()) continue;
    levels.push_back(psi_n);
    radii.push_back(own.values[k]);
  }
  if (levels.empty()) return {};
  const std::vector<double> found = equilibrium.outermost_r(levels);
  std::size_t worst = 0;
  for (std::size_t k = 0; k < found.size(); ++k) {
    if (std::abs(radii[k] - found[k]) > std::abs(radii[worst] - found[worst])) worst = k;
  }
  // The files of two real shots agree to 0.6 and 1.9 mm.
  const double allowed = std::max(3e-3, 0.005 * (found[worst] - equilibrium.axis_r()));
  if (std::abs(radii[worst] - found[worst]) <= allowed) return {};
  return {{"contradiction", "",
           fmt::format(
               "this file puts psi_n = {:.3f} at R = {:.4f} m, and the equilibrium at {:.4f} m; "
               "the equilibrium's place is used, so check that both are of the same shot and time",
               levels[worst], radii[worst], found[worst])}};
}

}  // namespace yeecho::importing
