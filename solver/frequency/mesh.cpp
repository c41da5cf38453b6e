#include "solver/frequency/mesh.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "solver/core/limits.hpp"
#include "solver/experiment/polarization.hpp"
#include "solver/plasma/density_sampler.hpp"
#include "solver/plasma/turbulence_field.hpp"

namespace yeecho::frequency {
namespace {

/// The vacuum phase across an interval of the first mesh, at the highest frequency.
constexpr double first_interval_phase = 1.5;
/// A line of few wavelengths still has a profile to follow.
constexpr double fewest_intervals = 256;
/// The phase of the finest turbulence across an interval.
constexpr double eddy_phase = 2;
/// Each interval may add this fraction of the tolerance to k h times its fourth difference. That is
/// twelve times the error of its coarse step.
constexpr double interval_fraction = 0.1;
/// Halving a mesh only halves the error of a jump, so a jump is placed this much more exactly.
constexpr double jump_fraction = 0.01;
/// The step's error from the square of the slope is (k h)³ (change of X)² over about this.
constexpr double slope_error_divisor = 240;
/// No interval is shorter than this fraction of the line of sight.
constexpr double shortest_fraction = 1e-13;

using Five = std::span<const double, points_per_interval + 1>;

double fourth_difference(Five f) { return std::abs(f[0] + f[4] - 4 * (f[1] + f[3]) + 6 * f[2]); }

double spread(Five f) {
  const auto [least, most] = std::ranges::minmax(f);
  return most - least;
}

bool is_jump(Five f) { return 2 * fourth_difference(f) > spread(f); }

/// The polynomial through five values, at s from 0 to 4.
double quartic(Five f, double s) {
  const double d1 = f[1] - f[0];
  const double d2 = f[2] - 2 * f[1] + f[0];
  const double d3 = f[3] - 3 * (f[2] - f[1]) - f[0];
  const double d4 = f[0] + f[4] - 4 * (f[1] + f[3]) + 6 * f[2];
  return f[0] + s * (d1 + (s - 1) * 0.5 * (d2 + (s - 2) * (1.0 / 3) * (d3 + (s - 3) * 0.25 * d4)));
}

double wavenumber(double frequency) { return 2 * pi * frequency / speed_of_light; }

/// Deep in overdense plasma, a change of the permittivity matters less.
double shielding(Five density, double highest_cutoff) {
  return 1 / std::max(1.0, std::ranges::min(density) / highest_cutoff);
}

/// One quantity of the plasma, with its values at places that the mesh must not overlook.
struct Quantity {
  double weight = 0;  ///< About how much one unit of it changes the permittivity.
  std::vector<double> x;
  std::vector<double> values;

