#include "solver/fdtd2d/run/wave.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "solver/core/lagrange.hpp"
#include "solver/fdtd2d/run/frame_solver.hpp"
#include "solver/fdtd2d/scheme/upper_hybrid.hpp"

namespace yeecho::fdtd2d {
namespace {

/// The field has settled if it changes by this fraction of the tolerance in one wait for the echo.
constexpr double field_fraction = 0.2;
constexpr int most_field_waits = 40;
/// A polynomial through this many nodes is right to 4e-4 at six cells a wavelength.
constexpr int lagrange_nodes = 10;

using Planes = std::vector<std::vector<Complex>>;

/// The nodes and the weights that give the value at a place, in cells.
struct Interpolant {
  int first;
  std::array<double, lagrange_nodes> weights;

  /// It takes only the nodes from `begin` up to `end`.
  Interpolant(double place, int begin, int end)
      : first(std::clamp(static_cast<int>(std::floor(place)) - lagrange_nodes / 2 + 1, begin,
                         end - lagrange_nodes)),
        weights(lagrange_weights<lagrange_nodes>(place - first)) {}
};

/// A field whose nodes lie so many cells below the grid's, on the map's nodes.
std::vector<Complex> on_map(const std::vector<Complex>& field, const Grid& grid, double lower_x,
                            double lower_y, const PlasmaMap& map) {
  std::vector<Interpolant> columns;
  columns.reserve(map.y.size());
  for (const double y : map.y)
    columns.emplace_back((y - grid.first_y) / (grid.aspect * grid.cell) + lower_y, 0, grid.columns);
  std::vector<Complex> values;
  values.reserve(map.x.size() * map.y.size());
  for (const double x : map.x) {
    const Interpolant rows((x - grid.first_x) / grid.cell + lower_x, grid.launch_line(), grid.rows);
    std::vector<Complex> line(grid.columns);
    for (int k = 0; k < lagrange_nodes; ++k) {
      const Complex* row = &field[static_cast<std::size_t>(rows.first + k) * grid.columns];
      for (int j = 0; j < grid.columns; ++j) line[j] += rows.weights[k] * row[j];
    }
    for (const Interpolant& column : columns)
      values.push_back(std::inner_product(column.weights.begin(), column.weights.end(),
                                          &line[column.first], Complex()));
  }
  return values;
}

class WaveSolver {
 public:
  WaveSolver(const Plan& plan, const Settings& settings, const Backend& backend, int threads)
      : plan_(plan),
        settings_(settings),
        threads_(threads),
        stepper_(backend.stepper(settings.precision, {.threads = threads})) {
    const Points points(plan.experiment, plan.map.x, plan.map.y);
    plasma_ = sample(plan.experiment.plasma, points.x, points.y);
  }

  /// A small dn changes the echo by the integral of (i k/2) E~ . (eps - 1) E dn / (n P). E~ is the
  /// field in the reversed static field, and P is the wavelength times the integral of |a|².
  WaveField solve(double frequency, const Progress& progress) {
    prepare_scene(frequency);
    const bool is_o = plan_.mode() == Mode::o;
    const Planes e = steady_field(frequency, 1, progress.part(0, is_o ? 1 : 0.5));
    const Planes adjoint = is_o ? e : steady_field(frequency, -1, progress.part(0.5, 1));
    const auto antennas = scene_->antennas(frequency);
    const double omega = 2 * pi * frequency;
    const Complex factor(0, pi * std::pow(frequency / speed_of_light, 2) / antennas->power);

    const std::size_t nodes = e.front().size();
    WaveField wave{frequency, {}, std::vector<Complex>(nodes), plan_.map.y.size()};
    wave.e.fill(std::vector<Complex>(nodes));
    for (std::size_t i = 0; i < nodes; ++i) {
      const LocalPlasma local = in_plane(plasma_, i, 1);
      const Complex u(1, local.nu / omega);
      const double y = local.wc[2] / omega;
      const Complex overlap =
          is_o ? e[0][i] * e[0][i] / u
               : (u * (adjoint[0][i] * e[0][i] + adjoint[1][i] * e[1][i]) -
                  Complex(0, y) * (adjoint[0][i] * e[1][i] - adjoint[1][i] * e[0][i])) /
                     (u * u - y * y);
      wave.sensitivity[i] = -factor * overlap * (local.wp_squared / (omega * omega));
      for (std::size_t k = 0; k < e.size(); ++k)
        wave.e.at(is_o ? 2 : k)[i] = e[k][i] / antennas->amplitude;
    }
    return wave;
  }

  LargestError unsettled;

