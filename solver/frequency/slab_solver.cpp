#include "solver/frequency/slab_solver.hpp"

#include <fmt/format.h>

#include <atomic>
#include <numeric>
#include <tuple>

#include "solver/core/limits.hpp"
#include "solver/core/workers.hpp"
#include "solver/experiment/numerics.hpp"
#include "solver/frequency/ends.hpp"
#include "solver/frequency/kernel/vector_kernel.hpp"
#include "solver/plasma/density_sampler.hpp"
#include "solver/plasma/turbulence_field.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::frequency {
namespace {

/// At fourth order the fine solution's error is a fifteenth of its distance from the coarse one.
/// This leaves room for kinks and resonances, where the order is lower.
constexpr double error_fraction = 0.25;
/// Cutting off opaque plasma and the series of a step leave about this much in both solutions.
constexpr double least_error = 1e-8;
constexpr int most_levels = 7;
/// A slope comes from a second solution, at a frequency with this fraction of imaginary part. That
/// moves no cutoff, so both solutions take the same steps.
constexpr double nudge = 1e-8;
/// The densities that one thread gathers before it integrates them.
constexpr std::size_t most_densities = 2'000'000;
/// A changing plasma's mesh is refined for this many moments besides t = 0. If the last half of
/// them still show new thin layers, those layers move.
constexpr int layer_probes = 6;
/// Fewer points times waves than this take some hundredths of a second, and need no watching.
constexpr double quick_work = 4e6;
/// Each chunk samples its plasmas anew, and a GPU that is busy stepping should pause seldom. So the
/// chunks of many seeds are this many times as large.
constexpr std::size_t seed_chunk_factor = 8;

Response response_of(const Transverse& jones) { return {jones.z, -jones.y}; }

/// The outcomes of a launch's parts, added up. The frequency was multiplied by 1 + `shift`.
FrozenSolution sum_of(std::span<const Partial> parts, const WaveList& list, std::size_t first,
                      Complex shift = 0) {
  FrozenSolution sum;
  const auto add = [](Response& total, Complex weight, const Response& part) {
    total = {total.co + weight * part.co, total.cross + weight * part.cross};
  };
  for (const Partial& part : parts) {
    const PlaneWave& wave = list.waves[first];
    const Scattered one = scattered(wave, list.outcomes[first++]);
    Complex factor = 1.0 + part.growth * shift;
    add(sum.echo.value, part.echo_weight * factor, response_of(one.echo));
    if (part.extra_path != 0)
      factor *=
          std::exp(Complex(-wave.omega.im, wave.omega.re) * (part.extra_path / speed_of_light));
    add(sum.through.value, part.power_weight * factor, response_of(one.through));
    sum.transmitted_power += part.power_weight * one.transmitted_power;
    sum.absorbed_power +=
        part.power_weight * (1 - norm(one.echo.z) - norm(one.echo.y) - one.transmitted_power);
  }
  return sum;
}

}  // namespace

/// Some of the cases, which one thread takes from the first mesh to their solutions.
class SlabSolver::Chunk {
 public:
  Chunk(const SlabSolver& solver, std::span<const FrozenCase> cases,
        std::span<const Plasma* const> plasmas, Slopes slopes, std::span<FrozenSolution> solutions,
        std::stop_token stop)
      : solver_(solver),
        cases_(cases),
        plasmas_(plasmas),
        slopes_(slopes),
        solutions_(solutions),
        stop_(std::move(stop)) {}

  void solve() {
    std::vector<std::size_t> open(cases_.size());
    std::iota(open.begin(), open.end(), 0);
    for (; !open.empty(); ++level_) {
      sampler_.reset();
      points_.clear();
      asked_.reserve(open.size());
      for (std::size_t k = 0; k < open.size() && !stop_.stop_requested(); ++k) {
        const double time = moment(open[k]);
        const Plasma* seeded = plasma(open[k]);
        if (asked_.empty() || time != moment(open[k - 1]) || seeded != plasma(open[k - 1]))
          add_frame(time, seeded);
        ask(open[k]);
      }
      integrate();
      if (stop_.stop_requested()) return;
      open = std::exchange(too_coarse_, {});
    }
  }

 private:
  /// Where the waves of one case are.
  struct Asked {
    std::size_t one_case;
    std::size_t batch;
    std::size_t first_fine;
    std::size_t first_coarse;
    std::span<const Partial> fine;
    std::span<const Partial> coarse;
  };

  [[nodiscard]] const Experiment& experiment() const { return solver_.experiment(); }

  [[nodiscard]] double moment(std::size_t one_case) const {
    return is_changing_ ? std::max(cases_[one_case].time, 0.0) : 0;
  }

  /// Null for the experiment's own.
  [[nodiscard]] const Plasma* plasma(std::size_t one_case) const {
    return plasmas_.empty() ? nullptr : plasmas_[one_case];
  }

