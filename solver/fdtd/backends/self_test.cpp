#include "solver/fdtd/backends/choose.hpp"

#include <cmath>
#include <limits>

#include "solver/core/errors.hpp"
#include "solver/fdtd/backends/cpu/cpu_backend.hpp"

namespace yeecho::fdtd {
namespace {

constexpr std::size_t nodes = 1009;  // A prime, which no tile divides.
constexpr std::size_t steps = 301;

/// Values between 0 and twice `mean` that differ from each node to the next.
std::vector<double> rough(std::size_t count, double mean) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i)
    values[i] = mean * (1 + std::sin(static_cast<double>(i * i) + mean));
  return values;
}

Problem small_problem(Equations equations) {
  Problem problem;
  problem.equations = equations;
  problem.stencil = {4, 0.984375};
  problem.cells = nodes - 100;
  problem.wp_dt_squared = rough(nodes, 0.02);
  if (equations != Equations::o_mode) problem.wc_dt[1] = rough(nodes, 0.1);
  if (equations == Equations::full) problem.wc_dt[0] = problem.wc_dt[2] = rough(nodes, 0.05);
  problem.e_damping = problem.b_damping = std::vector<double>(100, 0.99);
  problem.filter_interval = equations == Equations::o_mode ? 0 : 256;
  return problem;
}

/// The received signals and the final fields, end to end.
std::vector<double> outcome(const Backend& backend, const Problem& problem) {
  const Problem* const batch[] = {&problem};
  const auto stepper = backend.load(batch);
  State start(nodes);
  start.e[2] = rough(nodes, 1);
  stepper->set_state(0, start);

  const std::vector<double> launched = rough(steps, 0.5);
  std::vector<double> all((problem.equations == Equations::full ? 2 : 1) * steps,
                          std::numeric_limits<double>::quiet_NaN());
  const PortSignals port[] = {
      {0, launched, std::span(all).first(steps), std::span(all).subspan(steps)}};
  stepper->advance(0, port);
  const State end = stepper->state(0);
  for (const auto& field : {end.e[0], end.e[1], end.e[2], end.by, end.bz}) {
    all.insert(all.end(), field.begin(), field.end());
  }
  return all;
}

}  // namespace

void self_test(const Backend& backend) {
  // Far above the rounding error of so few steps, and far below that of the next lower precision.
  const double tolerance = backend.precision() == Precision::single_precision ? 1e-3 : 1e-11;
  const auto cpu = make_cpu_backend({.precision = backend.precision()});
  for (const Equations equations : {Equations::o_mode, Equations::x_mode, Equations::full}) {
    const Problem problem = small_problem(equations);
    const std::vector<double> found = outcome(backend, problem);
    const std::vector<double> expected = outcome(*cpu, problem);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (std::abs(found[i] - expected[i]) <= tolerance) continue;
      fail_self_test(backend.device(), found[i], expected[i]);
    }
  }
}

}  // namespace yeecho::fdtd
