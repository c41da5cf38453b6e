#pragma once
// The CPU kernels, compiled once for each vector path. Every template here depends on a path's
// `Instructions` type, which is private to its file. So the linker cannot mix two paths' code.

#include "solver/fdtd/backends/cpu/strip.hpp"
#include "solver/fdtd/scheme/filter.hpp"
#include "solver/fdtd/scheme/port.hpp"

namespace yeecho::fdtd::cpu {

/// One SIMD register of numbers.
template <class Instructions, class Real>
struct Pack {
  // NOLINTNEXTLINE(modernize-use-using): an alias would lose the attribute on a dependent type.
  typedef Real Register __attribute__((vector_size(Instructions::bytes), may_alias));
  Register value;

  friend YEECHO_INLINE Pack operator+(Pack a, Pack b) { return {a.value + b.value}; }
  friend YEECHO_INLINE Pack operator+(Pack a, float b) { return {a.value + Real{b}}; }
  friend YEECHO_INLINE Pack operator-(Pack a, Pack b) { return {a.value - b.value}; }
  friend YEECHO_INLINE Pack operator*(Pack a, Pack b) { return {a.value * b.value}; }
  friend YEECHO_INLINE Pack fmadd(Pack a, Pack b, Pack c) {
    return {Instructions::fma(a.value, b.value, c.value)};
  }
  friend YEECHO_INLINE Pack fnmadd(Pack a, Pack b, Pack c) {
    return {Instructions::fma(-a.value, b.value, c.value)};
  }
};

/// Takes `depth` time steps in one pass over the rows. The first step covers rows `begin` to `end`,
/// and each later step runs one row behind. A node's state stays in registers between its steps.
template <int depth, class Update, bool absorbing>
YEECHO_INLINE void pass(Row<Update, absorbing>* rows, int begin, int end) {
  static_assert(depth <= padding_rows);
  scheme::NodeState<Update> pending[depth];  // pending[k] is about to take step k.
#pragma GCC unroll 4
  for (int k = 0; k < depth; ++k) pending[k] = rows[begin - k].state;
  scheme::WaveOf<Update> last_h = rows[begin - depth].state.h;
  scheme::WaveOf<Update> first_wave = Update::wave(pending[0].e, rows[begin].coefficients);

  for (auto* row = rows + begin; row != rows + end; ++row) {
    scheme::NodeState<Update> ahead = row[1].state;
#pragma GCC unroll 4
    for (int k = 0; k < depth; ++k) {
      const auto& here = row[-k];
      scheme::NodeState<Update> state = pending[k];
      if (k == 0) state = row->state;  // A second load is cheaper than keeping a register.
      const auto wave = k == 0 ? first_wave : Update::wave(state.e, here.coefficients);
      const auto wave_ahead = Update::wave(ahead.e, row[1 - k].coefficients);
      if (k == 0) first_wave = wave_ahead;
      state.h = scheme::advance_b(state.h, wave, wave_ahead, here.damping);
      advance_node(state, here.coefficients, k + 1 < depth ? pending[(k + 1) % depth].h : last_h,
                   here.damping);
      pending[k] = ahead;
      ahead = state;
    }
    row[1 - depth].state.e = ahead.e;
    row[1 - depth].state.v = ahead.v;
    row[1 - depth].state.h = last_h = ahead.h;
  }
#pragma GCC unroll 4
  for (int k = 1; k < depth; ++k) rows[end - k].state = pending[k];
}

/// Temporal blocking: each block of rows takes a whole round while it is in the first-level cache.
/// The block shifts back one row a step (time skewing), so it never needs later rows early.
template <int depth, class Update, bool absorbing>
void step_rows(const Round& round) {
  auto* rows = static_cast<Row<Update, absorbing>*>(round.rows);
  // A pass over few rows mostly waits for its pipeline to fill, so the widest rows get more room.
  constexpr int block_bytes = (sizeof(typename Update::Real) == 64 ? 28 : 20) * 1024;
  constexpr int block = block_bytes / sizeof *rows;
  for (int start = 0; start < round.row_count; start += block) {
    for (int step = 0; step < round.steps;) {
      const bool deep = step + depth <= round.steps;
      const int begin = start - step > step ? start - step : step;
      const int end =
          (start + block < round.row_count ? start + block : round.row_count - 1) - step;
      if (begin < end) deep ? pass<depth>(rows, begin, end) : pass<1>(rows, begin, end);
      step += deep ? depth : 1;
    }
  }
}

template <class Instructions, class Update>
void step_port(const Round& round) {
  auto* rows = static_cast<Row<Update, true>*>(round.rows);
  const scheme::Port<Update> port(round.stencil, rows[0].coefficients, round.port_wp_dt_squared);
  for (int step = 0; step < round.steps; ++step) {
    scheme::NodeState<Update>& state = rows[0].state;
    state.h =
        scheme::advance_b(state.h, port.wave(state),
                          Update::wave(rows[1].state.e, rows[1].coefficients), rows[0].damping);
    pass<1>(rows, 1, round.row_count - 1 - step);
    port.advance(state, static_cast<typename Update::Real>(round.launched[step]));
    const auto wave = port.wave(state);
    round.ez[step] = wave.part[0];
    if constexpr (Update::polarizations == 2) round.ey[step] = wave.part[1];
  }
}

template <class Instructions, class Update>
void step_strip(const Round& round) {
  using Packed = typename Update::template With<Pack<Instructions, typename Update::Real>>;
  // Several steps at once save loads and stores, as far as the registers hold them. AVX-512 has
  // twice as many as the others.
  constexpr int depth = Update::instructions < 10                                ? 3
                        : Update::instructions < 20 && Instructions::bytes == 64 ? 2
                                                                                 : 1;
  switch (round.role) {
    case StripRole::port:
      return step_port<Instructions, Update>(round);
    case StripRole::interior:
      return step_rows<depth, Packed, false>(round);
    case StripRole::absorbing:
      return step_rows<depth, Packed, true>(round);
  }
}

/// Filters rows in place, a block at a time. Each stage runs two rows behind the one that feeds it,
/// so a row changes only after its u has been read.
template <class Instructions, class Update, bool absorbing>
void filter_rows(const FilterPass& pass) {
  auto* rows = static_cast<Row<Update, absorbing>*>(pass.rows);
  const auto* weights =
      static_cast<const scheme::FilterWeights<typename Update::Real>*>(pass.weights);
  constexpr int lag = scheme::difference_reach;
  constexpr int kept = 2 * lag;  // Each block starts with this many rows of the block before.
  constexpr int block = 24;      // Both buffers and these rows fit in the first-level cache.
  scheme::Ripple<Update> u[kept + block]{};
  scheme::Ripple<Update> roughness[kept + block]{};

  const int end = pass.end + kept;
  for (int first = pass.begin > kept ? pass.begin - kept : 0; first < end; first += block) {
    const int count = end - first < block ? end - first : block;
    for (int k = 0, row = first; k < count; ++k, ++row) {
      u[kept + k] =
          scheme::ripple_of(rows[row].state, rows[row].coefficients, weights[row],
                            Update::wave(rows[row + 1].state.e, rows[row + 1].coefficients));
    }
    for (int k = 0, row = first - lag; k < count; ++k, ++row) {
      if (row >= 0) roughness[kept + k] = scheme::roughness_of(u + k, weights[row]);
    }
    for (int k = 0, row = first - kept; k < count; ++k, ++row) {
      if (row >= pass.begin)
        scheme::filter(rows[row].state, rows[row].coefficients, weights[row], roughness + k);
    }
    for (int k = 0; k < kept; ++k) {
      u[k] = u[count + k];
      roughness[k] = roughness[count + k];
    }
  }
}

template <class Instructions, class Update>
void filter_strip(const FilterPass& pass) {
  using Packed = typename Update::template With<Pack<Instructions, typename Update::Real>>;
  switch (pass.role) {
    case StripRole::port:
      return filter_rows<Instructions, Update, true>(pass);
    case StripRole::interior:
      return filter_rows<Instructions, Packed, false>(pass);
    case StripRole::absorbing:
      return filter_rows<Instructions, Packed, true>(pass);
  }
}

template <class Instructions>
Kernel kernel_of(UpdateKind kind, Precision precision) {
  const auto of = []<class Update>(Update) {
    return Kernel{Instructions::bytes / sizeof(typename Update::Real),
                  step_strip<Instructions, Update>, filter_strip<Instructions, Update>};
  };
  return precision == Precision::single_precision ? with_update<float>(kind, of)
                                                  : with_update<double>(kind, of);
}

}  // namespace yeecho::fdtd::cpu
