#include "solver/fdtd2d/scheme/antennas.hpp"

#include <numeric>

namespace yeecho::fdtd2d {
namespace {

/// A beam's plane waves are taken until their amplitude has fallen by this exponent.
constexpr double faintest_exponent = 21;

/// One beam as plane waves.
class PlaneWaves {
 public:
  PlaneWaves(const Grid& grid, double frequency, const Beam& beam)
      : grid_(grid), k_(2 * pi * frequency / speed_of_light) {
    const double focusing = std::pow(k_ * beam.waist, 2) / 2;
    const double widest = std::acos(std::max(1 - faintest_exponent / focusing, -1.0));
    const double low = std::max(beam.elevation - widest, -pi / 2);
    const double high = std::min(beam.elevation + widest, pi / 2);
    // A finite sum repeats the beam at some distance, which must lie well outside the grid.
    const double distance = std::abs(grid.y(0) - beam.y) + std::abs(grid.y(grid.columns) - beam.y) +
                            std::abs(grid.x(grid.launch_line())) + std::abs(beam.focus) +
                            8 * beam.waist;
    const int count = static_cast<int>(1.5 * (high - low) * k_ * distance / (2 * pi)) + 16;
    const double step = (high - low) / count;
    for (int n = 0; n < count; ++n) {
      const double angle = low + (n + 0.5) * step;
      const double away = 1 - std::cos(angle - beam.elevation);
      const double size = std::exp(-focusing * away);
      waves_.push_back(
          {std::cos(angle), std::sin(angle),
           std::polar(size * step, k_ * (beam.focus * away - beam.y * std::sin(angle)))});
      amplitude += size * step;
      power += size * size * step;
    }
  }

  /// The field along a row. That of Ey has the factor cos p on each wave.
  [[nodiscard]] std::vector<Complex> along(double row, bool has_cosine) const {
    std::vector<Complex> field(grid_.columns);
    for (const Wave& wave : waves_) {
      Complex value =
          wave.amplitude * std::polar(has_cosine ? wave.nx : 1,
                                      k_ * (wave.nx * grid_.x(row) + wave.ny * grid_.y(0)));
      const Complex turn = std::polar(1.0, k_ * wave.ny * grid_.aspect * grid_.cell);
      for (Complex& sum : field) {
        sum += value;
        value *= turn;
      }
    }
    return field;
  }

  double amplitude = 0;
  double power = 0;

 private:
  struct Wave {
    double nx;
    double ny;
    Complex amplitude;
  };

  const Grid& grid_;
  double k_;
  std::vector<Wave> waves_;
};

/// One neighbour in a difference along x: how many rows away it is, and its weight.
struct Tap {
  int offset;
  double weight;
};

/// What a difference along x misses of the launched field, where it reaches across the launch line.
/// `launched` holds that field on the source's rows.
std::vector<Complex> across_line(const std::vector<std::vector<Complex>>& launched,
                                 std::span<const Tap> taps) {
  const std::size_t columns = launched.front().size();
  std::vector<Complex> source(source_rows * columns);
  for (int row = 0; row < source_rows; ++row) {
    for (const auto [offset, weight] : taps) {
      const int sign = int{row >= reach} - int{row + offset >= reach};
      for (std::size_t j = 0; sign != 0 && j < columns; ++j)
        source[row * columns + j] += sign * weight * launched[row + offset][j];
    }
  }
  return source;
}

}  // namespace

Antennas::Antennas(const Grid& grid, double frequency, std::span<const Beam> beams)
    : wavenumber(2 * pi * frequency / speed_of_light * grid.cell),
      along_x(fitted_stencil(Axis::x, wavenumber, grid.highest_index, 1)),
      along_y(fitted_stencil(Axis::y, wavenumber, grid.highest_index, grid.aspect)) {
  const PlaneWaves launch(grid, frequency, beams.front());
  amplitude = launch.amplitude;
  power = launch.power;
  const auto launched = [&](bool is_ey) {
    std::vector<std::vector<Complex>> rows(source_rows);
    for (int row = 0; row < source_rows; ++row)
      rows[row] = launch.along(grid.front + row - (is_ey ? 0.5 : 0), is_ey);
    return rows;
  };
  std::vector<Tap> of_ez, of_ey, of_bz;
  for (int m = 0; m < reach; ++m) {
    of_ez.insert(of_ez.end(), {{m + 1, along_x.second[m]}, {-m - 1, along_x.second[m]}});
    of_ey.insert(of_ey.end(), {{m + 1, -along_x.first[m]}, {-m, along_x.first[m]}});
    of_bz.insert(of_bz.end(), {{m, -along_x.first[m]}, {-m - 1, along_x.first[m]}});
  }
  if (grid.mode == Mode::o) {
    source[0] = across_line(launched(false), of_ez);
  } else {
    source = {across_line(launched(true), of_ey), across_line(launched(false), of_bz)};
  }

  // A wave that comes back has E = -Bz, where the launched one has E = Bz.
  const double sign = grid.mode == Mode::o ? 1 : -1;
  for (const Beam& beam : beams) {
    const PlaneWaves receiver(grid, frequency, beam);
    for (Complex& weight : weights.emplace_back(receiver.along(grid.listening_row(), true)))
      weight *= sign * wavenumber * grid.aspect / (2 * pi * std::sqrt(receiver.power * power));
  }
}

std::vector<Complex> Antennas::receive(std::span<const Complex> row) const {
  std::vector<Complex> signals;
  signals.reserve(weights.size());
  for (const std::vector<Complex>& antenna : weights)
    signals.push_back(std::inner_product(antenna.begin(), antenna.end(), row.begin(), Complex()));
  return signals;
}

}  // namespace yeecho::fdtd2d
