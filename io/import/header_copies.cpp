#include "io/import/equilibrium_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace yeecho::importing {
namespace {

/// Two values of psi agree within this fraction of its range, which is about 0.1 mm.
constexpr double same_flux = 3e-4;
constexpr double same_place = 1e-4;

/// Some writers fill the copies with 0 or -1, and some with NaN.
bool is_filler(double copy) { return copy == 0 || copy == -1 || std::isnan(copy); }

std::optional<double> psi_on_boundary(const EquilibriumData& filled) {
  std::vector<double> values = filled.psi_at(filled.usable_boundary());
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

void settle_copies(EquilibriumData& data, const HeaderCopies& copies, const std::string& name) {
  const double allowed = same_flux * std::abs(data.psi_boundary - data.psi_axis);
  const auto agree = [&](double a, double b) { return std::abs(a - b) <= allowed; };
  const bool axis_agrees =
      is_filler(copies.axis.r) ||
      !(std::hypot(copies.axis.r - data.axis_r,
                   is_filler(copies.axis.z) ? 0 : copies.axis.z - data.axis_z) > same_place);
  if (axis_agrees && agree(data.psi_axis, copies.psi_axis) &&
      agree(data.psi_boundary, copies.psi_boundary))
    return;

  EquilibriumData filled = data;
  mark_fixed_boundary(filled);
  continue_psi(filled);
  const auto warn = [&](const std::string& what, const std::string& taken, const std::string& other,
                        const char* reason) {
    data.warnings.push_back(
        {"contradiction", name,
         fmt::format("the header gives {} both as {} and as {}; the first is taken, {}", what,
                     taken, other, reason)});
  };

  Point axis{data.axis_r, data.axis_z};
  if (!axis_agrees) {
    Point other{copies.axis.r, std::isnan(copies.axis.z) ? axis.z : copies.axis.z};
    const std::vector<double> found = filled.psi_at({axis, other});
    if (std::abs(found[1] - data.psi_axis) < std::abs(found[0] - data.psi_axis))
      std::swap(axis, other);
    const auto text = [](Point point) { return fmt::format("({:g}, {:g}) m", point.r, point.z); };
    warn("the magnetic axis", text(axis), text(other), "since it fits psi on the grid better");
    data.axis_r = axis.r;
    data.axis_z = axis.z;
  }

  const double on_axis = filled.psi_at({axis}).front();
  // FIESTA swaps the two on the third line.
  if (agree(data.psi_axis, copies.psi_boundary) && agree(data.psi_boundary, copies.psi_axis)) {
    if (std::abs(data.psi_boundary - on_axis) < std::abs(data.psi_axis - on_axis))
      std::swap(data.psi_axis, data.psi_boundary);
    return;
  }
  const auto settle = [&](const char* what, double& value, double copy,
                          std::optional<double> found) {
    if (agree(value, copy)) return;
    const bool copy_fits = found && std::abs(copy - *found) < std::abs(value - *found);
    if (is_filler(copy) && !(copy_fits && std::abs(copy - *found) < 30 * allowed)) return;
    if (copy_fits) std::swap(value, copy);
    warn(what, fmt::format("{:g}", value), fmt::format("{:g}", copy),
         found ? "since it fits psi on the grid better"
               : "but the file has no boundary points to test it on");
  };
  settle("psi on the axis", data.psi_axis, copies.psi_axis, on_axis);
  settle("psi on the boundary", data.psi_boundary, copies.psi_boundary, psi_on_boundary(filled));
}

}  // namespace yeecho::importing
