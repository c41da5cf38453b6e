#pragma once
// What the host knows about the kernels: their arguments, and where to find them.

#include <cstdint>
#include <vector>

#include "solver/backends/cells.hpp"
#include "solver/backends/cuda/grid_view.cuh"
#include "solver/backends/cuda/tiling.hpp"

namespace yeecho::cuda {

/// A number of a tile's overlap on its way to a neighbour. Each word carries four of its bytes
/// beside the number of the round, so it shows by itself whether it has arrived.
template <class Real>
struct alignas(2 * sizeof(Real)) Letter {
  std::uint64_t words[sizeof(Real) / 4];
};

template <class Real>
struct StepArguments {
  DeviceSpan<const GridView<Real>> grids;
  DeviceSpan<const Tile> tiles;
  DeviceSpan<const double> launched;  ///< [problem][step]
  DeviceSpan<double> recorded;        ///< [problem][polarization][step]
  DeviceSpan<Letter<Real>> mail;      ///< [tile of the wave][round's parity][side][letter]
  DeviceSpan<unsigned> fault;         ///< Set when a tile gives up waiting.
  int first_tile;
  int overlap;
  int stretch;  ///< The steps in `launched` and `recorded`,
  int first_step;
  int steps;    ///< and those of this launch.
  int current;  ///< Which `sites` to read.
  unsigned first_round;
};

template <class Real>
struct FilterArguments {
  DeviceSpan<const GridView<Real>> grids;
  std::int64_t steps_done;
  int current;
};

/// The kernels of one cell type.
template <class Real>
struct Kernels {
  int polarizations;
  int instructions;
  int site_numbers;
  int medium_numbers;
  std::vector<ThreadLoad> loads;
  std::vector<void (*)(StepArguments<Real>)> step;  ///< One for each load.
  void (*prepare_media)(GridView<Real>);
  void (*filter)(FilterArguments<Real>);
};

template <class Real>
Kernels<Real> kernels_for(CellKind kind);

}  // namespace yeecho::cuda
