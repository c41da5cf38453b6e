#include "solver/fdtd2d/backends/backend.hpp"

namespace yeecho::fdtd2d {
namespace {

/// A tilted beam on a ramp that ends at the wall. It is wider than one warp's strip.
std::vector<Complex> heard_in_small_frame(const Backend& backend, Mode mode, Precision precision) {
  constexpr double frequency = 6e10;
  const Grid grid{.mode = mode,
                  .cell = 8e-4,
                  .aspect = 1.25,
                  .rows = 70,
                  .columns = 128,
                  .first_x = -0.0144,
                  .first_y = -0.064,
                  .front = 10,
                  .back = 0,
                  .side = 12};
  Medium medium;
  for (int i = 0; i < grid.rows; ++i) {
    for (int j = 0; j < grid.columns; ++j) {
      medium.x.push_back(std::max(i - grid.first_plasma_row(), 0) * (0.004 + 1e-5 * j));
      medium.y.push_back(0.5);
      medium.z.push_back(0.01);
    }
  }
  const Beam beam{.y = 0.01, .elevation = 0.2, .waist = 0.015};
  const Frame frame(grid, std::make_shared<Antennas>(grid, frequency, std::span(&beam, 1)), medium,
                    2 * round_unit);
  const auto stepper = backend.stepper(precision, {});
  const auto fields = stepper->load(frame, medium);
  return stepper->advance(std::array{fields.get()}, 9).front();
}

}  // namespace

std::vector<std::vector<Complex>> Stepper::advance(std::span<Fields* const> batch, int rounds) {
  std::vector<std::vector<Complex>> heard = step(batch, rounds);
  for (std::size_t k = 0; k < batch.size(); ++k) {
    batch[k]->rounds += rounds;
    double power = 0;
    for (const Complex& value : heard.at(k)) power += norm(value);
    if (!std::isfinite(power))
      throw RunError(
          "the fields are no longer finite; try --backend reference, and report this case");
    // Even in vacuum the launch leaks a little, so no true field is 0.
    if (power == 0)
      throw RunError(
          "the fields stayed at zero, so the backend does not work; try another --backend");
  }
  return heard;
}

void self_test(const Backend& backend) {
  const auto cpu = make_cpu_backend();
  for (const Precision precision : {Precision::single_precision, Precision::double_precision}) {
    // Far above the rounding of so few steps, and far below that of the next lower precision.
    const double tolerance = precision == Precision::single_precision ? 1e-4 : 1e-11;
    for (const Mode mode : {Mode::o, Mode::x}) {
      const std::vector<Complex> expected = heard_in_small_frame(*cpu, mode, precision);
      std::vector<Complex> found = heard_in_small_frame(backend, mode, precision);
      found.resize(expected.size(), NAN);
      for (std::size_t i = 0; i < expected.size(); ++i) {
        if (!(std::abs(found[i] - expected[i]) <= tolerance))
          fail_self_test(backend.device(), std::abs(found[i]), std::abs(expected[i]));
      }
    }
  }
}

Choice<Backend> choose_backend(const BackendRequest& request) {
  check_request(request);
  if (request.kind == BackendKind::reference) return {make_reference_backend(), ""};
  return choose_device<Backend>(
      request, [] { return make_cpu_backend(); },
      [&] { return make_cuda_backend(request.device.value_or(0)); });
}

}  // namespace yeecho::fdtd2d
