#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace yeecho {

/// Every kind of warning. docs/commands.md explains each.
inline constexpr auto warning_codes = std::to_array<std::string_view>({
    // The config.
    "unused_key",
    "late_replay",
    "blank_frames",
    "coarse_frames",
    "shared_seed",
    "doubtful_unit",
    "zero_density",
    // The experiment, as geometrical optics sees it.
    "no_such_mode",
    "mixed_launch",
    "no_cutoff",
    "wall_echo",
    "resonance",
    "antenna_in_plasma",
    "cyclotron_loss",
    "mass_alone",
    "no_backscattering",
    // The run.
    "late_echo",
    "beat_out_of_band",
    "shift_out_of_band",
    "fine_fluctuation",
    "frozen_plasma",
    "verified_error",
    "failed",
    "stopped",
    "foreign_parts",
    "damaged_part",
    // The analysis.
    "edge_too_deep",
    "hidden",
    "inconsistent",
    "other_cutoff",
    "mixed_modes",
    "no_profile",
    "static_plasma",
    "short_record",
    "bad_samples",
    "zero_beat",
    "changing_plasma",
    "no_times",
    "lost_profiles",
    "wrong_field",
    "lone_fringe",
    "wrong_start",
    "missing_cases",
    "no_doppler_peak",
    // The fit.
    "poor_fit",
    "undetermined",
    "other_antenna",
    // Import.
    "unused_columns",
    "no_temperature",
    "short_profile",
    "psi_unit",
    "contradiction",
    "no_toroidal_field",
    "other_time",
    "failed_slice",
    "left_cutoff",
});

/// Nothing gives these, but a stored config may name them.
inline constexpr auto retired_warning_codes =
    std::to_array<std::string_view>({"unfinished_echo", "sudden_change", "negative_delays"});

/// One of `warning_codes`. Any other literal does not compile.
class WarningCode {
 public:
  consteval WarningCode(const char* name) : WarningCode(find(name).value()) {}

  static constexpr std::optional<WarningCode> find(std::string_view name) {
    const auto* found = std::ranges::find(warning_codes, name);
    return found == warning_codes.end() ? std::nullopt : std::optional(WarningCode(found));
  }

  [[nodiscard]] constexpr std::string_view name() const { return *entry_; }
  auto operator<=>(const WarningCode&) const = default;

 private:
  constexpr explicit WarningCode(const std::string_view* entry) : entry_(entry) {}

  const std::string_view* entry_;
};

/// A reason to doubt a result. Programs look at its code and its key, and never at its text.
struct Warning {
  WarningCode code;
  std::string key;   ///< The config key, flag, file or dataset that it concerns. It may be empty.
  std::string text;  ///< The value found and the way out.

  /// The key and the text. warning_text.hpp adds the code, for users and files.
  [[nodiscard]] std::string line() const { return key.empty() ? text : key + ": " + text; }
};

using Warnings = std::vector<Warning>;

inline Warnings operator+(Warnings first, const Warnings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// One line for each warning, with no line break after the last.
inline std::string lines_of(const Warnings& warnings) {
  std::string text;
  for (const Warning& warning : warnings) text += (text.empty() ? "" : "\n") + warning.line();
  return text;
}

}  // namespace yeecho
