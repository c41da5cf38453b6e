// The stated version of the dictionary is ignored, as are the stored fields and b0: real files get
// them wrong. The profiles' own grid/psi is ignored too, since it may be of another equilibrium.
// The current orients the poloidal field, as for a G-EQDSK.

#include "io/import/imas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "io/limits.hpp"
#include "solver/core/spacing.hpp"

namespace yeecho::importing {
namespace {

bool is_empty(double value) { return std::isnan(value); }

const char* way_out(const std::string& ids) {
  return ids == "equilibrium" ? "give a G-EQDSK as --equilibrium"
                              : "give the profiles with --profiles";
}

}  // namespace

ImasSlice::ImasSlice(ImasEntry& entry, std::string name, const ImasPath& array,
                     std::optional<double> wanted)
    : entry_(entry), name_(std::move(name)) {
  const std::size_t count = entry.has(array.ids) ? entry.count(array) : 0;
  if (count == 0)
    throw InputError(name_, fmt::format("has no {}; {}", array.text(), way_out(array.ids)));
  std::vector<double> times = list({array.ids, "time"});
  if (list({array.ids, "ids_properties/homogeneous_time"}) == std::vector{0.0} ||
      times.size() != count)
    times = entry.read_each(array, "time");
  times.resize(count, NAN);
  if (count > 1 && std::ranges::any_of(times, is_empty)) {
    throw InputError(name_,
                     fmt::format("{} has {} slices, but not a time for each; fill in {}/time",
                                 array.text(), count, array.ids));
  }
  const auto [first, last] = std::ranges::minmax(times);
  const std::string span = count == 1
                               ? fmt::format("one slice, at {:g} s", first)
                               : fmt::format("{} slices, from {:g} to {:g} s", count, first, last);
  if (count > 1 && !wanted)
    throw InputError("--time",
                     fmt::format("is needed, since {} of {} has {}", array.ids, name_, span));
  const auto nearest = std::ranges::min_element(
      times, {}, [&](double time) { return std::abs(time - wanted.value_or(0)); });
  time_ = *nearest;
  times_ = times;
  slice_ = array[nearest - times.begin()];
  const std::vector<double> flags = list({array.ids, "code/output_flag"});
  // An empty integer is -999999999 or less.
  if (const double flag = flags.size() == count ? flags[slice_.indices[0]] : 0;
      flag < 0 && flag > -9e8) {
    warnings_.push_back({"failed_slice", place(),
                         fmt::format("{}/code/output_flag is {:g}, so the code that wrote this "
                                     "slice says not to use it; take another time",
                                     array.ids, flag)});
  }
  const double spacing = (last - first) / static_cast<double>(count);
  if (wanted && std::abs(time_ - *wanted) > spacing + 1e-6 * std::abs(time_)) {
    warnings_.push_back({"other_time", "--time",
                         fmt::format("is {:g} s, but {} has {}; the nearest is taken, at {:g} s",
                                     *wanted, array.ids, span, time_)});
  }
}

std::string ImasSlice::place() const {
  return is_empty(time_) ? name_ : fmt::format("{} at {:g} s", name_, time_);
}

InputError ImasSlice::error(const ImasPath& node, const std::string& problem) const {
  return {place(),
          fmt::format("{} {}; take another time, or {}", node.text(), problem, way_out(node.ids))};
}

std::vector<double> ImasSlice::list(const ImasPath& node) const {
  std::vector<double> values = entry_.read(node).values;
  while (!values.empty() && is_empty(values.back())) values.pop_back();
  return values;
}

std::vector<double> ImasSlice::required(const ImasPath& node,
                                        const std::optional<ImasPath>& along) const {
  const std::vector<double> values = list(node);
  if (values.empty()) throw error(node, "is missing or empty");
  if (const auto hole = std::ranges::find_if(values, is_empty); hole != values.end())
    throw error(node, fmt::format("is not a number at index {}", hole - values.begin()));
  if (const std::size_t length = along ? list(*along).size() : values.size();
      length != values.size())
    throw error(node,
                fmt::format("has {} values, but {} has {}", values.size(), along->text(), length));
  return values;
}

std::optional<double> ImasSlice::first_stated(std::initializer_list<const char*> names) const {
  for (const char* name : names) {
    if (const std::vector<double> value = list(slice_ / name); !value.empty()) return value.front();
  }
  return std::nullopt;
}

Axis ImasSlice::even_axis(const ImasPath& node) const {
  // The spacings of real files vary by 1e-4.
  constexpr double uneven = 5e-3;
  const std::vector<double> values = required(node);
  if (values.size() < 5)
    throw error(node, fmt::format("has {} values, and needs 5 or more", values.size()));
  const Axis axis{values.front(),
                  (values.back() - values.front()) / static_cast<double>(values.size() - 1),
                  values.size()};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!(std::abs(values[i] - axis.first - static_cast<double>(i) * axis.step) <
          uneven * axis.step))
      throw error(node, fmt::format("does not rise in even steps, as at index {}", i));
  }
  return axis;
}

