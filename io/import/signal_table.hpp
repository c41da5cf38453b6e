#pragma once

#include "io/import/text.hpp"
#include "solver/analysis/chirps.hpp"
#include "solver/core/warning.hpp"

namespace yeecho::importing {

struct SignalTable {
  Recording recording;
  Warnings warnings;
  /// The first time of each chirp. It is empty without a column of times that can be read.
  std::vector<double> times = {};
};

enum class WithTimes { no, yes };

/// Reads measured chirps, one sample a row. Throws InputError.
SignalTable parse_signal_table(const TextFile& file, WithTimes with_times = WithTimes::no);

}  // namespace yeecho::importing