  /// A receiver's filter reaches past the end of the record, where a formula need not hold.
  [[nodiscard]] std::vector<double> density_at(DensitySampler& sampler, double& time) const {
    if (const auto end = experiment().plasma_end_time(); end && time > *end) {
      if (auto density = sampler.if_finite(time)) return std::move(*density);
      time = *end;
    }
    return sampler.at(time);
  }

  /// Makes the plasma at `time`, or else `seeded`, the last frame of the last batch.
  void add_frame(double time, const Plasma* seeded) {
    if (gathered_ > most_densities) integrate();
    const Batch& shared = solver_.shared(level_);
    std::vector<double> density;
    if (seeded != nullptr) {
      if (points_.empty()) points_ = points_between(solver_.mesh_.edges_at(level_));
      density = first_density(*seeded, points_);
    } else if (time == 0) {
      density = shared.densities;
    } else {
      if (!sampler_)
        sampler_.emplace(experiment().plasma, points_between(solver_.mesh_.edges_at(level_)));
      density = density_at(*sampler_, time);
      if (own_meshes_.contains(time) || solver_.mesh_follows_plasma_ ||
          has_jump(*shared.slab, density, experiment().band(), solver_.error_allowed())) {
        add_frame_on_own_mesh(time);
        return;
      }
    }
    if (batches_.empty()) {
      // Most chunks are one batch, and lists that grow would be copied again and again.
      Batch& first = batches_.emplace_back(Batch{shared.slab, {}});
      first.fine.waves.reserve(2 * cases_.size());
      first.coarse.waves.reserve(2 * cases_.size());
    }
    if (batches_.back().slab != shared.slab) batches_.push_back({shared.slab, {}});
    std::vector<double>& all = batches_.back().densities;
    all.insert(all.end(), density.begin(), density.end());
    gathered_ += density.size();
  }

  void add_frame_on_own_mesh(double time) {
    Mesh& mesh = own_meshes_[time];
    // A jump shows on any mesh, so only thin layers need a search.
    const bool search = solver_.has_thin_layers_;
    if (mesh.edges.empty())
      mesh =
          make_mesh(experiment(), time, solver_.error_allowed(), search ? solver_.scan_points_ : 2);
    const std::vector<double> edges = mesh.edges_at(level_);
    Batch& batch = batches_.emplace_back(solver_.batch_on(edges, level_));
    batch.densities = DensitySampler(experiment().plasma, points_between(edges)).at(time);
    gathered_ += batch.densities.size() * (1 + sizeof(MeshPoint) / sizeof(double));
  }

  /// They last until the next integration. A plane wave's are the same for all cases.
  std::span<const Partial> partials(double frequency, int order) {
    if (experiment().source.waist || partials_.empty())
      partials_.push_back(solver_.launch_.partials(frequency, order));
    return partials_.back();
  }

  void ask(std::size_t one_case) {
    Batch& batch = batches_.back();
    const Complex frequency = cases_[one_case].frequency;
    const Asked& asked = asked_.emplace_back(
        Asked{one_case, batches_.size() - 1, batch.fine.waves.size(), batch.coarse.waves.size(),
              partials(frequency.real(), level_ + 1), partials(frequency.real(), level_)});
    PlaneWave wave{};
    std::optional<std::tuple<Complex, double, double>> made;
    const auto add = [&](WaveList& list, std::span<const Partial> parts, Complex omega) {
      for (const Partial& part : parts) {
        // Without a beam, the fine and the coarse list have the same wave.
        if (const std::tuple wanted(omega, part.direction.ny, part.direction.nz); wanted != made) {
          wave = plane_wave(*batch.slab, batch.densities.back(), experiment().far_end, omega,
                            part.direction);
          made = wanted;
        }
        list.waves.push_back(wave);
        list.frames.push_back(batch.densities.size() / batch.slab->points.size() - 1);
      }
    };
    add(batch.coarse, asked.coarse, 2 * pi * frequency);
    add(batch.fine, asked.fine, 2 * pi * frequency);
    const Complex nudged = 2 * pi * frequency * Complex(1, nudge);
    if (slopes_ == Slopes::yes) add(batch.fine, asked.fine, nudged);
    if (slopes_ == Slopes::rough) add(batch.coarse, asked.coarse, nudged);
  }

  void integrate() {
    solver_.backend_.integrate(batches_, stop_);
    for (const Asked& asked : asked_) {
      if (stop_.stop_requested()) break;
      const FrozenSolution& solution = solutions_[asked.one_case] = solution_of(asked);
      const bool can_refine =
          level_ < most_levels && 2 * batches_[asked.batch].slab->points.size() <= limits::cells;
      if (solution.error > solver_.error_allowed() && can_refine)
        too_coarse_.push_back(asked.one_case);
    }
    asked_.clear();
    partials_.clear();
    batches_.clear();
    gathered_ = 0;
  }

