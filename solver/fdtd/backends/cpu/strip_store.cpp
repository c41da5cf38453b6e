#include "solver/fdtd/backends/cpu/strip_store.hpp"

namespace yeecho::fdtd::cpu {

template <class Real>
StripStore<Real>::StripStore(const Problem& problem, std::vector<StripLayout> strips,
                             int state_numbers, int coefficient_numbers)
    : strips_(std::move(strips)),
      state_numbers_(state_numbers),
      coefficient_numbers_(coefficient_numbers),
      places_(problem.nodes()),
      halo_(strips_.size()) {
  const std::ptrdiff_t damping_at = state_numbers + coefficient_numbers;
  std::vector<std::vector<std::size_t>> halo_nodes(strips_.size());
  for (std::size_t s = 0; s < strips_.size(); ++s) {
    const StripLayout& strip = strips_[s];
    const bool absorbing = strip.role != StripRole::interior;
    const std::ptrdiff_t row_size = (damping_at + (absorbing ? 2 : 0)) * strip.lanes;

    // Rows beyond the grid keep their zeros, and so are metal.
    auto& memory = memory_.emplace_back((padding_rows + strip.rows) * row_size + 2 * cache_line);
    void* start = memory.data();
    std::size_t room = 2 * cache_line;
    rows_.push_back(static_cast<Real*>(std::align(cache_line, 1, start, room)) +
                    padding_rows * row_size);

    for (int row = 0; row < strip.rows; ++row) {
      const bool own_row = row >= strip.first_row && row < strip.first_row + strip.lane_nodes;
      for (int lane = 0; lane < strip.lanes; ++lane) {
        const auto node = static_cast<std::size_t>(strip.node(row, lane));
        if (node >= problem.nodes()) continue;
        Real* first = rows_[s] + row * row_size + lane;
        if (own_row && strip.node(row, lane) < strip.end) {
          places_[node] = {first, strip.lanes};
        } else {
          halo_[s].push_back({first, {}});
          halo_nodes[s].push_back(node);
        }
        if (!absorbing) continue;
        const bool inside = node >= problem.cells;
        first[damping_at * strip.lanes] =
            Real(inside ? problem.e_damping[node - problem.cells] : 1);
        first[(damping_at + 1) * strip.lanes] =
            Real(inside ? problem.b_damping[node - problem.cells] : 1);
      }
    }
  }
  for (std::size_t s = 0; s < strips_.size(); ++s) {
    for (std::size_t k = 0; k < halo_[s].size(); ++k) {
      halo_[s][k].from = places_[halo_nodes[s][k]];
    }
  }
}

template <class Real>
void StripStore<Real>::fill_halo(std::size_t strip, int first_number, int count) const {
  const std::ptrdiff_t stride = strips_[strip].lanes;
  for (const auto& [to, from] : halo_[strip]) {
    for (int k = first_number; k < first_number + count; ++k) {
      to[k * stride] = from.first[k * from.stride];
    }
  }
}

template class StripStore<double>;
template class StripStore<float>;

}  // namespace yeecho::fdtd::cpu
