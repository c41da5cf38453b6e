// The upper-hybrid layer absorbs, and neither the grid nor the filter sends anything back.

#include <cmath>

#include "tests/support/accuracy_cases.hpp"
#include "tests/support/random_problems.hpp"

namespace yeecho::tests {
namespace {

/// Without the filter, the false echo of a case is above this.
constexpr double false_echo = 0.1;

YEECHO_TEST_ON(UpperHybridLayerSlow, BackendKind::cpu, BackendKind::cuda);

/// The error of a run on one backend.
double error_on(BackendKind kind, const Plan& plan) {
  return error_of(plan, run_unchecked(plan, *backend_of(kind, plan.design.precision)));
}

Plan without_filter(Plan plan) {
  plan.problem.filter_interval = 0;
  return plan;
}

// On these grids the error of the update itself is 2e-4 at most, so each run must meet the accuracy
// that the project promises.

TEST_P(UpperHybridLayerSlow, SendsNoFalseEcho) {
  // The layer lies 0.6 mm behind the cutoff, and on this grid would answer after 4 ns. At this
  // frequency a filter on the velocity alone is blind to one phase of the ripples.
  const std::string pedestal = accuracy_case("filter_pedestal_cw");
  for (const Precision precision : {Precision::double_precision, Precision::single_precision})
    EXPECT_LT(error_on(GetParam(), plan_of(pedestal, {}, precision)), milliradian);
  EXPECT_GT(error_on(GetParam(), without_filter(plan_of(pedestal, {"duration_s=5e-9"}))),
            false_echo);
}

TEST_P(UpperHybridLayerSlow, SendsNoneAtAnyFrequencyOfAPulse) {
  EXPECT_LT(error_on(GetParam(), plan_of(accuracy_case("filter_pedestal_pulse"))), milliradian);
}

TEST_P(UpperHybridLayerSlow, InThinPlasmaSendsNone) {
  // The layer is next to the cyclotron frequency, at wp²/w² = 1e-3, and would answer after 10 ns.
  const std::string thin = accuracy_case("filter_thin_cw");
  EXPECT_LT(error_on(GetParam(), plan_of(thin)), milliradian);
  const Plan at_the_peak = plan_of(thin, {"source.frequency_hz=50e9", "duration_s=20e-9"});
  EXPECT_LT(error_on(GetParam(), at_the_peak), milliradian);
  EXPECT_GT(error_on(GetParam(), without_filter(at_the_peak)), false_echo);
}

TEST_P(UpperHybridLayerSlow, InAnObliqueFieldSendsNone) {
  const Plan plan =
      plan_of(accuracy_case("filter_pedestal_cw"),
              {R"(plasma.magnetic_field_T={"x": 0.1, "y": 0.1, "z": 0.4})", "duration_s=5e-9"});
  ASSERT_EQ(plan.problem.equations, Equations::full);
  EXPECT_LT(error_on(GetParam(), plan), milliradian);
}

TEST_P(UpperHybridLayerSlow, OfBuddenIsRightOverTheWholeBand) {
  const Plan plan = plan_of(accuracy_case("budden"), {"output.frequencies_hz=null"});
  EXPECT_LT(error_on(GetParam(), plan), milliradian);
}

TEST_P(UpperHybridLayerSlow, ThatAppearsOrSteepensDuringTheRunSendsNone) {
  // Each plasma becomes the static pedestal at t = 5 ns. The first starts too thin to hold a layer.
  // The second starts as a ramp whose layer is a tenth as steep.
  const std::string pedestal = accuracy_case("filter_pedestal_cw");
  const auto backend = backend_of(GetParam());
  const Plan still = plan_of(pedestal, {"duration_s=5e-9"});
  const Complex expected = run_unchecked(still, *backend).reception->channels[0].co.back();
  for (const std::string start : {"1e18", "1.8e19+4e20*x"}) {
    const Plan plan = plan_of(
        pedestal, {"plasma.density_m3=" + start, "plasma.max_density_m3=5.1e19", "duration_s=21e-9",
                   R"(plasma.fluctuations=[{"type": "formula", "relative": ")"
                   "(1+tanh((t-5e-9)/1e-9))/2*(2.5e19*(1+tanh((x-0.02)/0.004))/(" +
                       start + R"j()-1)"}])j"});
    const std::int64_t first = plan.problem.filter_interval;
    EXPECT_TRUE(first == 0 || first >= 4 * still.problem.filter_interval) << first;
    const std::vector<Complex> found = run_unchecked(plan, *backend).reception->channels[0].co;
    for (std::size_t k = 2 * found.size() / 3; k < found.size(); ++k)
      EXPECT_LT(std::abs(found[k] - expected), milliradian) << start << ", sample " << k;
  }
}

