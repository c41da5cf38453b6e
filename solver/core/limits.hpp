#pragma once

#include <cstddef>

/// Sizes of a run far above real use. Planning refuses a run that passes one.
namespace yeecho::limits {

inline constexpr std::size_t cells = 20'000'000;
inline constexpr double output_bytes = 1e12;
inline constexpr double steps = 1e11;
inline constexpr double receiver_samples = 5e7;   ///< Over all channels.
inline constexpr double turbulence_points = 1e7;  ///< Of its own lattice, across the grid.

}  // namespace yeecho::limits