  [[nodiscard]] FrozenSolution solution_of(const Asked& asked) const {
    const Batch& batch = batches_[asked.batch];
    const Complex frequency = cases_[asked.one_case].frequency;
    FrozenSolution solution = sum_of(asked.fine, batch.fine, asked.first_fine);
    const FrozenSolution coarse = sum_of(asked.coarse, batch.coarse, asked.first_coarse);
    double gap = std::max({distance(solution.echo.value, coarse.echo.value),
                           std::abs(solution.transmitted_power - coarse.transmitted_power),
                           std::abs(solution.absorbed_power - coarse.absorbed_power)});
    if (experiment().far_end == FarEnd::vacuum)
      gap = std::max(gap, distance(solution.through.value, coarse.through.value));
    if (slopes_ != Slopes::no) {
      const Complex shift(0, nudge);
      const bool rough = slopes_ == Slopes::rough;
      const FrozenSolution nudged =
          rough
              ? sum_of(asked.coarse, batch.coarse, asked.first_coarse + asked.coarse.size(), shift)
              : sum_of(asked.fine, batch.fine, asked.first_fine + asked.fine.size(), shift);
      const Complex per_omega = inverse(2 * pi * frequency * shift);
      for (Outgoing FrozenSolution::* output : {&FrozenSolution::echo, &FrozenSolution::through}) {
        const Response& from = ((rough ? coarse : solution).*output).value;
        const Response& to = (nudged.*output).value;
        (solution.*output).slope = {(to.co - from.co) * per_omega,
                                    (to.cross - from.cross) * per_omega};
      }
      gap += 0 * nudged.absorbed_power;  // Only to see that it is finite.
    }
    if (!std::isfinite(gap + solution.absorbed_power)) {
      throw RunError(
          fmt::format("the solution at {:.6g} GHz and t = {:.4g} s is not finite; try another "
                      "--backend, or add a little plasma.collision_rate_per_s",
                      frequency.real() / 1e9, moment(asked.one_case)));
    }
    solution.error = error_fraction * gap + std::min(least_error, solver_.error_allowed() / 2);
    solution.level = level_;
    return solution;
  }

  const SlabSolver& solver_;
  std::span<const FrozenCase> cases_;
  std::span<const Plasma* const> plasmas_;
  Slopes slopes_;
  std::span<FrozenSolution> solutions_;
  std::stop_token stop_;
  bool is_changing_ = changes(experiment().plasma);
  int level_ = 0;
  std::vector<double> points_;             ///< Of the shared mesh at this level.
  std::optional<DensitySampler> sampler_;  ///< On that mesh.
  std::map<double, Mesh> own_meshes_;      ///< By time.
  std::vector<Batch> batches_;
  std::size_t gathered_ = 0;
  std::vector<Asked> asked_;
  std::vector<std::vector<Partial>> partials_;
  std::vector<std::size_t> too_coarse_;
};

Tolerances tolerances_for(std::size_t cells, double tolerance) {
  // The reference's own error, as a fraction of the run's tolerance or of the default one.
  constexpr double reference_fraction = 0.01;
  // The search for thin layers looks between the nodes, at places that no grid of them shares.
  constexpr std::size_t most_scan_points = 4'000'000;
  return {reference_fraction * std::min(tolerance, default_tolerance),
          std::clamp(3 * cells / 2, Tolerances().scan_points, most_scan_points)};
}

Model model_for(const Source& source, Equations equations) {
  if (source.direction.is_tilted() || source.waist) return Model::tilted;
  return equations == Equations::o_mode   ? Model::o_mode
         : equations == Equations::x_mode ? Model::x_mode
                                          : Model::both_modes;
}

Launch launch_for(const Experiment& experiment, const Preview& preview, double error_allowed) {
  return {experiment, preview.polarization.angle, longest_wait(experiment, preview.longest_delay),
          error_allowed,
          experiment.waveform().pulse() != nullptr || experiment.far_end == FarEnd::vacuum};
}

SlabSolver::SlabSolver(const Experiment& experiment, const Preview& preview, const Backend& backend,
                       const Tolerances& tolerances, Mesh mesh)
    : FrozenSolver(experiment, preview, tolerances.error_allowed),
      backend_(backend),
      scan_points_(tolerances.scan_points),
      launch_(launch_for(experiment, preview, tolerances.error_allowed)),
      mesh_(std::move(mesh)) {}