Outline ImasSlice::outline(const ImasPath& node) const {
  const std::vector<double> r = list(node / "outline/r");
  const std::vector<double> z = list(node / "outline/z");
  Outline points;
  for (std::size_t k = 0; r.size() == z.size() && k < r.size(); ++k) {
    if (!is_empty(r[k] + z[k])) points.push_back({r[k], z[k]});
  }
  return points;
}

// A type that is left empty may be the right one, and CHEASE calls its total field that of the
// plasma alone. So the best map is taken, and the checks of psi test it.
ImasPath ImasSlice::total_map() const {
  constexpr double rectangular = 1;
  constexpr double total = 0;
  const ImasPath maps = slice_ / "profiles_2d";
  std::vector<double> grids = entry_.read_each(maps, "grid_type/index");
  std::vector<double> types = entry_.read_each(maps, "type/index");
  grids.resize(std::max({grids.size(), types.size(), std::size_t{1}}), NAN);
  types.resize(grids.size(), NAN);
  const auto misfit = [&](std::size_t k) {
    return std::tuple(grids[k] >= 0 && grids[k] != rectangular, types[k] > total, types[k] != total,
                      grids[k] != rectangular);
  };
  std::size_t best = 0;
  for (std::size_t k = 1; k < grids.size(); ++k) {
    if (misfit(k) < misfit(best)) best = k;
  }
  if (std::get<0>(misfit(best)))
    throw error(maps, "has no rectangular grid, whose grid_type/index is 1");
  return maps[best];
}

void ImasSlice::read_map(EquilibriumData& data) const {
  const ImasPath map = total_map();
  const std::vector<double> type = list(map / "type/index");
  if (!type.empty() && type.front() > 0 && data.boundary.empty())
    throw error(map / "type/index", fmt::format("is {:g}, and not 0 for the total field; no "
                                                "boundary/outline shows that this is a mistake",
                                                type.front()));
  const ImasArray psi = entry_.read(map / "psi");
  if (psi.shape.size() != 2 || std::ranges::all_of(psi.values, is_empty))
    throw error(map / "psi", "is missing or empty");
  data.r = even_axis(map / "grid/dim1");
  data.z = even_axis(map / "grid/dim2");
  bool fits = psi.shape[0] >= data.r.count && psi.shape[1] >= data.z.count &&
              psi.values.size() <= limits::equilibrium_nodes;
  if (fits) data.psi.resize(data.r.count * data.z.count);
  for (std::size_t k = 0; fits && k < psi.values.size(); ++k) {
    const std::size_t i = k / psi.shape[1];
    const std::size_t j = k % psi.shape[1];
    if (i < data.r.count && j < data.z.count) {
      data.psi[j * data.r.count + i] = psi.values[k];
    } else {
      fits = is_empty(psi.values[k]);
    }
  }
  if (!fits)
    throw error(map / "psi", fmt::format("does not have the shape of its grid, {} in R by {} in Z",
                                         data.r.count, data.z.count));
}

