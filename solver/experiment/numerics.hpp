#pragma once

#include <cstddef>
#include <optional>

namespace yeecho {

/// A run warns above this error, and `verify` fails above it, unless the config allows more.
inline constexpr double default_tolerance = 0.01;

/// How finely an experiment is to be solved. Each solver reads the members that apply to it.
struct Numerics {
  std::optional<std::size_t> cells = 21203;  ///< Nodes from 0 to the length; none means "auto".
  double tolerance = default_tolerance;      ///< `grid.phase_tolerance_rad`
  int order = 4;
  std::optional<std::size_t> time_segments = {};  ///< For tones; none means "auto".
  /// The cells that "auto" gives every seed of the turbulence, or 0 if each has its own. A plan
  /// finds this out, and handing it on to another seed saves that seed the search.
  std::optional<std::size_t> shared_cells = {};
};

}  // namespace yeecho
