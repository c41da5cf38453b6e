#pragma once
// What the host knows about the kernels: their arguments, and where to find them.

#include <cstdint>
#include <vector>

#include "solver/fdtd/backends/cuda/antenna.cuh"
#include "solver/fdtd/backends/cuda/grid_view.cuh"
#include "solver/fdtd/backends/cuda/tiling.hpp"
#include "solver/fdtd/backends/update_kind.hpp"
#include "solver/fdtd/scheme/filter.hpp"

namespace yeecho::fdtd::cuda {

/// One number of a halo, as tagged words. Each word holds four bytes of the number, and the round
/// number as a tag that shows whether the word has arrived.
template <class Real>
struct alignas(2 * sizeof(Real)) TaggedValue {
  std::uint64_t words[sizeof(Real) / 4];
};

template <class Real>
struct StepArguments {
  DeviceSpan<const GridView<Real>> grids;
  DeviceSpan<const Tile> tiles;
  DeviceSpan<const double> launched;  ///< Each grid's `source`, a value for each step.
  DeviceSpan<double> recorded;        ///< [problem][polarization][step]
  /// [tile of the launch][round's parity][side][value]
  DeviceSpan<TaggedValue<Real>> exchange_buffers;
  DeviceSpan<unsigned> timed_out;  ///< Set when a tile gives up waiting.
  int first_tile;
  int halo;
  int step_block;  ///< The steps in each row of `recorded`.
  int first_step;
  int steps;    ///< The steps of this launch.
  int current;  ///< Which of a grid's `states` to read.
  unsigned first_round;
};

template <class Real>
struct PrepareArguments {
  DeviceSpan<const GridView<Real>> grids;
};

template <class Real>
struct FilterArguments {
  DeviceSpan<const GridView<Real>> grids;
  std::int64_t steps_done;
  int current;
};

/// A block of the filter's kernel has this many threads, and filters all but its halo.
inline constexpr int filter_threads = 128;
inline constexpr int filtered_nodes = filter_threads - 4 * scheme::difference_reach;

template <class Real>
struct BlendArguments {
  DeviceSpan<const GridView<Real>> grids;
  DeviceSpan<const SegmentView> segments;
  int steps_done;  ///< Of the step block.
  std::int64_t density_update_interval;
};

/// The kernels of one update.
template <class Real>
struct Kernels {
  int polarizations;
  int instructions;
  int state_numbers;
  int coefficient_numbers;
  std::vector<NodesPerThread> nodes_per_thread;
  std::vector<void (*)(StepArguments<Real>)> step;  ///< One for each of `nodes_per_thread`.
  void (*prepare)(PrepareArguments<Real>);
  void (*filter)(FilterArguments<Real>);
  void (*blend_density)(BlendArguments<Real>);
};

template <class Real>
Kernels<Real> kernels_for(UpdateKind kind);

}  // namespace yeecho::fdtd::cuda