 private:
  void prepare_scene(double frequency) {
    const int part = part_of(plan_, frequency);
    if (scene_ && part == part_) return;
    part_ = part;
    const Band band = band_of_part(plan_, part);
    Box box = plan_.survey->box(band, plan_.numerics.tolerance, settings_.level);
    box = {.back = plan_.experiment.length,
           .is_open = plan_.experiment.far_end != FarEnd::wall,
           .lowest_y = std::min(box.lowest_y, plan_.map.y.front()),
           .highest_y = std::max(box.highest_y, plan_.map.y.back()),
           .highest_index = box.highest_index,
           .side_index = box.side_index,
           .back_index = box.back_index,
           .wait = box.wait + 2 * box.front / speed_of_light};
    scene_.emplace(plan_, box, grid_for(plan_, settings_, band, box), threads_);
  }

  /// On the map, with the static field times `sign`.
  Planes steady_field(double frequency, double sign, const Progress& progress) {
    const Grid& grid = scene_->grid;
    const auto antennas = scene_->antennas(frequency);
    DensitySampler sampler = scene_->sampler();
    Medium medium = scene_->medium(sampler, frequency, 0);
    for (double& y : medium.y) y *= sign;
    if (grid.mode == Mode::x) absorb_at_upper_hybrid(grid, antennas->wavenumber, medium);
    Frame frame(grid, antennas, medium, settings_.round_steps());
    frame.put_rounds_in_quadrature();
    const auto fields = stepper_->load(frame, medium);

    const double wait = (fade_periods + scene_->box.wait * frequency) / frame.periods_in_round();
    Planes field;
    double change = HUGE_VAL;
    for (int waits = 1;
         waits <= most_field_waits && change > field_fraction * plan_.numerics.tolerance; ++waits) {
      while (static_cast<double>(fields->rounds) < waits * wait) {
        if (!progress.goes_on(1 - std::pow(0.5, waits - 1))) throw Stopped();
        stepper_->advance(std::array{fields.get()}, rounds_at_once(plan_));
      }
      const Planes before = std::exchange(field, complex_field(*fields));
      if (!before.empty()) change = relative_distance(field, before);
    }
    unsettled.take({change, frequency});
    if (grid.mode == Mode::o) return {on_map(field[0], grid, 0, 0, plan_.map)};
    return {on_map(field[0], grid, 0, 0.5, plan_.map), on_map(field[1], grid, 0.5, 0, plan_.map)};
  }

  /// It takes one more round.
  Planes complex_field(Fields& fields) const {
    const Frame& frame = fields.frame;
    const auto phasor = [&] {
      return std::polar(1.0, frame.angle * static_cast<double>(fields.rounds * frame.round_steps));
    };
    const Complex first_phasor = phasor();
    const std::vector<std::vector<double>> first = fields.electric();
    stepper_->advance(std::array{&fields}, 1);
    const Complex second_phasor = phasor();
    const std::vector<std::vector<double>> second = fields.electric();
    Planes planes(first.size(), std::vector<Complex>(frame.grid->size()));
    for (std::size_t k = 0; k < planes.size(); ++k) {
      for (std::size_t i = 0; i < planes[k].size(); ++i)
        planes[k][i] = first[k][i] * first_phasor + second[k][i] * second_phasor;
    }
    return planes;
  }

  static double relative_distance(const Planes& a, const Planes& b) {
    double distance = 0;
    double size = 0;
    for (std::size_t k = 0; k < a.size(); ++k) {
      for (std::size_t i = 0; i < a[k].size(); ++i) {
        distance += norm(a[k][i] - b[k][i]);
        size += norm(a[k][i]);
      }
    }
    return std::sqrt(distance / size);
  }

  const Plan& plan_;
  Settings settings_;
  int threads_;
  std::unique_ptr<Stepper> stepper_;
  PlasmaSamples plasma_;
  int part_ = 0;
  std::optional<Scene> scene_;
};

}  // namespace

Warnings solve_waves(const Plan& plan, const Settings& settings, const Backend& backend,
                     int threads, const std::function<void(const WaveField&)>& sink,
                     const Progress& progress) {
  const std::vector<double> frequencies = wave_frequencies(plan.experiment);
  WaveSolver solver(plan, settings, backend, threads);
  const double step = 1 / static_cast<double>(frequencies.size());
  for (double done = 0; const double frequency : frequencies) {
    sink(solver.solve(frequency, progress.part(done, done + step)));
    done += step;
  }
  if (solver.unsettled.error <= plan.numerics.tolerance) return {};
  return {
      {"late_echo", "output.wave",
       fmt::format(
           "the plasma still rings at {:.5g} GHz, so /wave is off by about {:.2g} of its rms; the "
           "signals are not affected. Some plasma.collision_rate_per_s damps that",
           solver.unsettled.frequency / 1e9, solver.unsettled.error)}};
}

}  // namespace yeecho::fdtd2d
