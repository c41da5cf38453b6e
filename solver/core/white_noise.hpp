#pragma once

#include <cstdint>
#include <vector>

namespace yeecho {

/// Each use of a seed has its own numbers, so that equal seeds give unrelated noise.
enum class NoiseOf : std::uint64_t { turbulence, digitiser, eddies };

/// Unit normal deviates for the places from `first` on, in one of endless rows. They depend only on
/// the seed, the row and the place. `first` and `count` are multiples of 4.
std::vector<double> white_noise(NoiseOf use, std::uint64_t seed, std::int64_t row,
                                std::int64_t first, std::size_t count);

}  // namespace yeecho