void ImasSlice::read_surfaces(EquilibriumData& data) const {
  const ImasPath profiles = slice_ / "profiles_1d";
  const std::vector<double> psi = required(profiles / "psi");
  data.f = required(profiles / "f", profiles / "psi");
  data.psi_axis =
      first_stated({"global_quantities/psi_magnetic_axis", "global_quantities/psi_axis"})
          .value_or(psi.front());
  // Dictionary 3 may trace its `boundary` just inside the separatrix, and says where.
  const double traced_at = first_stated({"boundary/psi_norm"}).value_or(1);
  const std::optional<double> traced = first_stated({"boundary/psi"});
  data.psi_boundary =
      first_stated({"global_quantities/psi_boundary", "boundary_separatrix/psi"})
          .value_or(traced && traced_at > 0 ? std::lerp(data.psi_axis, *traced, 1 / traced_at)
                                            : psi.back());
  check_ranges(data, place());
  for (const double value : psi)
    data.surfaces.push_back((value - data.psi_axis) / (data.psi_boundary - data.psi_axis));

  constexpr double off = 0.1;
  if (!rises(data.surfaces) || std::abs(data.surfaces.front()) > off ||
      std::abs(data.surfaces.back() - 1) > off) {
    throw error(
        profiles / "psi",
        fmt::format(
            "runs from {:g} to {:g}, and not steadily from psi_axis = {:g} to psi_boundary = {:g}",
            psi.front(), psi.back(), data.psi_axis, data.psi_boundary));
  }
  data.q = list(profiles / "q");
  data.rho_tor = list(profiles / "rho_tor_norm");
  if (data.rho_tor.size() != psi.size() || !rises(data.rho_tor)) data.rho_tor.clear();
}

EquilibriumData ImasSlice::equilibrium() const {
  EquilibriumData data;
  data.format = "IMAS";
  data.is_whole_flux = true;
  data.current = required(slice_ / "global_quantities/ip").front();
  data.axis_r = required(slice_ / "global_quantities/magnetic_axis/r").front();
  data.axis_z = required(slice_ / "global_quantities/magnetic_axis/z").front();
  data.boundary = outline(slice_ / "boundary");
  read_map(data);
  read_surfaces(data);
  const ImasPath units = ImasPath{"wall", "description_2d"}[0] / "limiter/unit";
  constexpr std::size_t most_units = 1000;
  const std::size_t count = std::min(entry_.count(units), most_units);
  for (std::size_t k = 0; k < count; ++k) data.wall.push_back(outline(units[k]));
  return data;
}

void ImasSlice::check_validity(const std::string& quantity, Warnings& warnings) const {
  const ImasPath flag = slice_ / (quantity + "_validity");
  const std::vector<double> validity = list(flag);
  if (validity == std::vector{-2.0}) throw error(flag, "is -2, which marks the values as invalid");
  if (validity != std::vector{-1.0}) return;
  warnings.push_back({"failed_slice", "",
                      flag.text() + " is -1, so its writer has found a problem; check the values"});
}

Profiles ImasSlice::profiles() const {
  Profiles profiles;
  profiles.format = "IMAS";
  profiles.flag = "--imas";
  const auto exceeds = [&](const ImasPath& node, double level) {
    return std::ranges::any_of(list(node), [&](double value) { return value > level; });
  };
  // Only the poloidal flux has a meaning outside the separatrix.
  const ImasPath toroidal = slice_ / "grid/rho_tor_norm";
  const ImasPath poloidal = slice_ / "grid/rho_pol_norm";
  const bool is_poloidal = exceeds(poloidal, exceeds(toroidal, 0) ? 1.001 : 0);
  profiles.coordinate = is_poloidal ? Coordinate::sqrt_psi_n : Coordinate::rho_tor;
  const ImasPath grid = is_poloidal ? poloidal : toroidal;
  const std::vector<double> rho = required(grid);
  const auto curve_of = [&](const ImasPath& node) {
    const std::vector<double> values = required(node, grid);
    Curve curve;
    for (std::size_t k = 0; k < rho.size(); ++k) {
      if (rho[k] < 0) continue;
      add_row(curve, rho[k], values[k], Sign::not_negative,
              [&] { return fmt::format("{}: {}({})", place(), node.text(), k); });
    }
    if (curve.values.size() < 2) throw error(node, "has fewer than two values");
    return curve;
  };
  for (const char* quantity : {"electrons/density", "electrons/temperature"})
    check_validity(quantity, profiles.warnings);
  const ImasPath total = slice_ / "electrons/density";
  const ImasPath thermal = slice_ / "electrons/density_thermal";
  const ImasPath fast = slice_ / "electrons/density_fast";
  const bool is_in_parts = !exceeds(total, 0) && exceeds(thermal, 0);
  profiles.density = curve_of(is_in_parts ? thermal : total);
  if (is_in_parts && exceeds(fast, 0)) {
    std::vector<double>& density = profiles.density.values;
    std::ranges::transform(density, curve_of(fast).values, density.begin(), std::plus());
  }
  profiles.temperature = curve_of(slice_ / "electrons/temperature");
  return profiles;
}

}  // namespace yeecho::importing
