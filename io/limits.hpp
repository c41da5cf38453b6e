#pragma once

#include <cstddef>

#include "solver/core/limits.hpp"

/// Sizes of input far above real use. Past one, the input is refused before any memory
/// or time is spent.
namespace yeecho::limits {

inline constexpr std::size_t config_bytes = 16'000'000;
inline constexpr std::size_t config_values = 1'500'000;
inline constexpr std::size_t config_keys = 500'000;         ///< With strings, lists and objects.
inline constexpr std::ptrdiff_t config_breaks = 2'000'000;  ///< Line breaks and tabs.
inline constexpr std::size_t nesting = 32;
inline constexpr std::size_t formula_length = 10'000;
inline constexpr std::size_t parameters = 1'000;
inline constexpr std::size_t name_length = 100;
inline constexpr std::size_t table_rows = 200'000;
inline constexpr std::size_t replay_positions = 10'000'000;  ///< Of an axis that is a range.
inline constexpr double replay_nodes = 2e7;                  ///< Of one frame in two dimensions.
inline constexpr std::size_t fluctuations = 1'000;
inline constexpr std::size_t frequencies = 100'000;
inline constexpr std::size_t channels = 1'000;
inline constexpr std::size_t receivers = 1'000;
inline constexpr std::size_t chirps = 100'000;
inline constexpr std::size_t fixed_reflections = 100;
inline constexpr std::size_t time_segments = 1'000'000;
inline constexpr std::size_t snapshots = 100'000;
inline constexpr std::size_t swept_keys = 100;
inline constexpr std::size_t cases = 100'000'000;

inline constexpr double turbulence_scales = 1'000;  ///< k_max times the correlation length.

inline constexpr std::size_t import_bytes = 64'000'000;
inline constexpr std::size_t import_title_bytes = 100'000;  ///< Above a table's first row.
inline constexpr std::size_t import_columns = 1'000;
inline constexpr std::size_t signal_samples = 20'000'000;  ///< Of one measured band.
inline constexpr int knots = 100;                          ///< Of a free-form fit.
inline constexpr std::size_t equilibrium_nodes = 3'000'000;

}  // namespace yeecho::limits
