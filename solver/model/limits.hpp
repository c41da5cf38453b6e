#pragma once

#include <cstddef>

/// Sizes far above real use. Past one, the input is refused before any memory or time is spent.
namespace yeecho::limits {

inline constexpr std::size_t cells = 20'000'000;
inline constexpr double steps = 1e11;
inline constexpr double receiver_samples = 5e7;  ///< Over all channels.
inline constexpr double output_bytes = 1e12;

}  // namespace yeecho::limits
