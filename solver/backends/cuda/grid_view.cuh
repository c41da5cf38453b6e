#pragma once
// A problem as kernels see it.

#include <cstdint>

#include "solver/backends/cuda/device_array.cuh"
#include "solver/scheme/site.hpp"

namespace yeecho::cuda {

/// Sites and media are stored number by number: all nodes' first, then all nodes' second.
template <class Real>
struct GridView {
  Stencil stencil;
  int cells;
  int nodes;
  std::int64_t filter_interval;
  DeviceSpan<const double> plasma;
  DeviceSpan<const double> gyration[3];
  DeviceSpan<const double> collisions;
  DeviceSpan<const double> node_damping;
  DeviceSpan<const double> link_damping;
  DeviceSpan<Real> media;
  /// A kernel reads one and writes the other, so no block sees what another has already stepped.
  DeviceSpan<Real> sites[2];

#ifdef __CUDACC__
  /// Zeros beyond the grid.
  template <class Record>
  [[nodiscard]] __device__ Record load(const DeviceSpan<Real>& from, int node) const {
    const Real* first = from.range(0, std::size_t{scheme::numbers_in<Record, Real>} * nodes);
    return node >= 0 && node < nodes ? scheme::gather<Record>(first + node, nodes) : Record{};
  }

  template <class Record>
  __device__ void store(const Record& record, const DeviceSpan<Real>& to, int node) const {
    Real* first = to.range(0, std::size_t{scheme::numbers_in<Record, Real>} * nodes);
    if (node >= 0 && node < nodes) scheme::scatter(record, first + node, nodes);
  }

  [[nodiscard]] __device__ NodePlasma plasma_at(int node) const {
    const auto of = [node](const DeviceSpan<const double>& all) {
      return all.size() ? all[node] : 0;
    };
    return {plasma[node],
            {of(gyration[0]), of(gyration[1]), of(gyration[2])},
            of(collisions),
            node + 1 == nodes};
  }

  template <bool absorbing>
  [[nodiscard]] __device__ scheme::Damping<Real, absorbing> damping_at(int node) const {
    if constexpr (absorbing) {
      if (node < cells || node >= nodes) return {1, 1};
      return {Real(node_damping[node - cells]), Real(link_damping[node - cells])};
    } else {
      return {};
    }
  }
#endif
};

}  // namespace yeecho::cuda
