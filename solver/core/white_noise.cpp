#include "solver/core/white_noise.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace yeecho {
namespace {

using Words = std::array<std::uint64_t, 4>;

/// The generator Philox4x64-10 of J. K. Salmon et al., Proc. SC11 (2011),
/// doi:10.1145/2063384.2063405. It scrambles a counter, so any place can be drawn alone. It is
/// written out here because no library in both Debian and conda-forge has it, and a seed must keep
/// its turbulence.
Words philox(Words counter, std::array<std::uint64_t, 2> key) {
  using Wide = __uint128_t;
  const auto high = [](Wide product) { return static_cast<std::uint64_t>(product >> 64); };
  for (int round = 0; round < 10; ++round) {
    const Wide first = Wide{0xD2E7470EE14C6C93} * counter[0];
    const Wide second = Wide{0xCA5A826395121157} * counter[2];
    counter = {high(second) ^ counter[1] ^ key[0], static_cast<std::uint64_t>(second),
               high(first) ^ counter[3] ^ key[1], static_cast<std::uint64_t>(first)};
    key[0] += 0x9E3779B97F4A7C15;
    key[1] += 0xBB67AE8584CAA73B;
  }
  return counter;
}

}  // namespace

std::vector<double> white_noise(NoiseOf use, std::uint64_t seed, std::int64_t row,
                                std::int64_t first, std::size_t count) {
  std::vector<double> noise(count);
  for (std::size_t i = 0; i < count; i += 4) {
    const Words bits =
        philox({static_cast<std::uint64_t>(first) + i, static_cast<std::uint64_t>(row), 0, 0},
               {seed, static_cast<std::uint64_t>(use)});
    // The Box-Muller transform, of one number in (-1, 1] and one in (0, 1].
    for (std::size_t pair = 0; pair < 4; pair += 2) {
      const auto signed_bits = static_cast<double>(static_cast<std::int64_t>(bits[pair]));
      const double angle = std::numbers::pi * (signed_bits * 0x1p-63 + 0x1p-64);
      const double radius =
          std::sqrt(-2 * std::log(static_cast<double>(bits[pair + 1]) * 0x1p-64 + 0x1p-65));
      noise[i + pair] = radius * std::sin(angle);
      noise[i + pair + 1] = radius * std::cos(angle);
    }
  }
  return noise;
}

}  // namespace yeecho
