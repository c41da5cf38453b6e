#pragma once

#include <memory>

#include "solver/backends/cpu/cpu_backend.hpp"
#include "solver/backends/cpu/strip.hpp"
#include "solver/backends/cpu/team.hpp"

namespace yeecho::cpu {

/// One problem in strips.
class CpuGrid {
 public:
  virtual ~CpuGrid() = default;

  /// Every member of the team that the grid was made for calls this together.
  virtual void advance(std::int64_t steps_done, const PortSignals& port, int member) = 0;

  [[nodiscard]] virtual State state() const = 0;
  virtual void set_state(const State& state) = 0;
  virtual void set_plasma(std::span<const double> plasma) = 0;
};

/// Without a team, one thread steps the grid.
std::unique_ptr<CpuGrid> make_grid(const Problem& problem, const CpuOptions& options,
                                   Sweeper sweeper, Team* team);

}  // namespace yeecho::cpu
