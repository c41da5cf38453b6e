#include "solver/core/white_noise.hpp"

#include <Random123/philox.h>

#include <Random123/boxmuller.hpp>

namespace yeecho {

std::vector<double> white_noise(NoiseOf use, std::uint64_t seed, std::int64_t row,
                                std::int64_t first, std::size_t count) {
  std::vector<double> noise(count);
  for (std::size_t i = 0; i < count; i += 4) {
    const auto bits = r123::Philox4x64()(
        {{static_cast<std::uint64_t>(first) + i, static_cast<std::uint64_t>(row), 0, 0}},
        {{seed, static_cast<std::uint64_t>(use)}});
    for (std::size_t pair = 0; pair < 4; pair += 2) {
      const auto normal = r123::boxmuller(bits[pair], bits[pair + 1]);
      noise[i + pair] = normal.x;
      noise[i + pair + 1] = normal.y;
    }
  }
  return noise;
}

}  // namespace yeecho