TEST(UpperHybridInterval, FollowsTheLayerAndNotASmallJump) {
  // A ramp holds the layer. In front of it the density jumps, and with it the upper-hybrid
  // frequency, by 4% or 2%.
  const auto interval_behind = [](const std::string& front) {
    return plan_of(R"({"grid": {"length_m": 0.1, "cells": 1000}, "duration_s": 2e-5,
                       "plasma": {"magnetic_field_T": {"z": 1}},
                       "source": {"type": "cw", "frequency_hz": 29e9, "polarization": "X"}})",
                   {"plasma.density_m3=(8e17-2e18*x)*(1-" + front + "*(x<0.02004))"})
        .problem.filter_interval;
  };
  const std::int64_t unbroken = interval_behind("0");
  ASSERT_GT(unbroken, 1000);
  for (const std::string front : {"1", "0.5"}) {
    // The jump counts as at most twice the ramp's steps.
    EXPECT_GE(interval_behind(front), unbroken / 2) << front;
    EXPECT_LE(interval_behind(front), unbroken) << front;
  }
}

/// What the update conserves, as the sum of squares in scheme/filter.hpp.
double energy_of(const Problem& problem, const State& state) {
  const double courant = std::sqrt(problem.stencil.courant_squared);
  const auto square = [](double value) { return value * value; };
  double sum = 0;
  for (std::size_t i = 0; i + 1 < problem.nodes(); ++i) {
    const Terms terms = terms_of(problem.stencil, problem.at(i, problem.wp_dt_squared[i]));
    for (int axis = 0; axis < 3; ++axis) {
      sum += terms.big_w * square(state.v[axis][i] + state.e[axis][i] / 2) +
             (terms.eps - terms.big_w / 4) * square(state.e[axis][i]);
    }
    const double by_gain = courant * (state.e[2][i + 1] - state.e[2][i]);
    const double bz_gain = -courant * (state.e[1][i + 1] - state.e[1][i]);
    sum += state.by[i] * (state.by[i] + by_gain) + state.bz[i] * (state.bz[i] + bz_gain);
  }
  return sum;
}

YEECHO_TEST_ON(UpperHybridFilter, BackendKind::reference, BackendKind::cpu, BackendKind::cuda);

TEST_P(UpperHybridFilter, OnlyTakesEnergyOut) {
  // A short grid, so that no gain can hide behind the losses of many other nodes. Its density jumps
  // by up to twelve decades from node to node, and one node is vacuum.
  constexpr std::size_t nodes = 16;
  constexpr int steps = 20;
  const auto backend = backend_of(GetParam());
  Dice dice(4);
  for (int round = 0; round < 60; ++round) {
    Trial trial =
        random_trial(dice, round % 2 == 0 ? Equations::x_mode : Equations::full, nodes, 0, 1);
    Problem& problem = trial.problem;
    if (round % 3 == 0) {
      problem.wp_dt_squared = dice.values(nodes, -11, 1);
      for (double& w : problem.wp_dt_squared) w = std::pow(10, w);
    }
    problem.wp_dt_squared[dice.between(0, nodes - 1)] = 0;
    const Problem* const batch[] = {&problem};
    const auto stepper = backend->load(batch);
    const auto step_from = [&](const State& state, std::int64_t filter_interval) {
      const double silence[1] = {};
      double ez[1];
      double ey[1];
      const PortSignals port[] = {
          {0, silence, ez, std::span(ey).first(problem.equations == Equations::full ? 1 : 0)}};
      stepper->set_state(0, state);
      stepper->set_filter_interval(0, filter_interval);
      stepper->advance(0, port);
      return stepper->state(0);
    };

    State state = trial.start;
    for (int step = 0; step < steps; ++step) {
      const double unfiltered = energy_of(problem, step_from(state, 0));
      state = step_from(state, 1);
      // No tolerance is needed: a random state loses far more than the rounding of the sums.
      ASSERT_LT(energy_of(problem, state), unfiltered) << "round " << round << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace yeecho::tests
