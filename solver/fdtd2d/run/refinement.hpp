#pragma once
// What to try next when frames miss their limit.

#include "solver/fdtd2d/plan/plan.hpp"

namespace yeecho::fdtd2d {

/// A refinement that leaves more than this fraction of the error has not helped.
inline constexpr double stalled_fraction = 0.8;

struct Miss {
  double excess = 1;            ///< The error over its limit.
  bool has_thin_layer = false;  ///< Of the density, or an upper-hybrid layer that the wave reaches.
  /// False if finer cells alone were tried last and did not help, and for the small box of level
  /// -1.
  bool may_keep_level = true;
  double faintest = 1;  ///< The lowest of the antennas' scales.
  double checks = 1;    ///< The frames that are checked,
  double others = 0;    ///< and those that follow at the same settings without a check.
};

/// The cheapest settings that should help. Nothing if they take too much work, or more than
/// `device_memory`.
std::optional<Settings> settings_after(const Plan& plan, const Settings& settings, const Miss& miss,
                                       double device_memory);

std::string change_in_words(const Settings& before, const Settings& after);

/// A whole record can miss although its checked frames did not, if it is weaker than they are. This
/// changes the choices of such a run, and says how. It returns nothing if that would not help.
std::string refine_record(const Plan& plan, double error, Choices& chosen);

}  // namespace yeecho::fdtd2d
