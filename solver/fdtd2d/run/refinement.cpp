#include "solver/fdtd2d/run/refinement.hpp"

#include <fmt/format.h>

#include "solver/fdtd2d/backends/backend.hpp"

namespace yeecho::fdtd2d {
namespace {

/// Refinement ends at this level, or where it takes both this long on a core and this many times
/// the first work.
constexpr int highest_level = 6;
constexpr double most_core_seconds = 200;
constexpr double most_times_first = 100;

/// The error of a thin layer is of second order in the cells along x. One step refines those by a
/// factor between these.
constexpr double least_aspect_step = 1.4;
constexpr double most_aspect_step = 3;

/// In a smooth plasma the error falls with about this power of the cells. A step aims this far
/// below the limit, and is taken only if it is much cheaper than a level, for a record with this
/// many frames for each that is checked. If it does not help, the rest of a level is tried alone.
constexpr double cell_order = 6;
constexpr double cell_step_margin = 1.6;
constexpr double most_cell_step = 1.3;
constexpr double fewest_others = 8;

Settings next_settings(const Plan& plan, Settings settings, const Miss& miss) {
  if (plan.numerics.cells_per_wavelength) return refined(plan, settings, miss.faintest);
  const double cell_step = std::pow(cell_step_margin * miss.excess, 1 / cell_order);
  if (miss.may_keep_level && miss.has_thin_layer) {
    settings.aspect *= std::clamp(std::sqrt(miss.excess), least_aspect_step, most_aspect_step);
  } else if (miss.has_thin_layer || cell_step >= most_cell_step ||
             miss.others <= fewest_others * miss.checks) {
    return refined(plan, settings, miss.faintest);
  } else if (miss.may_keep_level) {
    settings.cells_per_wavelength *= cell_step;
  } else {
    ++settings.level;
  }
  return settings;
}

}  // namespace

std::optional<Settings> settings_after(const Plan& plan, const Settings& settings, const Miss& miss,
                                       double device_memory) {
  const Settings next = next_settings(plan, settings, miss);
  if (next.level > highest_level) return std::nullopt;
  const auto seconds = [&](const FrameCost& own, const FrameCost& checking) {
    return (miss.others + miss.checks) * own.core_seconds + miss.checks * checking.core_seconds;
  };
  const FrameCost checking = frame_cost(plan, finer(plan, next, miss.faintest));
  // At a thin layer the work grows as the error falls, so all that is still to come is known
  // roughly.
  const double left = miss.excess * std::pow(settings.aspect / next.aspect, 2) / 4;
  const double wanted =
      seconds(frame_cost(plan, next), checking) * (settings.aspect > 1 ? std::max(left, 1.0) : 1);
  if (wanted >
          std::max(most_core_seconds, most_times_first * seconds(plan.frame, plan.other_frame)) ||
      checking.bytes > host_memory() / 2 ||
      device_bytes_per_cell * static_cast<double>(checking.grid.size()) > device_memory)
    return std::nullopt;
  return next;
}

std::string refine_record(const Plan& plan, double error, Choices& chosen) {
  const auto checks = static_cast<double>(plan.checks());
  const double others = static_cast<double>(plan.questions.size()) - checks;
  if (error <= plan.numerics.tolerance || others == 0 || plan.numerics.cells_per_wavelength)
    return {};
  const Settings before{chosen.cells_per_wavelength.value(), chosen.level, plan.settings.precision,
                        chosen.aspect};
  const Settings after =
      next_settings(plan, before,
                    {.excess = error / plan.numerics.tolerance,
                     .has_thin_layer = chosen.aspect > 1,
                     .may_keep_level = !plan.numerics.chosen.cells_per_wavelength,
                     .faintest = 1,
                     .checks = checks,
                     .others = others});
  chosen.cells_per_wavelength = after.cells_per_wavelength;
  chosen.level = after.level;
  chosen.aspect = after.aspect;
  return change_in_words(before, after);
}

std::string change_in_words(const Settings& before, const Settings& after) {
  if (after.aspect != before.aspect)
    return fmt::format("{:.3g} cells a wavelength along x",
                       after.aspect * after.cells_per_wavelength);
  if (after.cells_per_wavelength == before.cells_per_wavelength) return "a larger box";
  return fmt::format("{:.3g} cells a wavelength{}", after.cells_per_wavelength,
                     after.level > before.level ? " and a larger box" : "");
}

}  // namespace yeecho::fdtd2d
