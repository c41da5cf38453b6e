#pragma once
// Random problems and states. Every node differs, so a wrong index or a stale value shows.

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "solver/fdtd/backends/backend.hpp"

namespace yeecho::tests {

using namespace fdtd;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int between(int least, int most) {
    return least + static_cast<int>(engine_() % static_cast<unsigned>(most - least + 1));
  }
  std::vector<double> values(std::size_t count, double least, double most) {
    std::vector<double> all(count);
    for (double& value : all)
      value = least + (most - least) * static_cast<double>(engine_()) / 0x1p32;
    return all;
  }

 private:
  std::mt19937 engine_;
};

/// A problem with its initial state and its source.
struct Trial {
  Problem problem;
  State start;
  std::vector<double> launched;
  std::vector<double>
      later_wp_dt_squared;  ///< Replaces the problem's density halfway through the run.
};

inline Trial random_trial(Dice& dice, Equations equations, std::size_t cells, std::size_t absorber,
                          std::size_t steps) {
  const std::size_t nodes = cells + absorber;
  Trial trial{{}, State(nodes), dice.values(steps, -1, 1), dice.values(nodes, 0, 0.2)};
  Problem& problem = trial.problem;
  problem.equations = equations;
  problem.stencil = {dice.between(0, 3) == 0 ? 2 : 4, 0.9375};
  problem.cells = cells;
  std::fill(trial.launched.end() - std::ssize(trial.launched) / 3, trial.launched.end(), 0);
  problem.wp_dt_squared = dice.values(nodes, 0, 0.2);
  problem.wp_dt_squared[nodes / 2] = 30;  // Too dense for this time step.
  for (int axis = 0; axis < 3; ++axis) {
    if (equations == Equations::full || axis == (equations == Equations::o_mode ? 2 : 1))
      problem.wc_dt[axis] = dice.values(nodes, -0.5, 0.5);
    if (equations == Equations::full || axis == 2 ||
        (axis == 0 && equations == Equations::x_mode)) {
      trial.start.e[axis] = dice.values(nodes, -1, 1);
      trial.start.v[axis] = dice.values(nodes, -1, 1);
    }
  }
  trial.start.by = dice.values(nodes, -1, 1);
  if (equations == Equations::full) trial.start.bz = dice.values(nodes, -1, 1);
  if (dice.between(0, 1) == 0) problem.nu_dt = dice.values(nodes, 0, 0.01);
  problem.e_damping = dice.values(absorber, 0.99, 1);
  problem.b_damping = dice.values(absorber, 0.99, 1);
  if (equations != Equations::o_mode && dice.between(0, 1) == 0)
    problem.filter_interval = 32 << dice.between(0, 2);
  return trial;
}

/// For each trial, the recorded signals followed by the final fields. `seed` chooses the lengths of
/// the step blocks; 0 makes them as long as possible. Trials may have different numbers of steps.
inline std::vector<std::vector<double>> outcomes(const Backend& backend,
                                                 std::span<const Trial> trials, unsigned seed = 0,
                                                 std::size_t block = longest_step_block) {
  std::vector<const Problem*> problems;
  std::vector<std::vector<double>> all;
  for (const Trial& trial : trials) {
    problems.push_back(&trial.problem);
    all.emplace_back((trial.problem.equations == Equations::full ? 2 : 1) * trial.launched.size(),
                     std::numeric_limits<double>::quiet_NaN());
  }
  const auto stepper = backend.load(problems);
  for (std::size_t k = 0; k < trials.size(); ++k) stepper->set_state(k, trials[k].start);

  Dice dice(seed);
  for (std::size_t done = 0;;) {
    std::size_t count = seed == 0 ? block : dice.between(1, 200);
    for (std::size_t k = 0; k < trials.size(); ++k) {
      const std::size_t steps = trials[k].launched.size();
      if (done == steps / 2) {
        stepper->set_wp_dt_squared(k, trials[k].later_wp_dt_squared);
        stepper->set_filter_interval(k, trials[k].problem.filter_interval / 2);
      }
      if (done < steps) count = std::min(count, (done < steps / 2 ? steps / 2 : steps) - done);
    }
    std::vector<PortSignals> ports;
    for (std::size_t k = 0; k < trials.size(); ++k) {
      const std::size_t steps = trials[k].launched.size();
      if (done >= steps) continue;
      const std::span<double> out(all[k]);
      // With a seed, the zeros at the end of the source are left out.
      auto launched = std::span(trials[k].launched).subspan(done, count);
      while (seed != 0 && !launched.empty() && launched.back() == 0)
        launched = launched.first(launched.size() - 1);
      ports.push_back(
          {k, launched, out.subspan(done, count),
           out.size() > steps ? out.subspan(steps + done, count) : std::span<double>()});
    }
    if (ports.empty()) break;
    stepper->advance(static_cast<std::int64_t>(done), ports);
    done += count;
  }
  for (std::size_t k = 0; k < trials.size(); ++k) {
    const State end = stepper->state(k);
    for (const auto* field : {&end.e[0], &end.e[1], &end.e[2], &end.by, &end.bz})
      all[k].insert(all[k].end(), field->begin(), field->end());
  }
  return all;
}

/// The largest difference, relative to the peak of `expected`. NaN if any value is not finite.
inline double relative_difference(const std::vector<double>& found,
                                  const std::vector<double>& expected) {
  double peak = 0;
  double difference = 0;
  double nan_unless_finite = 0;
  for (std::size_t k = 0; k < expected.size(); ++k) {
    peak = std::max(peak, std::abs(expected[k]));
    difference = std::max(difference, std::abs(found.at(k) - expected[k]));
    nan_unless_finite += 0 * (found[k] + expected[k]);  // std::max drops a NaN.
  }
  return difference / peak + nan_unless_finite;
}

inline std::vector<Trial> random_batch(Dice& dice, int count, int most_cells) {
  std::vector<Trial> trials;
  for (int k = 0; k < count; ++k) {
    const auto equations = static_cast<Equations>(dice.between(0, 2));
    const int cells = dice.between(2, dice.between(0, 3) == 0 ? 40 : most_cells);
    const int absorber = dice.between(0, 2) == 0 ? 0 : dice.between(1, most_cells / 3);
    trials.push_back(random_trial(dice, equations, cells, absorber, dice.between(2, 400)));
  }
  return trials;
}

}  // namespace yeecho::tests
