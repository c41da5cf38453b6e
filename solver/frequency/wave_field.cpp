#include "solver/frequency/wave_field.hpp"

#include <fmt/format.h>

#include "solver/frequency/ends.hpp"
#include "solver/frequency/kernel/models.hpp"
#include "solver/frequency/kernel/vector_kernel.hpp"

namespace yeecho::frequency {
namespace {

/// The intervals times frequencies that are in memory at once, at about 400 bytes each.
constexpr std::size_t most_in_flight = 1'500'000;

/// A resonance lies between the nodes if eps_xx changes across a cell by more than this fraction of
/// itself.
constexpr double most_change = 0.5;
/// It matters if the weighting function of that cell is this fraction of the whole.
constexpr double noticeable_fraction = 1e-3;

using Vector = std::array<Complex, 3>;

/// (eps - 1) v over the density, which is -(X/n) (U - i Y ×)^-1 v.
Vector polarized(const MeshPoint& point, const PlaneWave& wave, const Vector& v) {
  const double omega = wave.omega.re;
  const Complex u =
      std::bit_cast<Complex>(WaveFactors(wave).u(PlasmaAt<double>{0, 0, 0, 0, point.nu}));
  const std::array y{point.wc[0] / omega, point.wc[1] / omega, point.wc[2] / omega};
  const Complex along = y[0] * v[0] + y[1] * v[1] + y[2] * v[2];
  const Complex scale = -point.wp_squared_per_density /
                        (omega * omega * u * (u * u - y[0] * y[0] - y[1] * y[1] - y[2] * y[2]));
  Vector result;
  for (std::size_t i = 0; i < 3; ++i) {
    const Complex across = y[(i + 1) % 3] * v[(i + 2) % 3] - y[(i + 2) % 3] * v[(i + 1) % 3];
    result[i] = scale * (u * (u * v[i] + Complex(0, 1) * across) - y[i] * along);
  }
  return result;
}

/// A mesh that has the output's nodes among its edges, with the field as it is and reversed.
class FieldMesh {
 public:
  FieldMesh(const SlabSolver& solver, std::size_t nodes, int level)
      : solver_(solver), level_(level) {
    const std::vector<double> x = evenly_spaced(0, solver.experiment().length, nodes);
    std::vector<double> edges;
    std::ranges::set_union(solver.mesh().edges_at(level), x, std::back_inserter(edges));
    for (const double place : x)
      node_edges_.push_back(std::ranges::lower_bound(edges, place) - edges.begin());
    forward_ = solver.batch_on(edges, level);
    Slab reversed = *forward_.slab;
    for (MeshPoint& point : reversed.points) {
      for (double& component : point.wc) component = -component;
    }
    reversed_ = std::make_shared<const Slab>(std::move(reversed));
  }

  [[nodiscard]] std::size_t intervals() const { return node_edges_.back(); }

  /// Fills in fields that have their frequencies. No more than `together` waves are traced at once.
  void solve(std::span<WaveField> fields, std::size_t together, const std::stop_token& stop) const {
    std::vector<Term> terms;
    for (WaveField& field : fields) {
      field.sensitivity.resize(node_edges_.size());
      const bool is_beam = solver_.experiment().source.waist.has_value();
      if (is_beam) terms.push_back({&field, solver_.launch().axis(), 0, true});
      for (const Partial& part : solver_.launch().partials(field.frequency, level_ + 1)) {
        if (part.echo_weight != 0)
          terms.push_back({&field, part.direction, part.echo_weight, !is_beam});
      }
    }
    for (std::size_t first = 0; first < terms.size() && !stop.stop_requested(); first += together)
      add(std::span(terms).subspan(first, std::min(together, terms.size() - first)), stop);
  }

