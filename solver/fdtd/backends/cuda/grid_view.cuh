#pragma once
// A problem as kernels see it.

#include <cstdint>

#include "solver/fdtd/scheme/node_state.hpp"
#include "solver/gpu/device_array.cuh"

namespace yeecho::fdtd::cuda {

using namespace gpu;

/// States and coefficients are structures of arrays: every node's first number, then every node's
/// second number, and so on.
template <class Real>
struct GridView {
  Stencil stencil;
  int cells;
  int nodes;
  std::int64_t filter_interval;
  Part source;                  ///< Its part of the launched field, which is zero after that.
  bool coefficients_are_stale;  ///< These two tell `prepare_grids` what to do.
  bool state_is_unset;
  DeviceSpan<const double> wp_dt_squared;
  DeviceSpan<const double> wc_dt[3];
  DeviceSpan<const double> nu_dt;
  DeviceSpan<const double> e_damping;
  DeviceSpan<const double> b_damping;
  DeviceSpan<Real> coefficients;
  /// A kernel reads one buffer and writes the other, so no block reads nodes already advanced.
  DeviceSpan<Real> states[2];

#ifdef __CUDACC__
  /// Returns zeros for a node beyond the grid.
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
    return {wp_dt_squared[node],
            {of(wc_dt[0]), of(wc_dt[1]), of(wc_dt[2])},
            of(nu_dt),
            node + 1 == nodes};
  }

  template <bool absorbing>
  [[nodiscard]] __device__ scheme::Damping<Real, absorbing> damping_at(int node) const {
    if constexpr (absorbing) {
      if (node < cells || node >= nodes) return {1, 1};
      return {Real(e_damping[node - cells]), Real(b_damping[node - cells])};
    } else {
      return {};
    }
  }
#endif
};

}  // namespace yeecho::fdtd::cuda
