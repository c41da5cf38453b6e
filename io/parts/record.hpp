#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/hdf5/variable.hpp"
#include "solver/core/warning.hpp"

namespace yeecho {

/// Raised whenever `encode` or the data of a time segment change, so that older parts are not read.
inline constexpr int record_layout = 4;

/// All that a finished case puts into the merged file.
struct CaseRecord {
  Attributes attributes;
  Warnings warnings;
  std::vector<Variable> variables;
};

/// As plain bytes. Parts do not hold HDF5, which only one thread at a time could write, and whose
/// cost for each dataset exceeds the GPU's for a case.
std::string encode(const CaseRecord& record);

/// `bytes` are what `encode` gave.
CaseRecord decode(std::string_view bytes);

/// CRC-32, continued from `start`.
std::uint32_t checksum(std::string_view bytes, std::uint32_t start = 0);

}  // namespace yeecho