  /// The x of a resonance that the wave reaches, and that is too thin for the nodes.
  [[nodiscard]] std::optional<double> thin_resonance(const WaveField& field) const {
    const PlaneWave wave{{2 * pi * field.frequency, 0}, 0, 0, {}};
    const auto eps_xx = [&](std::size_t node) {
      const std::size_t point = node_edges_[node] * points_per_interval;
      return 1.0 + forward_.densities[point] *
                       polarized(forward_.slab->points[point], wave, {1, 0, 0})[0];
    };
    double whole = 0;
    for (const Complex& value : field.sensitivity) whole += std::sqrt(norm(value));
    Complex before = eps_xx(0);
    for (std::size_t i = 1; i < node_edges_.size(); ++i) {
      const Complex after = eps_xx(i);
      // Only a wave with an Ex feels the resonance.
      if ((before.real() > 0) != (after.real() > 0) && field.e[0][i] != 0.0 &&
          std::abs(after - before) > most_change * std::min(std::abs(after), std::abs(before)) &&
          std::abs(field.sensitivity[i - 1]) + std::abs(field.sensitivity[i]) >
              noticeable_fraction * whole)
        return forward_.slab->points[node_edges_[i] * points_per_interval].x;
      before = after;
    }
    return std::nullopt;
  }

 private:
  /// One plane wave, and what it gives to a field.
  struct Term {
    WaveField* field;
    Direction direction;
    double weight;
    bool is_shown;
  };

  [[nodiscard]] Batch batch_of(std::span<const Term> terms, const std::shared_ptr<const Slab>& slab,
                               double sign) const {
    Batch batch{slab, forward_.densities};
    for (const Term& term : terms) {
      batch.fine.waves.push_back(plane_wave(
          *slab, batch.densities.back(), solver_.experiment().far_end,
          2 * pi * term.field->frequency, {sign * term.direction.ny, sign * term.direction.nz}));
      batch.fine.frames.push_back(0);
    }
    return batch;
  }

  /// E on the nodes, in the antenna's frame.
  [[nodiscard]] std::vector<Vector> field_of(const Batch& batch, std::size_t index,
                                             const std::vector<Outcome>& steps) const {
    const PlaneWave& wave = batch.fine.waves[index];
    Transverse a = scattered(wave, steps.front()).entering;
    std::vector<Vector> field;
    std::size_t edge = 0;
    for (const std::size_t node : node_edges_) {
      for (; edge < node; ++edge) a = to_matrix(steps[edge].through) * a;
      if (a.z == 0.0 && a.y == 0.0) break;
      const Matrix2 reflection =
          to_matrix(edge < steps.size() ? steps[edge].reflection : wave.far_reflection);
      const Transverse e = (1.0 + reflection) * a;
      const Transverse g = (1.0 - reflection) * a;
      const MeshPoint& point = batch.slab->points[edge * points_per_interval];
      const double density = batch.densities[edge * points_per_interval];
      const Complex driven =
          wave.nz * g.z + wave.ny * g.y + density * polarized(point, wave, {0, e.y, e.z})[0];
      field.push_back(
          {driven == 0.0 ? 0.0 : -driven / (1.0 + density * polarized(point, wave, {1, 0, 0})[0]),
           e.y, e.z});
    }
    return field;
  }

  /// The weighting function is i k/(2 Nx) times the adjoint field dotted with (eps - 1) E / n. The
  /// adjoint is launched the opposite way across the slab, in the reversed static field (Piliya and
  /// Popov 2002).
  void add(std::span<const Term> terms, const std::stop_token& stop) const {
    const Batch forward = batch_of(terms, forward_.slab, 1);
    const Batch adjoint = batch_of(terms, reversed_, -1);
    const auto forward_steps = trace(forward, stop);
    const auto adjoint_steps = trace(adjoint, stop);
    for (std::size_t k = 0; k < terms.size() && !stop.stop_requested(); ++k) {
      const PlaneWave& wave = forward.fine.waves[k];
      const std::vector<Vector> e = field_of(forward, k, forward_steps[k]);
      const std::vector<Vector> mirrored = field_of(adjoint, k, adjoint_steps[k]);
      const Complex scale(
          0, terms[k].weight * wave.omega.re / (2 * speed_of_light * terms[k].direction.nx()));
      for (std::size_t i = 0; i < std::min(e.size(), mirrored.size()); ++i) {
        const Vector p =
            polarized(forward.slab->points[node_edges_[i] * points_per_interval], wave, e[i]);
        terms[k].field->sensitivity[i] +=
            scale * (mirrored[i][0] * p[0] + mirrored[i][1] * p[1] + mirrored[i][2] * p[2]);
      }
      if (terms[k].is_shown) show(e, *terms[k].field);
    }
  }

