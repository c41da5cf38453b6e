#include "solver/backends/cpu/strip_layout.hpp"

#include <algorithm>

namespace yeecho::cpu {

int useful_threads(const Problem& problem, int lanes, int threads) {
  constexpr std::size_t fewest_rows = 200;  // With fewer, overlap and waiting eat the gain.
  const std::size_t most = problem.nodes() / (fewest_rows * static_cast<std::size_t>(lanes));
  return std::clamp(static_cast<int>(most), 1, threads);
}

std::vector<StripLayout> lay_out_strips(const Problem& problem, int lanes, int overlap,
                                        int members) {
  const int nodes = static_cast<int>(problem.nodes());
  // No other strip's overlap may reach the port, and no plain strip's the absorber.
  const int cells = static_cast<int>(problem.cells);
  const int port_end = std::min(overlap + 1, nodes);
  const int plain_end = nodes == cells ? nodes : std::max(cells - overlap, port_end);
  std::vector<StripLayout> strips{
      {StripRole::port, 0, 1, 0, port_end, port_end, 0, port_end + overlap}};

  // Work is counted in plain nodes. A row of the port's strip costs as much as a row of vectors.
  constexpr double absorbing_cost = 1.5;
  const double port_work = 2.0 * overlap * lanes;
  const double plain_work = plain_end - port_end;
  const double total =
      port_work + plain_work + absorbing_cost * (nodes - plain_end + overlap * lanes);
  const auto node_after = [&](double work) {
    work -= port_work;
    const double node =
        work < plain_work ? port_end + work : plain_end + (work - plain_work) / absorbing_cost;
    return std::clamp(static_cast<int>(node), port_end, nodes);
  };

  const auto add = [&](StripRole role, int member, int begin, int end) {
    if (begin >= end) return;
    const int lane_nodes = (end - begin + lanes - 1) / lanes;
    strips.push_back(
        {role, member, lanes, begin, end, lane_nodes, overlap, lane_nodes + 2 * overlap});
  };
  for (int member = 0; member < members; ++member) {
    const int begin = strips.back().end;
    const int end = member + 1 == members ? nodes : node_after(total * (member + 1) / members);
    add(StripRole::plain, member, begin, std::min(end, plain_end));
    add(StripRole::absorbing, member, std::max(begin, plain_end), end);
  }
  return strips;
}

}  // namespace yeecho::cpu
