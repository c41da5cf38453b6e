#include "solver/fdtd/plan/snapshots.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "solver/core/constants.hpp"
#include "solver/core/errors.hpp"

namespace yeecho::fdtd {

Snapshot snapshot_of(const State& state, const Plan& plan, std::int64_t steps) {
  const AntennaFrame frame(plan.design.angle);
  const std::size_t cells = plan.cells();
  Snapshot snapshot{plan.schedule.time(steps),
                    {},
                    std::vector<double>(cells - 1),
                    std::vector<double>(cells - 1),
                    {}};
  for (auto& component : snapshot.e) component.resize(cells);
  for (std::size_t i = 0; i < cells; ++i) {
    if (!std::isfinite(state.e[0][i] + state.e[1][i] + state.e[2][i] + state.by[i] + state.bz[i])) {
      throw RunError(fmt::format("the fields are not finite at t = {:.4g} s, x = {:.4g} m",
                                 snapshot.time, plan.plasma().x[i]));
    }
    snapshot.e[0][i] = state.e[0][i];
    std::tie(snapshot.e[1][i], snapshot.e[2][i]) = frame.to_user(state.e[1][i], state.e[2][i]);
    if (i + 1 == cells) break;
    std::tie(snapshot.by[i], snapshot.bz[i]) =
        frame.to_user(state.by[i] / speed_of_light, state.bz[i] / speed_of_light);
  }
  return snapshot;
}

void put_fields(const Snapshot& fields, const Plan& plan, State& state) {
  const AntennaFrame frame(plan.design.angle);
  for (std::size_t i = 0; i < plan.cells(); ++i) {
    state.e[0][i] = fields.e[0].at(i);
    std::tie(state.e[1][i], state.e[2][i]) = frame.from_user(fields.e[1].at(i), fields.e[2].at(i));
    if (i + 1 == plan.cells()) break;
    std::tie(state.by[i], state.bz[i]) =
        frame.from_user(speed_of_light * fields.by.at(i), speed_of_light * fields.bz.at(i));
  }
}

std::int64_t SnapshotFeed::due() const {
  const std::vector<std::int64_t>& steps = plan_.schedule.snapshot_steps;
  return sink_ && taken_ < steps.size() ? steps[taken_] : std::numeric_limits<std::int64_t>::max();
}

std::optional<RunError> SnapshotFeed::take(const State& state) {
  const Plasma& plasma = plan_.experiment.plasma;
  Snapshot snapshot;
  try {
    snapshot = snapshot_of(state, plan_, plan_.schedule.snapshot_steps.at(taken_++));
    if (!density_ && changes(plasma)) density_.emplace(plasma, plan_.plasma().x);
    if (density_) snapshot.density = density_->at(std::max(snapshot.time, 0.0));
  } catch (const RunError& error) {
    return error;
  }
  sink_(snapshot);
  return std::nullopt;
}

}  // namespace yeecho::fdtd
