#pragma once

#include "io/import/text.hpp"
#include "solver/analysis/chirps.hpp"
#include "solver/core/warning.hpp"

namespace yeecho::importing {

struct SignalTable {
  Recording recording;
  Warnings warnings;
};

/// Reads measured chirps, one sample a row. Throws InputError.
SignalTable parse_signal_table(const TextFile& file);

}  // namespace yeecho::importing
