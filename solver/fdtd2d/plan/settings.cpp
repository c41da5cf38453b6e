#include "solver/fdtd2d/plan/settings.hpp"

#include <fmt/format.h>

#include "solver/fdtd2d/backends/backend.hpp"
#include "solver/fdtd2d/plan/plan.hpp"
#include "solver/plasma/turbulence_field.hpp"

namespace yeecho::fdtd2d {
namespace {

/// From one level to the next. It halves even an error of second order, such as that of a kink.
constexpr double level_ratio = 1.4;
/// The highest frequency of a grid over its lowest.
constexpr double part_ratio = 1.25;

/// With fewer cells in a wavelength, short eddies alias into the echo.
constexpr double fewest_automatic_cells = 5;
/// The stencils' error in the phase of an echo, for each radian of its way, at that many cells. It
/// falls with their eighth power.
constexpr double o_phase_error = 1.5e-6;
constexpr double x_phase_error = 5e-6;

/// The part of the tolerance that this error may take in the coarser of the two levels: if that
/// gives the result, and if the finer one does.
constexpr double phase_fraction = 0.25;
constexpr double compared_phase_fraction = 1.6;

/// Single precision adds about this to a signal, and this fraction to the phase of its way.
constexpr double single_noise = 3e-7;

/// At the default tolerance, and what each grade adds. The echo meets the front absorber head on,
/// so that one is thinner.
constexpr double absorber_wavelengths = 4;
constexpr double grade_wavelengths = 1.6;
constexpr double lowest_grade = -0.5;
constexpr double front_fraction = 0.75;

/// The absorbers for a slow wave are thicker by up to this factor.
constexpr double most_thickening = 6;

/// No memory holds more, and the rows and columns are counted in 32 bits.
constexpr double most_cells = 1e10;

/// An echo settles in about this many times the wait for its first return.
constexpr double settling_waits = 2;
/// What one core takes for an update in single precision.
constexpr double o_update_seconds = 5e-10;
constexpr double x_update_seconds = 2e-9;

/// The phase of an echo's way through the grid.
double phase_of_way(const Plan& plan) {
  return 4 * pi * plan.experiment.band().high * (plan.box.back - plan.box.front) / speed_of_light;
}

Precision precision_for(const Plan& plan, double cells_per_wavelength, double faintest) {
  if (plan.precision != Precision::automatic) return plan.precision;
  // The change in one step is a smaller part of the field on a finer grid.
  const double rounding =
      single_noise * (1 / faintest + phase_of_way(plan) * std::pow(cells_per_wavelength / 6, 2));
  return rounding < plan.numerics.tolerance / 4 ? Precision::single_precision
                                                : Precision::double_precision;
}

double automatic_cells(const Plan& plan) {
  const double error =
      (plan.mode() == Mode::o ? o_phase_error : x_phase_error) * phase_of_way(plan);
  const double highest = plan.box.highest_index;
  const double index = plan.mode() == Mode::o
                           ? highest
                           : index_of_mean(Axis::x, highest) / index_of_mean(Axis::x, 1);
  const auto cells_for = [&](double fraction) {
    return std::pow(error / (fraction * plan.numerics.tolerance), 1.0 / 8);
  };
  const double needed = plan.keeps_finer() ? level_ratio * cells_for(compared_phase_fraction)
                                           : cells_for(phase_fraction);
  double cells = index * fewest_automatic_cells * std::max(1.0, needed);
  // The grid's own wavenumber, less that of an eddy, must not be one that scatters back.
  const double k = 2 * pi * plan.experiment.band().low / speed_of_light;
  for (const Fluctuation& term : plan.experiment.plasma.fluctuations) {
    const auto* turbulence = std::get_if<Turbulence>(&term);
    if (turbulence == nullptr) continue;
    cells = std::max({cells, 2 + highest_wavenumber(*turbulence) / k,
                      2 + highest_poloidal_wavenumber(*turbulence) / k});
  }
  return cells;
}

}  // namespace

int Settings::round_steps() const {
  return round_unit *
         std::max(2, static_cast<int>(std::lround(aspect * cells_per_wavelength * 9 / round_unit)));
}

Settings first_settings(const Plan& plan) {
  const Choices& chosen = plan.numerics.chosen;
  const double cells = plan.numerics.cells_per_wavelength.value_or(
      chosen.cells_per_wavelength.value_or(automatic_cells(plan)));
  return {cells, chosen.level, precision_for(plan, cells, 1), chosen.aspect};
}

Settings finer(const Plan& plan, const Settings& settings, double faintest) {
  const double cells = level_ratio * settings.cells_per_wavelength;
  return {cells, settings.level + 1, precision_for(plan, cells, faintest), settings.aspect};
}

Settings coarser(const Plan& plan, const Settings& settings) {
  const double cells = settings.cells_per_wavelength / level_ratio;
  return {cells, settings.level - 1, precision_for(plan, cells, 1), settings.aspect};
}

Settings refined(const Plan& plan, const Settings& settings, double faintest) {
  const auto& cells = plan.numerics.cells_per_wavelength;
  return cells ? Settings{*cells, settings.level + 1, precision_for(plan, *cells, faintest)}
               : finer(plan, settings, faintest);
}

int part_of(const Plan& plan, double frequency) {
  return static_cast<int>(
      std::floor(std::log(plan.experiment.band().high / frequency) / std::log(part_ratio) + 1e-9));
}

Band band_of_part(const Plan& plan, int part) {
  const double high = plan.experiment.band().high / std::pow(part_ratio, part);
  const Band whole{high / part_ratio, high};
  const Band needed{std::max(whole.low, plan.band.low), std::min(whole.high, plan.band.high)};
  return needed.low <= needed.high ? needed : whole;
}

Grid grid_for(const Plan& plan, const Settings& settings, const Band& band, const Box& box) {
  Grid grid{.mode = plan.mode(),
            .cell = speed_of_light / band.high / settings.cells_per_wavelength / settings.aspect,
            .aspect = settings.aspect};
  // No stencil serves a wave of fewer than four cells.
  grid.highest_index =
      std::clamp(box.highest_index, 1.0, std::max(settings.cells_per_wavelength / 4, 1.0));
  grid.grade = std::max(
      settings.level + std::max(std::log10(default_tolerance / plan.numerics.tolerance), 0.0),
      lowest_grade);
  const double absorber = (absorber_wavelengths + grade_wavelengths * grid.grade) * speed_of_light /
                          band.low / grid.cell;
  const double depth =
      std::max((box.back - box.front) / grid.cell + 1, double{mirrored_rows + reach});
  const double height = (box.highest_y - box.lowest_y) / (grid.aspect * grid.cell);
  if (const double cells = (depth + 2 * absorber) * (height + 2 * absorber / grid.aspect);
      !(cells < most_cells)) {
    throw InputError(
        "grid",
        fmt::format(
            "a box of {:.3g} by {:.3g} m needs {:.2g} cells at {:g} GHz, which no memory "
            "holds; lower length_m or height_m, which are in metres, or cells_per_wavelength",
            box.back - box.front, box.highest_y - box.lowest_y, cells, band.high / 1e9));
  }
  const auto whole = [](double cells) { return static_cast<int>(std::ceil(cells)); };
  const auto serving = [&](double index) {
    return absorber * std::clamp(usual_index / index, 1.0, most_thickening);
  };
  grid.side = whole(serving(box.side_index) / grid.aspect);
  grid.front = whole(front_fraction * absorber);
  grid.back = box.is_open ? whole(serving(box.back_index)) : 0;
  grid.rows = grid.first_plasma_row() + whole(depth) + grid.back;
  grid.columns = column_block * whole((height + 1 + 2 * grid.side) / column_block);
  grid.first_x = box.back - (grid.rows - grid.back - (grid.mode == Mode::o ? 0 : 0.5)) * grid.cell;
  grid.first_y = (box.lowest_y + box.highest_y - (grid.columns - 1) * grid.aspect * grid.cell) / 2;
  return grid;
}

FrameCost frame_cost(const Plan& plan, const Settings& settings) {
  const Band band = band_of_part(plan, 0);
  FrameCost cost{.box = plan.survey->box(band, plan.numerics.tolerance, settings.level),
                 .grid = {}};
  cost.grid = grid_for(plan, settings, band, cost.box);
  const auto cells = static_cast<double>(cost.grid.size());
  const double periods = fade_periods + settling_waits * cost.box.wait * band.high;
  const bool is_o = plan.mode() == Mode::o;
  const double width = settings.precision == Precision::single_precision ? 1 : 2;
  cost.updates =
      cells * periods * 1.4 * settings.cells_per_wavelength * std::hypot(1.0, settings.aspect);
  cost.core_seconds = cost.updates * (is_o ? o_update_seconds : x_update_seconds) * width;
  // The places, the profiles and the medium are in double precision.
  cost.bytes = cells * (is_o ? 56 + 24 * width : 80 + 44 * width);
  return cost;
}

}  // namespace yeecho::fdtd2d
