#include "io/import/equilibrium_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/core/errors.hpp"

namespace yeecho::importing {

std::vector<double> EquilibriumData::psi_at(const std::vector<Point>& points) const {
  std::vector<Spline> rows;
  rows.reserve(z.count);
  for (auto row = psi.begin(); row != psi.end(); row += static_cast<std::ptrdiff_t>(r.count))
    rows.emplace_back(r, std::vector(row, row + static_cast<std::ptrdiff_t>(r.count)));
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), [&](const Point& point) {
    std::vector<double> column(z.count);
    for (std::size_t j = 0; j < z.count; ++j) column[j] = rows[j].at(point.r).value;
    return Spline(z, std::move(column)).at(point.z).value;
  });
  return values;
}

Outline EquilibriumData::usable_boundary() const {
  constexpr std::size_t fewest = 5;
  constexpr std::size_t most = 500;
  Outline given = boundary;
  // Writers pad the list with zeros.
  std::erase_if(given, [](const Point& point) { return point.r == 0 && point.z == 0; });
  const std::size_t stride = given.size() / most + 1;
  Outline usable;
  for (std::size_t k = 0; k < given.size(); k += stride) {
    if (r.covers(given[k].r) && z.covers(given[k].z)) usable.push_back(given[k]);
  }
  if (usable.size() < fewest || 4 * usable.size() * stride < 3 * given.size()) return {};
  return usable;
}

void check_ranges(const EquilibriumData& data, const std::string& name) {
  if (!(data.r.step > 1e-6 && data.z.step > 1e-6 && data.r.first >= 0 && data.r.last() < 100 &&
        data.z.first > -100 && data.z.last() < 100)) {
    throw InputError(name, fmt::format("the grid, R = {:g} to {:g} and Z = {:g} to {:g}, is not a "
                                       "machine's in metres",
                                       data.r.first, data.r.last(), data.z.first, data.z.last()));
  }
  if (data.axis_r <= 0 || !data.r.covers(data.axis_r) || !data.z.covers(data.axis_z)) {
    throw InputError(name,
                     fmt::format("the magnetic axis, R = {:g} and Z = {:g} m, is off the grid",
                                 data.axis_r, data.axis_z));
  }
  const auto huge = [](double value) { return std::abs(value) > 1e9; };
  if (huge(data.psi_axis) || huge(data.psi_boundary) || std::ranges::any_of(data.psi, huge) ||
      std::ranges::any_of(data.f, huge)) {
    throw InputError(name, "psi or F passes 1e9, which no machine's does; is the file damaged?");
  }
  if (std::abs(data.psi_boundary - data.psi_axis) < 1e-12) {
    throw InputError(name, fmt::format("psi is {:g} both on the axis and on the boundary, so there "
                                       "is no plasma; take another time slice",
                                       data.psi_axis));
  }
  if (data.current == 0) {
    throw InputError(
        name,
        "the plasma current is 0, so the poloidal field has no direction; give it in the file");
  }
}

bool mark_fixed_boundary(EquilibriumData& data) {
  std::vector<double>& psi = data.psi;
  const double outside = psi.front();
  if (psi.back() != outside || psi[data.r.count - 1] != outside ||
      std::ranges::count(psi, outside) < std::ssize(psi) / 20)
    return false;
  std::ranges::replace(psi, outside, double{NAN});
  return true;
}

void continue_psi(EquilibriumData& data) {
  std::vector<double>& psi = data.psi;
  if (std::ranges::none_of(psi, [](double value) { return std::isnan(value); })) return;
  const auto size = std::ssize(psi);
  const auto width = static_cast<std::ptrdiff_t>(data.r.count);
  for (int layer = 0; layer < 10; ++layer) {
    const std::vector<double> known = psi;
    for (std::ptrdiff_t i = 0; i < size; ++i) {
      if (!std::isnan(known[i])) continue;
      double sum = 0;
      int count = 0;
      for (const std::ptrdiff_t step : {-width, std::ptrdiff_t{-1}, std::ptrdiff_t{1}, width}) {
        const std::ptrdiff_t far = i + 4 * step;
        if (far < 0 || far >= size || (std::abs(step) == 1 && far / width != i / width)) continue;
        const double value =
            4 * known[i + step] - 6 * known[i + 2 * step] + 4 * known[i + 3 * step] - known[far];
        if (std::isnan(value)) continue;
        sum += value;
        ++count;
      }
      if (count > 0) psi[i] = sum / count;
    }
  }
  const double well_outside = 2 * data.psi_boundary - data.psi_axis;
  std::ranges::replace_if(psi, [](double value) { return std::isnan(value); }, well_outside);
}

}  // namespace yeecho::importing