SlabSolver::SlabSolver(const Experiment& experiment, const Preview& preview, const Backend& backend,
                       const Tolerances& tolerances)
    : SlabSolver(experiment, preview, backend, tolerances, {}) {
  mesh_ = make_mesh(experiment, 0, tolerances.error_allowed, tolerances.scan_points);
  has_thin_layers_ = mesh_.has_hidden_detail;
  // Turbulence is alike at all times, so it moves no thin layer.
  if (changes_only_by_turbulence(experiment.plasma)) return;
  std::vector<double> times =
      probe_times(experiment.plasma_end_time().value_or(preview.longest_delay), layer_probes);
  // Each half of the moments covers the whole run.
  for (int k = 0; k < layer_probes / 2; k += 2) std::swap(times[k], times[layer_probes - 1 - k]);
  for (int k = 0; k < layer_probes && !mesh_follows_plasma_; ++k) {
    try {
      mesh_ = make_mesh(experiment, times[k], tolerances.error_allowed, tolerances.scan_points,
                        mesh_.edges);
      has_thin_layers_ |= mesh_.has_hidden_detail;
      mesh_follows_plasma_ = mesh_.has_hidden_detail && 2 * k >= layer_probes;
    } catch (const RunError&) {
      continue;  // The run reports it when it gets there, and keeps what came before.
    }
  }
}

Batch SlabSolver::batch_on(std::span<const double> edges, int level) const {
  PlasmaSamples plasma = sample(experiment().plasma, points_between(edges));
  const double angle = preview().polarization.angle;
  Slab slab{model_for(experiment().source, equations_for(plasma, angle)), std::ldexp(1.0, -level),
            mesh_points(plasma, angle)};
  return {std::make_shared<const Slab>(std::move(slab)), std::move(plasma.density)};
}

const Batch& SlabSolver::shared(int level) const {
  const std::scoped_lock lock(mutex_);
  if (!shared_.contains(level)) shared_[level] = batch_on(mesh_.edges_at(level), level);
  return shared_[level];
}

void SlabSolver::for_each(std::size_t count,
                          const std::function<void(std::size_t, const std::stop_token&)>& work,
                          const Progress& progress) const {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  bool going = progress.goes_on(0);
  if (going) {
    run_workers(
        std::min<std::size_t>(backend_.threads(), count),
        [&](const std::stop_token& stop) {
          for (std::size_t index = next++; index < count && !stop.stop_requested();
               index = next++, ++done)
            work(index, stop);
        },
        [&] {
          return going = going &&
                         progress.goes_on(static_cast<double>(done) / static_cast<double>(count));
        });
  }
  if (!going) throw Stopped();
}

std::vector<FrozenSolution> SlabSolver::solve(std::span<const FrozenCase> cases, Slopes slopes,
                                              const Progress& progress) const {
  return solve_in_chunks(cases, {}, backend_.waves_at_once(), slopes, progress);
}

std::vector<FrozenSolution> SlabSolver::solve_seeds(std::span<const Plasma* const> plasmas,
                                                    std::span<const double> frequencies,
                                                    const Progress& progress) const {
  std::vector<FrozenCase> cases;
  std::vector<const Plasma*> of_case;
  for (const Plasma* plasma : plasmas) {
    for (const double frequency : frequencies) cases.push_back({frequency});
    of_case.resize(cases.size(), plasma);
  }
  return solve_in_chunks(cases, of_case, seed_chunk_factor * backend_.waves_at_once(),
                         Slopes::rough, progress);
}

std::vector<FrozenSolution> SlabSolver::solve_in_chunks(std::span<const FrozenCase> cases,
                                                        std::span<const Plasma* const> plasmas,
                                                        std::size_t most_waves, Slopes slopes,
                                                        const Progress& progress) const {
  std::vector<FrozenSolution> solutions(cases.size());
  if (cases.empty()) return solutions;
  const std::size_t parts = waves_per_case(experiment().band().low);
  const auto threads = static_cast<std::size_t>(backend_.threads());
  const std::size_t per_thread =
      std::max<std::size_t>((cases.size() + threads - 1) / threads, most_lanes);
  const std::size_t size = std::clamp<std::size_t>(most_waves / parts, 1, per_thread);
  const auto solve_chunk = [&](std::size_t first, std::size_t most, const std::stop_token& stop) {
    const std::size_t count = std::min(most, cases.size() - first);
    Chunk(*this, cases.subspan(first, count),
          plasmas.empty() ? plasmas : plasmas.subspan(first, count), slopes,
          std::span(solutions).subspan(first, count), stop)
        .solve();
  };
  const auto work =
      static_cast<double>(cases.size() * parts * mesh_.edges.size() * points_per_interval);
  if (work < quick_work && (threads == 1 || size >= cases.size()) &&
      !changes(experiment().plasma)) {
    if (!progress.goes_on(0)) throw Stopped();
    solve_chunk(0, cases.size(), {});
  } else {
    for_each((cases.size() + size - 1) / size,
             [&](std::size_t index, const std::stop_token& stop) {
               solve_chunk(index * size, size, stop);
             },
             progress);
  }
  return solutions;
}

}  // namespace yeecho::frequency
