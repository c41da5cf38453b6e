#include <cfloat>

#include "solver/fdtd/backends/cpu/cpu_backend.hpp"
#include "tests/support/random_problems.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

TEST(Cpu, EqualsTheReferenceBackend) {
  // Over so few steps, rounding errors reach 1e-14 in double and 1e-5 in single.
  Dice dice(1);
  const std::vector<Trial> trials = random_batch(dice, 40, 1500);
  const auto expected = outcomes(*backend_of(BackendKind::reference), trials);
  const auto in_double = outcomes(*make_cpu_backend({}), trials);
  const auto in_single =
      outcomes(*make_cpu_backend({.precision = Precision::single_precision}), trials);
  for (std::size_t k = 0; k < trials.size(); ++k) {
    EXPECT_LT(relative_difference(in_double[k], expected[k]), 1e-10) << k;
    EXPECT_LT(relative_difference(in_single[k], expected[k]), 1e-3) << k;
  }
}

TEST(Cpu, NoBitDependsOnVectorsThreadsStepBlocksOrTheBatch) {
  for (unsigned seed = 1; seed <= 12; ++seed) {
    Dice dice(seed);
    const Precision precision =
        seed % 2 ? Precision::double_precision : Precision::single_precision;
    const std::vector<Trial> trials = random_batch(dice, dice.between(1, 4), 7000);
    std::vector<std::vector<double>> alone;
    alone.reserve(trials.size());
    for (const Trial& trial : trials)
      alone.push_back(outcomes(*make_cpu_backend({.precision = precision}), {&trial, 1})[0]);
    for (const VectorPath path : usable_vector_paths()) {
      const auto backend =
          make_cpu_backend({precision, dice.between(1, 4), path, dice.between(1, 70)});
      EXPECT_TRUE(outcomes(*backend, trials, seed) == alone)
          << "seed " << seed << ", " << backend->device();
    }
  }
}

TEST(Cpu, LeavesTheCallersSubnormalsAlone) {
  Dice dice(2);
  outcomes(*make_cpu_backend({}), random_batch(dice, 1, 100));
  const volatile double smallest = DBL_MIN;
  EXPECT_EQ(smallest / 2 * 2, DBL_MIN);
}

YEECHO_TEST_ON(ClosedBoxSlow, BackendKind::reference, BackendKind::cpu, BackendKind::cuda);

TEST_P(ClosedBoxSlow, HoldsItsEnergyForAMillionSteps) {
  // Random lossless plasma with (wp dt)² and wc dt up to 2. The metal closes one end, and a very
  // dense node closes the other.
  constexpr std::size_t nodes = 48;
  Dice dice(3);
  Trial trial = random_trial(dice, Equations::full, nodes, 0, 1000);
  Problem& problem = trial.problem;
  problem.stencil = {4, 0.74};
  problem.wp_dt_squared = dice.values(nodes, 0.1, 2);
  for (auto& component : problem.wc_dt) component = dice.values(nodes, -1.15, 1.15);
  problem.nu_dt.clear();
  problem.filter_interval = 0;
  problem.wp_dt_squared[1] = 1e8;
  for (auto* field : {&trial.start.e, &trial.start.v}) {
    for (auto& component : *field) component[0] = component[1] = 0;
  }

  // What the leapfrog conserves: eps E² + B·B' + W v'·(v' - E), with B' and v' one step on.
  const auto backend = backend_of(GetParam());
  const Problem* const batch[] = {&problem};
  const auto stepper = backend->load(batch);
  const auto advance = [&](std::size_t steps) {
    std::vector<double> silence(steps);
    std::vector<double> recorded(2 * steps);
    const PortSignals port[] = {
        {0, silence, std::span(recorded).first(steps), std::span(recorded).last(steps)}};
    stepper->advance(0, port);
  };
  const auto energy = [&] {
    const State now = stepper->state(0);
    advance(1);
    const State next = stepper->state(0);
    double sum = 0;
    for (std::size_t i = 1; i < nodes; ++i) {
      const Terms terms = terms_of(problem.stencil, problem.at(i, problem.wp_dt_squared[i]));
      sum += now.by[i] * next.by[i] + now.bz[i] * next.bz[i];
      for (int axis = 0; axis < 3; ++axis) {
        const double e = now.e[axis][i];
        const double v = next.v[axis][i];
        sum += terms.eps * e * e + terms.big_w * v * (v - e);
      }
    }
    return sum;
  };
  stepper->set_state(0, trial.start);
  const double before = energy();
  for (int step_block = 0; step_block < 20; ++step_block) advance(50000);
  // A million roundings of 1e-16, all the same way, are 1e-10.
  EXPECT_NEAR(energy() / before, 1, 1e-9);
}

}  // namespace
}  // namespace yeecho::tests
