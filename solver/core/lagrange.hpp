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

/// Those for the middle cell of an even number of nodes, in equal steps from one of its ends to the
/// other.
template <int nodes, int steps>
std::array<std::array<double, nodes>, steps + 1> lagrange_table() {
  std::array<std::array<double, nodes>, steps + 1> table{};
  for (int step = 0; step <= steps; ++step)
    table[step] = lagrange_weights<nodes>(nodes / 2.0 - 1 + static_cast<double>(step) / steps);
  return table;
}

}  // namespace yeecho
