#pragma once
// From a problem to the cell type that steps it, and between that type's sites and a State.

#include <cmath>
#include <type_traits>

#include "solver/backends/backend.hpp"
#include "solver/scheme/full_cell.hpp"
#include "solver/scheme/o_cell.hpp"
#include "solver/scheme/site.hpp"
#include "solver/scheme/x_cell.hpp"

namespace yeecho {

/// Which instance of the cell templates steps a problem, at a given precision.
struct CellKind {
  CellType type = CellType::full;
  bool collisions = false;

  explicit CellKind(const Problem& problem)
      : type(problem.cell_type), collisions(!problem.collisions.empty()) {}
  auto operator<=>(const CellKind&) const = default;
};

/// Calls `use(Cell{})` with the cell template that a kind stands for.
template <class Real, class Use>
auto with_cell(CellKind kind, const Use& use) {
  using enum scheme::Collisions;
  if (kind.type == CellType::o) {
    return kind.collisions ? use(scheme::OCell<Real, yes>{}) : use(scheme::OCell<Real, no>{});
  }
  if (kind.type == CellType::x) {
    return kind.collisions ? use(scheme::XCell<Real, yes>{}) : use(scheme::XCell<Real, no>{});
  }
  return kind.collisions ? use(scheme::FullCell<Real, yes>{}) : use(scheme::FullCell<Real, no>{});
}

/// Writes one node's site into a State.
template <class Cell>
void export_site(const scheme::Site<Cell>& site, const typename Cell::Medium& medium,
                 const Stencil& stencil, std::size_t node, State& state) {
  const auto put = [&](const typename Cell::Field& field, auto& components) {
    const auto vector = Cell::to_vector(field, medium);
    components[0][node] = vector.x;
    components[1][node] = vector.y;
    components[2][node] = vector.z;
  };
  put(site.e, state.e);
  put(site.v, state.v);
  const double courant = std::sqrt(stencil.courant_squared);
  state.by[node] = courant * site.h.part[0];
  if constexpr (Cell::polarizations == 2) state.bz[node] = -courant * site.h.part[1];
}

/// Reads one node's site from a State. The last node is metal, and its site is zero.
template <class Cell>
scheme::Site<Cell> import_site(const State& state, std::size_t node,
                               const typename Cell::Medium& medium, const Stencil& stencil) {
  using Real = typename Cell::Real;
  if (node + 1 == state.by.size()) return {};
  const auto get = [&](const auto& f) {
    return Cell::to_field({Real(f[0][node]), Real(f[1][node]), Real(f[2][node])}, medium);
  };
  scheme::Site<Cell> site{get(state.e), get(state.v), {}};
  const double courant = std::sqrt(stencil.courant_squared);
  site.h.part[0] = Real(state.by[node] / courant);
  if constexpr (Cell::polarizations == 2) site.h.part[1] = Real(-state.bz[node] / courant);
  return site;
}

}  // namespace yeecho
