#pragma once
// The inner loops, compiled once for each vector path. A path's `Instructions` type is private to
// its file and everything here depends on it, so the linker cannot mix two paths' code.

#include "solver/backends/cpu/strip.hpp"
#include "solver/scheme/port.hpp"

namespace yeecho::cpu {

/// One register of numbers.
template <class Instructions, class Real>
struct Pack {
  // NOLINTNEXTLINE(modernize-use-using): an alias would lose the attribute on a dependent type.
  typedef Real Register __attribute__((vector_size(Instructions::bytes), may_alias));
  Register value;

  friend YEECHO_INLINE Pack operator+(Pack a, Pack b) { return {a.value + b.value}; }
  friend YEECHO_INLINE Pack operator-(Pack a, Pack b) { return {a.value - b.value}; }
  friend YEECHO_INLINE Pack operator*(Pack a, Pack b) { return {a.value * b.value}; }
  friend YEECHO_INLINE Pack add_product(Pack a, Pack b, Pack c) {
    return {Instructions::fma(a.value, b.value, c.value)};
  }
  friend YEECHO_INLINE Pack less_product(Pack a, Pack b, Pack c) {
    return {Instructions::fma(-a.value, b.value, c.value)};
  }
};

/// Takes `depth` steps in one pass: the first on rows `begin` to `end`, and each later one a row
/// behind the one before. Between its steps a site stays in registers.
template <int depth, class Cell, bool absorbing>
YEECHO_INLINE void pass(Row<Cell, absorbing>* rows, int begin, int end) {
  static_assert(depth <= lead_rows);
  scheme::Site<Cell> held[depth];  // held[k] is about to take step k.
#pragma GCC unroll 4
  for (int k = 0; k < depth; ++k) held[k] = rows[begin - k].site;
  scheme::WaveOf<Cell> last_h = rows[begin - depth].site.h;
  scheme::WaveOf<Cell> first_wave = Cell::wave(held[0].e, rows[begin].medium);

  for (auto* row = rows + begin; row != rows + end; ++row) {
    scheme::Site<Cell> ahead = row[1].site;
#pragma GCC unroll 4
    for (int k = 0; k < depth; ++k) {
      const auto& here = row[-k];
      scheme::Site<Cell> site = held[k];
      if (k == 0) site = row->site;  // Loading it again is cheaper than holding it.
      const auto wave = k == 0 ? first_wave : Cell::wave(site.e, here.medium);
      const auto wave_ahead = Cell::wave(ahead.e, row[1 - k].medium);
      if (k == 0) first_wave = wave_ahead;
      site.h = scheme::next_link(site.h, wave, wave_ahead, here.damping);
      advance_node(site, here.medium, k + 1 < depth ? held[(k + 1) % depth].h : last_h,
                   here.damping);
      held[k] = ahead;
      ahead = site;
    }
    row[1 - depth].site.e = ahead.e;
    row[1 - depth].site.v = ahead.v;
    row[1 - depth].site.h = last_h = ahead.h;
  }
#pragma GCC unroll 4
  for (int k = 1; k < depth; ++k) rows[end - k].site = held[k];
}

/// A whole round on one block of rows after another, each while it is in the first-level cache.
/// A block leans back one row a step, so that the rows ahead of it are never needed early.
template <int depth, class Cell, bool absorbing>
void sweep_rows(const Round& round) {
  auto* rows = static_cast<Row<Cell, absorbing>*>(round.rows);
  constexpr int block_bytes = 20 * 1024;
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

template <class Instructions, class Cell>
void sweep_port(const Round& round) {
  auto* rows = static_cast<Row<Cell, true>*>(round.rows);
  const scheme::Port<Cell> port(round.stencil, rows[0].medium, round.port_plasma);
  for (int step = 0; step < round.steps; ++step) {
    scheme::Site<Cell>& site = rows[0].site;
    site.h = scheme::next_link(site.h, port.wave(site), Cell::wave(rows[1].site.e, rows[1].medium),
                               rows[0].damping);
    pass<1>(rows, 1, round.row_count - 1 - step);
    port.advance(site, static_cast<typename Cell::Real>(round.launched[step]));
    const auto wave = port.wave(site);
    round.ez[step] = wave.part[0];
    if constexpr (Cell::polarizations == 2) round.ey[step] = wave.part[1];
  }
}

template <class Instructions, class Cell>
void sweep(const Round& round) {
  using Packed = typename Cell::template With<Pack<Instructions, typename Cell::Real>>;
  // An O cell has so little arithmetic that loads and stores would set its pace. The other cells
  // leave no registers for a second step.
  constexpr int depth = Cell::instructions < 10 ? 3 : 1;
  switch (round.role) {
    case StripRole::port:
      return sweep_port<Instructions, Cell>(round);
    case StripRole::plain:
      return sweep_rows<depth, Packed, false>(round);
    case StripRole::absorbing:
      return sweep_rows<depth, Packed, true>(round);
  }
}

template <class Instructions>
Sweeper sweeper(CellKind kind, Precision precision) {
  const auto of = []<class Cell>(Cell) {
    return Sweeper{Instructions::bytes / sizeof(typename Cell::Real), sweep<Instructions, Cell>};
  };
  return precision == Precision::single_precision ? with_cell<float>(kind, of)
                                                  : with_cell<double>(kind, of);
}

}  // namespace yeecho::cpu
