#include "solver/core/white_noise.hpp"

#include <gtest/gtest.h>

namespace yeecho {
namespace {

// These come from the Random123 library's Philox4x64 and boxmuller. The tolerance allows for the
// last bits of another C library's sine and logarithm.
TEST(WhiteNoise, ASeedKeepsItsNumbers) {
  const std::vector<double> first = white_noise(NoiseOf::turbulence, 1, 0, 0, 4);
  const std::vector<double> far = white_noise(NoiseOf::digitiser, 0xfedcba9876543210, -7, -8, 4);
  const std::vector<double> first_expected{-0.91071631155158828, 0.26397537578699393,
                                           -0.95882882895236254, 1.5025950431340838};
  const std::vector<double> far_expected{0.42599882377742876, -1.0181235454151401,
                                         -0.55597482553777422, -0.42778680039725131};
  for (std::size_t k = 0; k < 4; ++k) {
    EXPECT_NEAR(first[k], first_expected[k], 1e-15);
    EXPECT_NEAR(far[k], far_expected[k], 1e-15);
  }
}

}  // namespace
}  // namespace yeecho
