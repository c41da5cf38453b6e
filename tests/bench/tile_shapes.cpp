// Times the CUDA kernel alone in many tile shapes, beside the shape that the cost model picks.
// Use it to check that model on another card:  tile_shapes [single]

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cmath>
#include <exception>

#include "solver/backends/cuda/cuda_backend.hpp"
#include "solver/model/errors.hpp"

namespace {

using namespace yeecho;

Problem default_size_problem(CellType type) {
  constexpr std::size_t absorber = 900;
  Problem problem;
  problem.cell_type = type;
  problem.stencil = {4, 0.999};
  problem.cells = 21203;
  problem.plasma.assign(problem.cells + absorber, 1e-3);
  problem.gyration.fill(std::vector<double>(problem.nodes(), 0.02));
  problem.node_damping = problem.link_damping = std::vector<double>(absorber, 0.99);
  return problem;
}

double nanoseconds_a_step(const Backend& backend, const Problem& problem, std::size_t copies) {
  // Taking off a very short stretch leaves out what a launch costs.
  constexpr std::size_t steps = longest_stretch;
  const std::vector<const Problem*> batch(copies, &problem);
  const auto stepper = backend.load(batch);
  std::vector<double> launched(steps);
  for (std::size_t n = 0; n < steps; ++n) launched[n] = std::sin(0.06 * static_cast<double>(n));
  std::vector<double> recorded(2 * steps);
  const auto seconds_for = [&](std::size_t count) {
    std::vector<PortSignals> ports;
    ports.reserve(copies);
    for (std::size_t k = 0; k < copies; ++k) {
      ports.push_back({k, std::span(launched).first(count), std::span(recorded).first(count),
                       std::span(recorded).last(problem.cell_type == CellType::full ? count : 0)});
    }
    const auto start = std::chrono::steady_clock::now();
    stepper->advance(0, ports);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  seconds_for(steps);
  return (std::min(seconds_for(steps), seconds_for(steps)) - seconds_for(2)) / steps * 1e9;
}

void scan(CellType type, Precision precision) {
  const Problem problem = default_size_problem(type);
  const auto chooser = make_cuda_backend({.precision = precision});
  const std::size_t batch = chooser->batch_size(problem);
  for (const std::size_t copies : {std::size_t{1}, batch}) {
    const double chosen = nanoseconds_a_step(*chooser, problem, copies);
    fmt::print("{} cell, {} at once: {:.1f} ns a step, {:.0f}e9 cell updates/s\n",
               type == CellType::o   ? "O"
               : type == CellType::x ? "X"
                                     : "full",
               copies, chosen, static_cast<double>(copies * problem.cells) / chosen);
    using Kind = std::pair<int, int>;
    for (const auto& [kernel, warps] :
         copies == 1 ? std::array{Kind{0, 4}, Kind{2, 4}} : std::array{Kind{1, 4}, Kind{1, 8}}) {
      fmt::print("  kernel {}, {} warps, by overlap:", kernel, warps);
      for (const int overlap : {24, 32, 36, 40, 48, 64, 80, 96, 128}) {
        const cuda::TileShape shape{kernel, warps, overlap, true};
        try {
          fmt::print(
              "  {}: {:.1f}", overlap,
              nanoseconds_a_step(*make_cuda_backend({.precision = precision, .shape = shape}),
                                 problem, copies));
        } catch (const RunError&) {
          fmt::print("  {}: -", overlap);
        }
      }
      fmt::print("\n");
    }
  }
}

}  // namespace

int main(int argc, char** /*argv*/) {
  try {
    for (const CellType type : {CellType::o, CellType::x, CellType::full}) {
      scan(type, argc > 1 ? Precision::single_precision : Precision::double_precision);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
