// Times the kernels of the two-dimensional solver alone, and prints their updates a second in
// O and in X mode, as JSON.
//     plane_kernels BACKEND [ROWS COLUMNS [double]]

#include <fmt/format.h>

#include <future>
#include <latch>

#include "solver/core/stopwatch.hpp"
#include "solver/fdtd2d/backends/backend.hpp"

namespace yeecho::fdtd2d {
namespace {

/// A full batch of frames of a ramp.
double updates_a_second(const Backend& backend, Mode mode, Precision precision, int rows,
                        int columns) {
  const Grid grid{.mode = mode,
                  .cell = 1e-3,
                  .rows = rows,
                  .columns = columns,
                  .first_x = -0.025,
                  .first_y = -5e-4 * columns,
                  .front = 17,
                  .back = 0,
                  .side = 22};
  Medium medium{{}, std::vector(grid.size(), 0.6), {}};
  for (int i = 0; i < rows; ++i)
    medium.x.insert(
        medium.x.end(), columns,
        std::max(i - grid.first_plasma_row(), 0) * (mode == Mode::o ? 1.2 : 0.45) / rows);
  const Beam beam{.elevation = 0.2, .waist = 0.02};
  const Frame frame(grid, std::make_shared<Antennas>(grid, 6e10, std::span(&beam, 1)), medium,
                    2 * round_unit);

  // As in a run, a GPU has several steppers, so that one's last warps do not leave it idle.
  const int steppers = backend.is_accelerator() ? 3 : 1;
  const int frames =
      static_cast<int>(backend.cells_at_once(steppers) / static_cast<double>(grid.size())) + 1;
  constexpr int rounds = 8;
  constexpr int advances = 4;
  std::latch loaded(steppers);
  const auto work = [&] {
    const auto stepper = backend.stepper(precision, {.steppers = steppers});
    std::vector<std::unique_ptr<Fields>> fields(frames);
    std::vector<Fields*> batch;
    batch.reserve(fields.size());
    for (auto& one : fields) batch.push_back((one = stepper->load(frame, medium)).get());
    stepper->advance(batch, 1);
    loaded.arrive_and_wait();
    const Stopwatch stopwatch;
    for (int k = 0; k < advances; ++k) stepper->advance(batch, rounds);
    return stopwatch.seconds();
  };
  std::vector<std::future<double>> workers(steppers);
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  double seconds = 0;
  for (auto& worker : workers) seconds = std::max(seconds, worker.get());
  return static_cast<double>(grid.size()) * steppers * frames * advances * rounds *
         frame.round_steps / seconds;
}

}  // namespace
}  // namespace yeecho::fdtd2d

int main(int count, char** words) try {
  using namespace yeecho;
  const auto backend = count > 1 && words[1] == std::string("cuda") ? fdtd2d::make_cuda_backend(0)
                                                                    : fdtd2d::make_cpu_backend();
  // By default, about the grid of a Doppler reflectometer.
  const int rows = count > 3 ? std::stoi(words[2]) : 272;
  const int columns = count > 3 ? std::stoi(words[3]) : 368;
  const auto rates = [&](Precision precision) {
    return fmt::format("[{:.4g}, {:.4g}]",
                       fdtd2d::updates_a_second(*backend, Mode::o, precision, rows, columns),
                       fdtd2d::updates_a_second(*backend, Mode::x, precision, rows, columns));
  };
  fmt::print("{}\n", rates(count > 4 ? Precision::double_precision : Precision::single_precision));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
