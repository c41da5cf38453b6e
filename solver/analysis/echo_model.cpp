#include "solver/analysis/echo_model.hpp"

#include <algorithm>

#include "solver/analysis/chirps.hpp"
#include "solver/experiment/pulse.hpp"
#include "solver/frequency/wave_field.hpp"
#include "solver/optics/hot_path.hpp"
#include "solver/optics/hot_response.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// The weighting function oscillates twice in a wavelength, and is integrated on these nodes.
constexpr double nodes_per_wavelength = 8;
constexpr std::size_t fewest_nodes = 1001;
/// A plasma that is seen from elsewhere becomes tables of this many rows.
constexpr std::size_t table_rows = 8001;
/// In radians. It is a third of a picosecond across the usual step of the frequencies.
constexpr double error_allowed = 1e-3;
/// Hot electrons add a smooth tenth to the delay. Fixed knots keep that smooth in the parameters
/// too.
constexpr std::size_t hot_knots = 13;

/// The part of an experiment that lies ahead of `start`.
void look_from(double start, bool reversed, Experiment& experiment) {
  const double length = reversed ? start : experiment.length - start;
  const PlasmaSamples ahead =
      sample(experiment.plasma,
             evenly_spaced(reversed ? 0 : start, reversed ? start : experiment.length, table_rows));
  const Numbers x =
      reversed ? evenly_spaced(length, 0, table_rows) : evenly_spaced(0, length, table_rows);
  const auto table = [&](const Numbers& values) { return Table("plasma", x, values); };
  const auto& [bx, by, bz] = ahead.magnetic_field;
  experiment.plasma = {table(ahead.density),
                       table(ahead.temperature),
                       table(ahead.collision_rate),
                       {table(bx), table(by), table(bz)},
                       {},
                       {},
                       {},
                       {},
                       length,
                       experiment.plasma.electrons};
  experiment.length = length;
  if (reversed) experiment.far_end = FarEnd::absorber;
}

/// One plasma, ready to be solved.
struct Solution {
  explicit Solution(const Experiment& experiment, std::size_t nodes)
      : seen(preview(experiment, nodes)), solver(experiment, seen, *backend, {error_allowed}) {}

  [[nodiscard]] std::vector<FrozenSolution> solutions(std::span<const double> frequencies,
                                                      Slopes slopes) const {
    std::vector<FrozenCase> cases(frequencies.size());
    for (std::size_t k = 0; k < cases.size(); ++k) cases[k].frequency = frequencies[k];
    return solver.solve(cases, slopes, Progress());
  }

  std::unique_ptr<frequency::Backend> backend = frequency::make_cpu_backend();
  Preview seen;
  frequency::SlabSolver solver;
};

double largest_change(const Numbers& a, const Numbers& b, double peak) {
  double change = 0;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    change = std::max(change, std::abs(a[i] - b[i]));
  return change == 0 ? 0 : change / std::max(peak, change);
}

}  // namespace

EchoModel::EchoModel(Experiment experiment, const Viewpoint& viewpoint,
                     std::span<const double> frequencies)
    : experiment_(std::move(experiment)), frequencies_(frequencies) {
  const double start = std::clamp(viewpoint.x, 0.0, experiment_.length);
  gap_ = std::abs(viewpoint.x - start);
  experiment_.plasma.fluctuations.clear();
  if (start > 0 || viewpoint.reversed) look_from(start, viewpoint.reversed, experiment_);
  experiment_.source = viewpoint.source;
  experiment_.source.aligned_at =
      std::clamp(viewpoint.source.aligned_at - gap_, 0.0, experiment_.length);
  experiment_.source.waveform =
      std::make_shared<Pulse>(Band{frequencies.front(), frequencies.back()});
  experiment_.duration.reset();
  experiment_.plasma.electrons.cutoff = cutoff_launched(experiment_);
  const double wavelengths = experiment_.length * frequencies.back() / speed_of_light;
  plasma_ = experiment_.sample_plasma(
      std::max(static_cast<std::size_t>(nodes_per_wavelength * wavelengths), fewest_nodes));
}

std::optional<HotLine> EchoModel::hot_line() const {
  if (plasma_.mass.empty() || plasma_.electrons.model == ElectronModel::mazzucato)
    return std::nullopt;
  const Polarization polarization = polarization_of(experiment_, plasma_);
  if (!polarization.is_pure) return std::nullopt;
  return HotLine(plasma_, polarization.mode, experiment_.far_end == FarEnd::wall,
                 experiment_.source.direction);
}

Numbers EchoModel::hot_phases() const {
  Numbers phases(frequencies_.size());
  if (const std::optional<HotLine> line = hot_line()) {
    const Numbers knots = evenly_spaced(frequencies_.front(), frequencies_.back(), hot_knots);
    const HotCurve curve(knots, [&](double frequency) { return trace_hot(*line, frequency); });
    std::ranges::transform(frequencies_, phases.begin(),
                           [&](double frequency) { return curve.at(frequency).value.real(); });
  }
  return phases;
}