  /// How far the test values inside an interval lie from the polynomial through its points.
  [[nodiscard]] double miss(double from, double to, Five f) const {
    const double per_length = points_per_interval / (to - from);
    double largest = 0;
    for (auto at = std::ranges::upper_bound(x, from); at != x.end() && *at < to; ++at)
      largest = std::max(largest,
                         std::abs(values[at - x.begin()] - quartic(f, (*at - from) * per_length)));
    return largest;
  }
};

Quantity quantity_of(const Profile& profile, double weight) {
  const auto* table = std::get_if<Table>(&profile);
  return table == nullptr ? Quantity{weight, {}, {}}
                          : Quantity{weight, table->x(), table->values()};
}

/// The rows of every table that the density depends on, where they are at `time`.
std::vector<double> density_rows(const Experiment& experiment, double time) {
  const Plasma& plasma = experiment.plasma;
  const double shift = plasma.displacement ? plasma.displacement->value(time) : 0;
  std::vector<double> rows;
  const auto add = [&](const std::vector<double>& more) {
    for (const double x : more) {
      if (x + shift > 0 && x + shift < experiment.length) rows.push_back(x + shift);
    }
  };
  add(quantity_of(plasma.density, 0).x);
  for (const Fluctuation& term : plasma.fluctuations) {
    if (const auto* turbulence = std::get_if<Turbulence>(&term))
      add(quantity_of(turbulence->rms, 0).x);
    if (const auto* replay = std::get_if<Replay>(&term)) add(replay->frames->x);
  }
  std::ranges::sort(rows);
  return rows;
}

class Refiner {
 public:
  Refiner(const Experiment& experiment, double time, double tolerance, std::size_t scan_points)
      : plasma_(experiment.plasma),
        band_(experiment.band()),
        time_(time),
        limit_(interval_fraction * tolerance),
        shortest_(shortest_fraction * experiment.length),
        rows_(density_rows(experiment, time)) {
    std::vector<double> tested(scan_points + rows_.size());
    std::ranges::merge(evenly_spaced(0, experiment.length, scan_points), rows_, tested.begin());
    std::vector<double> density = density_at(tested);
    const double omega = 2 * pi * band_.low;
    const double per_tesla = elementary_charge / (electron_mass * omega);
    const auto& [bx, by, bz] = plasma_.magnetic_field;
    quantities_ = {Quantity{1 / cutoff_density(band_.low), std::move(tested), std::move(density)},
                   quantity_of(plasma_.temperature, plasma_.electrons.mass_at_cutoff(1, 0) - 1),
                   quantity_of(plasma_.collision_rate, 1 / omega),
                   quantity_of(bx, per_tesla),
                   quantity_of(by, per_tesla),
                   quantity_of(bz, per_tesla)};
  }

  /// Takes pairs of edges, and returns the two parts of each interval that is too long.
  std::vector<double> split(const std::vector<double>& pairs, Mesh& mesh) const {
    std::vector<double> x;
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      const std::vector<double> points = points_between({&pairs[i], 2});
      x.insert(x.end(), points.begin() + (!x.empty() && x.back() == pairs[i] ? 1 : 0),
               points.end());
    }
    PlasmaSamples samples = sample(plasma_, x);
    if (time_ != 0) samples.density = density_at(x);

    std::vector<double> parts;
    std::size_t first = 0;
    for (std::size_t i = 0; i < pairs.size(); i += 2, first += points_per_interval) {
      if (x[first] != pairs[i]) ++first;
      if (!is_too_long(samples, first, mesh)) continue;
      const double cut = place_to_cut(pairs[i], pairs[i + 1]);
      mesh.edges.push_back(cut);
      parts.insert(parts.end(), {pairs[i], cut, cut, pairs[i + 1]});
    }
    return parts;
  }

 private:
  [[nodiscard]] std::vector<double> density_at(const std::vector<double>& x) const {
    return time_ == 0 ? first_density(plasma_, x) : DensitySampler(plasma_, x).at(time_);
  }

  bool is_too_long(const PlasmaSamples& samples, std::size_t first, Mesh& mesh) const {
    const double from = samples.x[first];
    const double to = samples.x[first + points_per_interval];
    if (to - from < shortest_) return false;
    const auto five = [&](const std::vector<double>& values) {
      return Five(&values[first], Five::extent);
    };
    const auto& [bx, by, bz] = samples.magnetic_field;
    const std::array columns{five(samples.density),
                             five(samples.temperature),
                             five(samples.collision_rate),
                             five(bx),
                             five(by),
                             five(bz)};
    const double phase = wavenumber(band_.low) * (to - from);
    const double shield = shielding(columns[0], highest_cutoff_);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const Five f = columns[column];
      const double weight = quantities_[column].weight * shield;
      const double error = phase * weight * fourth_difference(f);
      if (error > limit_ || (error > jump_fraction * limit_ && is_jump(f))) return true;
      if (phase * weight * quantities_[column].miss(from, to, f) > limit_) {
        mesh.has_hidden_detail = true;
        return true;
      }
    }
    const double change = quantities_[0].weight * shield * spread(columns[0]);
    return phase * phase * phase * change * change > slope_error_divisor * limit_;
  }

