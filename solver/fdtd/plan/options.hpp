#pragma once

#include <cstddef>
#include <optional>

namespace yeecho::fdtd {

/// How an experiment is put on a grid.
struct Options {
  std::optional<std::size_t> cells = 21203;  ///< E nodes from 0 to the length; none means "auto".
  double phase_tolerance = 0.01;             ///< The error that "auto" allows.
  int order = 4;
  std::optional<std::size_t> time_segments = {};  ///< For tones; none means "auto".
  /// What shared_cells() gives for this case, if that is known. A plan's options hold it, and
  /// handing it on to another seed saves that seed the search.
  std::optional<std::size_t> shared_cells = {};
};

}  // namespace yeecho::fdtd