  void show(const std::vector<Vector>& e, WaveField& field) const {
    const AntennaFrame frame(solver_.preview().polarization.angle);
    for (auto& component : field.e) component.resize(node_edges_.size());
    for (std::size_t i = 0; i < e.size(); ++i) {
      const auto [real_y, real_z] = frame.to_user(e[i][1].real(), e[i][2].real());
      const auto [imag_y, imag_z] = frame.to_user(e[i][1].imag(), e[i][2].imag());
      field.e[0][i] = e[i][0];
      field.e[1][i] = {real_y, imag_y};
      field.e[2][i] = {real_z, imag_z};
    }
  }

  const SlabSolver& solver_;
  int level_;
  std::vector<std::size_t> node_edges_;
  Batch forward_;
  std::shared_ptr<const Slab> reversed_;
};

}  // namespace

Warnings solve_wave_fields(const SlabSolver& solver, std::span<const double> frequencies,
                           std::size_t nodes, const std::function<void(const WaveField&)>& sink,
                           const Progress& progress) {
  std::vector<FrozenCase> cases;
  cases.reserve(frequencies.size());
  for (const double frequency : frequencies) cases.push_back({frequency});
  const std::vector<FrozenSolution> solutions =
      solver.solve(cases, Slopes::no, progress.part(0, 0));
  const int level = std::ranges::max(solutions, {}, &FrozenSolution::level).level;
  const FieldMesh mesh(solver, nodes, level);

  const std::size_t at_once = std::max<std::size_t>(most_in_flight / mesh.intervals(), 1);
  const std::size_t together = std::min<std::size_t>(at_once, most_lanes);
  const std::size_t group = solver.experiment().source.waist ? 1 : together;
  const std::size_t round = at_once / together * group;
  const auto fraction = [&](std::size_t done) {
    return static_cast<double>(done) / static_cast<double>(frequencies.size());
  };
  Warnings warnings;
  for (std::size_t first = 0; first < frequencies.size(); first += round) {
    std::vector<WaveField> fields(std::min(round, frequencies.size() - first));
    for (std::size_t k = 0; k < fields.size(); ++k) {
      fields[k].frequency = frequencies[first + k];
      fields[k].echo = solutions[first + k].echo.value.co;
    }
    solver.for_each((fields.size() + group - 1) / group,
                    [&](std::size_t index, const std::stop_token& stop) {
                      mesh.solve(std::span(fields).subspan(
                                     index * group, std::min(group, fields.size() - index * group)),
                                 together, stop);
                    },
                    progress.part(fraction(first), fraction(first + fields.size())));
    for (const WaveField& field : fields) {
      sink(field);
      if (!warnings.empty()) continue;
      if (const auto x = mesh.thin_resonance(field)) {
        warnings.push_back(
            {"resonance", "output.wave",
             fmt::format(
                 "at {:.4g} GHz, and perhaps at later frequencies, the wave reaches a resonance "
                 "near x = {:.4g} m that is thinner than a cell, so the weighting function cannot "
                 "be integrated across it; "
                 "add plasma.collision_rate_per_s and raise grid.cells until this warning goes",
                 field.frequency / 1e9, *x)});
      }
    }
  }
  return warnings;
}

}  // namespace yeecho::frequency