  /// A table has a kink at each row, which costs nothing at the edge of an interval.
  [[nodiscard]] double place_to_cut(double from, double to) const {
    const double middle = (from + to) / 2;
    auto row = std::ranges::lower_bound(rows_, middle);
    if (row != rows_.begin() && (row == rows_.end() || middle - row[-1] < *row - middle)) --row;
    return row != rows_.end() && *row > from + shortest_ && *row < to - shortest_ ? *row : middle;
  }

  const Plasma& plasma_;
  Band band_;
  double highest_cutoff_ = cutoff_density(band_.high);
  double time_;
  double limit_;
  double shortest_;
  std::vector<double> rows_;
  std::array<Quantity, 6> quantities_;
};

std::vector<double> subdivided(std::span<const double> edges, int parts) {
  std::vector<double> x;
  x.reserve((edges.size() - 1) * parts + 1);
  for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
    for (int k = 0; k < parts; ++k) x.push_back(edges[i] + (edges[i + 1] - edges[i]) * k / parts);
  }
  x.push_back(edges.back());
  return x;
}

}  // namespace

std::vector<double> Mesh::edges_at(int level) const { return subdivided(edges, 1 << level); }

std::vector<double> points_between(std::span<const double> edges) {
  return subdivided(edges, points_per_interval);
}

double first_intervals(const Experiment& experiment) {
  double per_metre = wavenumber(experiment.band().high) / first_interval_phase;
  for (const Fluctuation& term : experiment.plasma.fluctuations) {
    if (const auto* turbulence = std::get_if<Turbulence>(&term))
      per_metre = std::max(per_metre, highest_wavenumber(*turbulence) / eddy_phase);
  }
  return std::max(fewest_intervals, std::ceil(per_metre * experiment.length));
}

Mesh make_mesh(const Experiment& experiment, double time, double tolerance, std::size_t scan_points,
               std::vector<double> edges) {
  const Refiner refiner(experiment, time, tolerance, scan_points);
  if (edges.empty())
    edges = evenly_spaced(0, experiment.length,
                          static_cast<std::size_t>(first_intervals(experiment)) + 1);
  Mesh mesh{std::move(edges)};
  std::vector<double> pairs;
  for (std::size_t i = 1; i < mesh.edges.size(); ++i)
    pairs.insert(pairs.end(), {mesh.edges[i - 1], mesh.edges[i]});
  while (!pairs.empty()) {
    if (mesh.edges.size() * points_per_interval > limits::cells) {
      throw InputError("plasma",
                       "has more detail than the frequency-domain solver can follow; smooth the "
                       "profiles, or loosen grid.phase_tolerance_rad");
    }
    pairs = refiner.split(pairs, mesh);
  }
  std::ranges::sort(mesh.edges);
  return mesh;
}

bool has_jump(const Slab& slab, std::span<const double> density, const Band& band,
              double tolerance) {
  const double limit = tolerance * cutoff_density(band.low) / wavenumber(band.low);
  const double highest_cutoff = cutoff_density(band.high);
  for (std::size_t first = 0; first + 1 < density.size(); first += points_per_interval) {
    const Five f(&density[first], Five::extent);
    const double error =
        (slab.points[first + points_per_interval].x - slab.points[first].x) * fourth_difference(f);
    if (error > limit && error * shielding(f, highest_cutoff) > limit && is_jump(f)) return true;
  }
  return false;
}

std::vector<MeshPoint> mesh_points(const PlasmaSamples& plasma, double angle) {
  const AntennaFrame frame(angle);
  std::vector<MeshPoint> points;
  points.reserve(plasma.x.size());
  for (std::size_t i = 0; i < plasma.x.size(); ++i) {
    const auto [per_density, wc, nu] = frame.from_user(plasma.local(i, 1));
    points.push_back({plasma.x[i], per_density, {wc[0], wc[1], wc[2]}, nu});
  }
  return points;
}

}  // namespace yeecho::frequency