Numbers EchoModel::delays() const {
  const Numbers hot = hot_phases();
  const auto solutions =
      Solution(experiment_, plasma_.x.size()).solutions(frequencies_, Slopes::rough);
  Numbers delays(solutions.size() - 1);
  for (std::size_t k = 0; k < delays.size(); ++k) {
    const Outgoing& a = solutions[k].echo;
    const Outgoing& b = solutions[k + 1].echo;
    const double step = 2 * pi * (frequencies_[k + 1] - frequencies_[k]);
    delays[k] = nearest_branch(arg(b.value.co * conj(a.value.co)),
                               step * (a.group_delay() + b.group_delay()) / 2) /
                    step +
                (hot[k + 1] - hot[k]) / step + 2 * gap_ / speed_of_light;
  }
  return delays;
}

bool EchoModel::differs_only_in_density(const EchoModel& other) const {
  const PlasmaSamples& theirs = other.plasma_;
  return plasma_.x == theirs.x && plasma_.temperature == theirs.temperature &&
         plasma_.collision_rate == theirs.collision_rate &&
         plasma_.magnetic_field == theirs.magnetic_field;
}

std::vector<Numbers> EchoModel::changes(std::span<const EchoModel> others) const {
  const Solution solution(experiment_, plasma_.x.size());
  const auto solutions = solution.solutions(frequencies_, Slopes::no);
  std::vector<Numbers> phases(others.size());
  std::vector<std::size_t> by_weighting;
  Numbers own_hot;
  for (std::size_t i = 0; i < others.size(); ++i) {
    if (differs_only_in_density(others[i])) {
      by_weighting.push_back(i);
      continue;
    }
    const auto theirs =
        Solution(others[i].experiment_, plasma_.x.size()).solutions(frequencies_, Slopes::no);
    if (own_hot.empty()) own_hot = hot_phases();
    const Numbers their_hot = others[i].hot_phases();
    for (std::size_t k = 0; k < theirs.size(); ++k)
      phases[i].push_back(arg(theirs[k].echo.value.co * conj(solutions[k].echo.value.co)) +
                          their_hot[k] - own_hot[k]);
  }
  const auto weigh = [&](const WaveField& field) {
    for (const std::size_t i : by_weighting) {
      Complex change;
      for (std::size_t node = 0; node < plasma_.x.size(); ++node)
        change +=
            field.sensitivity[node] * (others[i].plasma_.density[node] - plasma_.density[node]);
      const Complex echo = solutions[phases[i].size()].echo.value.co;
      phases[i].push_back(echo == 0.0 ? 0 : (change / echo).imag() * plasma_.spacing());
    }
  };
  if (!by_weighting.empty())
    frequency::solve_wave_fields(solution.solver, frequencies_, plasma_.x.size(), weigh,
                                 Progress());
  if (const std::optional<HotLine> line = hot_line(); line && !by_weighting.empty()) {
    const HotResponse response(*line,
                               evenly_spaced(frequencies_.front(), frequencies_.back(), hot_knots),
                               false, [](double) { return 0.0; });
    Numbers density(response.nodes().size());
    for (const std::size_t i : by_weighting) {
      for (std::size_t node = 0; node < density.size(); ++node)
        density[node] = others[i].plasma_.density[node * response.stride()];
      for (std::size_t k = 0; const auto& change : response.changes(frequencies_, density))
        phases[i][k++] += change.cutoff.real();
    }
  }
  for (Numbers& phase : phases) {
    for (std::size_t k = 0; k + 1 < phase.size(); ++k)
      phase[k] = (phase[k + 1] - phase[k]) / (2 * pi * (frequencies_[k + 1] - frequencies_[k]));
    phase.pop_back();
  }
  return phases;
}

double EchoModel::mean_cutoff(std::span<const double> frequencies) const {
  const RayTracer tracer(plasma_, FarEnd::absorber);
  const Mode mode = polarization_of(experiment_, plasma_).mode;
  double sum = 0;
  for (const double frequency : frequencies) sum += tracer.trace(mode, frequency).position;
  return gap_ + sum / static_cast<double>(frequencies.size());
}

double EchoModel::density_at(double distance) const {
  return Axis{0, plasma_.spacing(), plasma_.x.size()}.interpolate(
      plasma_.density, std::clamp(distance - gap_, 0.0, experiment_.length));
}

double EchoModel::distance_to(const EchoModel& other) const {
  const PlasmaSamples& theirs = other.plasma_;
  const auto change = [](const Numbers& own, const Numbers& changed) {
    return largest_change(own, changed, std::ranges::max(own));
  };
  double most = std::max({0.0, change(plasma_.x, theirs.x), change(plasma_.density, theirs.density),
                          change(plasma_.temperature, theirs.temperature),
                          change(plasma_.collision_rate, theirs.collision_rate)});
  double field = 0;
  for (const Numbers& part : plasma_.magnetic_field)
    field = std::max({field, std::ranges::max(part), -std::ranges::min(part)});
  for (std::size_t axis = 0; axis < 3; ++axis)
    most = std::max(
        most, largest_change(plasma_.magnetic_field[axis], theirs.magnetic_field[axis], field));
  return most;
}

}  // namespace yeecho
