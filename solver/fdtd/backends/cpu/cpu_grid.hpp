#pragma once

#include <memory>

#include "solver/fdtd/backends/cpu/cpu_backend.hpp"
#include "solver/fdtd/backends/cpu/strip.hpp"
#include "solver/fdtd/backends/cpu/thread_team.hpp"

namespace yeecho::fdtd::cpu {

/// One problem, cut into strips.
class CpuGrid {
 public:
  virtual ~CpuGrid() = default;

  /// All threads of the grid's team call this together, each with its own index. Or one calls it
  /// `alone`.
  virtual void advance(std::int64_t steps_done, const PortSignals& port, int thread) = 0;
  static constexpr int alone = -1;

  [[nodiscard]] virtual State state() const = 0;
  virtual void set_state(const State& state) = 0;
  virtual void set_wp_dt_squared(std::span<const double> wp_dt_squared) = 0;
  virtual void set_filter_interval(std::int64_t interval) = 0;
};

/// Without a team, one thread steps the grid.
std::unique_ptr<CpuGrid> make_grid(const Problem& problem, const CpuOptions& options, Kernel kernel,
                                   ThreadTeam* team);

}  // namespace yeecho::fdtd::cpu
