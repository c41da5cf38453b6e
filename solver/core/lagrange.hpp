#pragma once

#include <array>

namespace yeecho {

/// The weights of the nodes 0, 1, 2 and so on that give their polynomial's value at `place`.
template <int nodes>
std::array<double, nodes> lagrange_weights(double place) {
  std::array<double, nodes> weights{};
  for (int k = 0; k < nodes; ++k) {
    weights[k] = 1;
    for (int other = 0; other < nodes; ++other)
      weights[k] *= other == k ? 1 : (place - other) / (k - other);
  }
  return weights;
}

}  // namespace yeecho
