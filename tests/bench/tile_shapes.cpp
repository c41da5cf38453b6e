// Times the CUDA kernel alone in many tile shapes, beside the shape that the cost model picks.
// Use it to check that model on another card:  tile_shapes [single]

#include <fmt/format.h>

#include <array>

#include <exception>

#include "solver/core/stopwatch.hpp"
#include "solver/fdtd/backends/cuda/cuda_backend.hpp"

namespace {

using namespace yeecho;
using namespace yeecho::fdtd;

Problem uniform_problem(Equations equations, std::size_t cells, std::size_t absorber) {
  Problem problem;
  problem.equations = equations;
  problem.stencil = {4, 0.999};
  problem.cells = cells;
  problem.wp_dt_squared.assign(problem.cells + absorber, 1e-3);
  problem.wc_dt.fill(std::vector<double>(problem.nodes(), 0.02));
  problem.e_damping = problem.b_damping = std::vector<double>(absorber, 0.99);
  return problem;
}

/// Time segments send almost nothing over the bus, so this is the kernel's time.
double nanoseconds_a_step(const Backend& backend, const Problem& problem, std::size_t copies) {
  const auto stepper = backend.load_segments(copies);
  const Tone tone[] = {{5e10}};
  std::vector<std::unique_ptr<SegmentGrid>> grids(copies);
  std::vector<SegmentBlock> blocks(copies);
  std::vector<SegmentBlock*> batch(copies);
  for (std::size_t k = 0; k < copies; ++k) {
    grids[k] = stepper->load(problem, {2e-13, 0}, tone);
    blocks[k].grid = grids[k].get();
    blocks[k].window = {0, 1 << 30, 100};
    batch[k] = &blocks[k];
  }
  const auto seconds_for = [&](int steps) {
    const Stopwatch stopwatch;
    stepper->advance({problem.equations, false, 1, steps, 256}, batch, [] {});
    return stopwatch.seconds();
  };
  // Subtracting the time of a short step block removes the cost of a launch.
  constexpr int few = 256;
  constexpr int many = 8192 + few;
  seconds_for(many);
  return (std::min(seconds_for(many), seconds_for(many)) -
          std::min(seconds_for(few), seconds_for(few))) /
         (many - few) * 1e9;
}

/// One case in ns a step, or a full batch in 1e9 cell updates/s.
std::string timed(const Problem& problem, const CudaOptions& options, bool is_batch) {
  try {
    const auto backend = make_cuda_backend(options);
    const std::size_t copies = is_batch ? backend->batch_size(problem.size()) : 1;
    const double step = nanoseconds_a_step(*backend, problem, copies);
    return is_batch ? fmt::format("{:.0f} ({})", static_cast<double>(copies * problem.cells) / step,
                                  copies)
                    : fmt::format("{:.1f}", step);
  } catch (const std::exception&) {
    return "-";  // There is no such kernel, or the shape does not suit the problem.
  }
}

void scan(const Problem& problem, Precision precision, bool is_batch) {
  fmt::print("{} equations, {} cells, {}: {}\n",
             std::array{"O-mode", "X-mode", "full"}.at(static_cast<std::size_t>(problem.equations)),
             problem.cells, is_batch ? "1e9 updates/s (cases)" : "ns a step",
             timed(problem, {.precision = precision}, is_batch));
  for (const int kernel : is_batch ? std::array{1, 3} : std::array{0, 2}) {
    for (const int warps : {4, 8}) {
      fmt::print("  kernel {}, {} warps, by halo:", kernel, warps);
      for (const int halo : {24, 36, 48, 64, 96, 128}) {
        const cuda::TileShape shape{kernel, warps, halo, true};
        fmt::print("  {}: {}", halo,
                   timed(problem, {.precision = precision, .shape = shape}, is_batch));
      }
      fmt::print("\n");
    }
  }
}

}  // namespace

int main(int argc, char** /*argv*/) {
  const Precision precision = argc > 1 ? Precision::single_precision : Precision::double_precision;
  try {
    const auto keeps_the_gpu_started = make_cuda_backend({});
    for (const Equations equations : {Equations::o_mode, Equations::x_mode, Equations::full}) {
      scan(uniform_problem(equations, 21203, 900), precision, false);
      scan(uniform_problem(equations, 21203, 900), precision, true);
      scan(uniform_problem(equations, 5200, 900), precision, true);
      scan(uniform_problem(equations, 3400, 0), precision, true);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
