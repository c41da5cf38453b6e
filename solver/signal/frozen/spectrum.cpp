#include "solver/signal/frozen/spectrum.hpp"

#include <set>

#include "solver/signal/reflection.hpp"

namespace yeecho::frozen {
namespace {

/// The phase is followed across gaps of at most this fraction of the band.
constexpr double widest_gap = 1.0 / 64;
/// Across a gap, the delays at its ends must foretell the phase to this many radians,
constexpr double most_surprise = 0.5;
/// and their own forecasts may differ by this many. Otherwise the gap is halved,
constexpr double most_disagreement = 3;
/// up to this many times.
constexpr int most_halvings = 16;
/// The frequencies at which the error of freezing the plasma is estimated.
constexpr std::size_t freezing_probes = 17;

struct Point {
  double frequency;
  FrozenSolution solution;
  double phase = 0;
};

using Path = Outgoing FrozenSolution::*;

/// The phase at `to` that the delays foretell, less the phase at `from`.
double foretold(const Point& from, const Point& to, Path path) {
  return pi * (to.frequency - from.frequency) *
         ((from.solution.*path).group_delay() + (to.solution.*path).group_delay());
}

bool is_ambiguous(const Point& from, const Point& to, Path path, double faint) {
  const Outgoing& a = from.solution.*path;
  const Outgoing& b = to.solution.*path;
  const double gap = to.frequency - from.frequency;

  if (std::min(std::abs(a.value.co), std::abs(b.value.co)) < faint) return false;
  const double surprise =
      std::remainder(std::arg(b.value.co / a.value.co) - foretold(from, to, path), 2 * pi);
  return std::abs(surprise) > most_surprise ||
         2 * pi * gap * std::abs(a.group_delay() - b.group_delay()) > most_disagreement;
}

void add_points(const FrozenSolver& solver, std::span<const double> frequencies,
                std::vector<Point>& points, const Progress& progress) {
  const std::vector<FrozenSolution> solutions =
      solver.solve(pulse_cases(solver, frequencies), Slopes::yes, progress);

  for (std::size_t k = 0; k < solutions.size(); ++k)
    points.push_back({frequencies[k], solutions[k]});
  std::ranges::sort(points, {}, &Point::frequency);
}

/// Adds points until no turn of the phase can hide between two of them.
void fill_gaps(const FrozenSolver& solver, std::span<const Path> paths, std::vector<Point>& points,
               const Progress& progress) {
  for (int round = 0; round < most_halvings; ++round) {
    std::vector<double> middles;
    for (std::size_t k = 1; k < points.size(); ++k) {
      if (std::ranges::any_of(paths, [&](Path path) {
            return is_ambiguous(points[k - 1], points[k], path, solver.faintest_echo());
          }))
        middles.push_back((points[k - 1].frequency + points[k].frequency) / 2);
    }
    if (middles.empty()) return;
    add_points(solver, middles, points, progress);
  }
}

const Point& point_at(const std::vector<Point>& points, double frequency) {
  return *std::ranges::lower_bound(points, frequency, {}, &Point::frequency);
}

/// At the lowest frequency the phase takes the branch nearest `first_phase`.
Reflection reflection_along(Path path, std::vector<Point>& points,
                            std::span<const double> frequencies, double first_phase) {
  for (std::size_t k = 0; k < points.size(); ++k) {
    const double guide =
        k == 0 ? first_phase : points[k - 1].phase + foretold(points[k - 1], points[k], path);
    points[k].phase = nearest_branch(std::arg((points[k].solution.*path).value.co), guide);
  }
  Reflection reflection{};
  for (const double frequency : frequencies) {
    const Point& point = point_at(points, frequency);
    const Outgoing& wave = point.solution.*path;
    reflection.frequency.push_back(frequency);
    reflection.co.push_back(wave.value.co);
    reflection.cross.push_back(wave.value.cross);
    reflection.phase.push_back(point.phase);
    reflection.group_delay.push_back(wave.group_delay());
  }
  return reflection;
}

/// The largest error of freezing an echo that has the delay of its ray.
double main_echo_freezing(const FrozenSolver& solver, const Progress& progress) {
  const Experiment& experiment = solver.experiment();
  const auto [lowest, highest] = std::ranges::minmax(experiment.output.frequencies);
  std::vector<FrozenCase> cases;
  for (const FrozenCase& middle :
       pulse_cases(solver, evenly_spaced(lowest, highest, freezing_probes)))
    cases.insert(cases.end(), {{middle.frequency, 0}, middle, {middle.frequency, 2 * middle.time}});
  const std::vector<FrozenSolution> solutions = solver.solve(cases, Slopes::no, progress);

  const PulseShape& pulse = *experiment.waveform().pulse();
  double largest = 0;
  for (std::size_t k = 1; k < solutions.size(); k += 3) {
    const double frequency = cases[k].frequency.real();
    const FrozenSolution& before = solutions[k - 1];
    const FrozenSolution& after = solutions[k + 1];
    // A drift of the phase also shifts the echo along the slope of the pulse's spectrum.
    const double shift = distance(before.echo.value, after.echo.value) /
                         (4 * pi * std::max(cases[k].time, 1 / frequency));
    double error = bend(before.echo.value, solutions[k].echo.value, after.echo.value) +
                   std::abs(pulse.spectrum(frequency + shift) / pulse.spectrum(frequency) - 1);
    // A wave that goes through passes each place once, so a drift does not cancel.
    if (experiment.far_end == FarEnd::vacuum)
      error = std::max(error, distance(before.through.value, after.through.value) / 2);
    largest = std::max(largest, error);
  }
  return largest;
}

}  // namespace

std::vector<double> frequencies_solved(const Experiment& experiment) {
  const double widest = widest_gap * (experiment.band().high - experiment.band().low);
  std::vector<double> stored = experiment.output.frequencies;
  std::ranges::sort(stored);
  std::vector<double> all{stored.front()};
  for (std::size_t k = 1; k < stored.size(); ++k) {
    const int parts = static_cast<int>(std::ceil((stored[k] - stored[k - 1]) / widest));
    for (int part = 1; part < parts; ++part)
      all.push_back(std::lerp(stored[k - 1], stored[k], static_cast<double>(part) / parts));
    all.push_back(stored[k]);
  }
  return all;
}

std::vector<FrozenCase> pulse_cases(const FrozenSolver& solver,
                                    std::span<const double> frequencies) {
  std::vector<FrozenCase> cases;
  for (const double frequency : frequencies)
    cases.push_back({frequency, half_journey(solver.experiment(), solver.preview(), frequency)});
  return cases;
}

std::vector<double> pulse_freezing(const FrozenSolver& solver, const Progress& progress) {
  const Experiment& experiment = solver.experiment();
  std::vector<double> errors(experiment.output.frequencies.size());
  if (!changes(experiment.plasma)) return errors;
  const double of_main_echo = main_echo_freezing(solver, progress);

  // A wave that lingers sees a later plasma than the rest. To first order the true echo is
  // r - (i/2) d²r/dw dt at t = 0, while the plasma that is frozen at t gives r + t dr/dt.
  std::vector<FrozenCase> cases = pulse_cases(solver, experiment.output.frequencies);
  for (const double frequency : experiment.output.frequencies) cases.push_back({frequency, 0});
  const std::vector<FrozenSolution> solutions =
      solver.solve(cases, Slopes::yes, progress.part(1, 1));
  for (std::size_t k = 0; k < errors.size(); ++k) {
    const Complex factor(0, -0.5 / std::max(cases[k].time, 1 / cases[k].frequency.real()));
    const auto missed = [&](const Outgoing& echo) -> Response {
      return {factor * echo.slope.co - echo.value.co, factor * echo.slope.cross - echo.value.cross};
    };
    const double of_lingering =
        distance(missed(solutions[k].echo), missed(solutions[k + errors.size()].echo));
    errors[k] = std::max(of_main_echo, std::min(of_lingering, 2.0));
  }
  return errors;
}

Reflection reflection_of(std::span<const double> frequencies,
                         std::span<const FrozenSolution> solutions) {
  Reflection reflection{{frequencies.begin(), frequencies.end()}};
  for (const FrozenSolution& solution : solutions) {
    reflection.co.push_back(solution.echo.value.co);
    reflection.cross.push_back(solution.echo.value.cross);
    reflection.group_delay.push_back(solution.echo.group_delay());
    reflection.error.push_back(solution.error);
  }
  return reflection;
}

void take_turns(const FrozenSolver& solver, const Reflection& known, Reflection& reflection,
                const Progress& progress) {
  std::vector<Point> points(known.frequency.size());
  for (std::size_t k = 0; k < points.size(); ++k) {
    points[k].frequency = known.frequency[k];
    points[k].solution.echo = {{known.co[k], 0},
                               {Complex(0, known.group_delay[k]) * known.co[k], 0}};
  }
  std::vector<double> between = frequencies_solved(solver.experiment());
  const std::set<double> listed(known.frequency.begin(), known.frequency.end());
  std::erase_if(between, [&](double frequency) { return listed.contains(frequency); });
  add_points(solver, between, points, progress);
  fill_gaps(solver, std::array<Path, 1>{&FrozenSolution::echo}, points, progress);
  const auto lowest = std::ranges::min_element(known.frequency) - known.frequency.begin();
  Reflection turned =
      reflection_along(&FrozenSolution::echo, points, known.frequency, reflection.phase[lowest]);
  follow_optics(turned, solver.preview());
  for (std::size_t k = 0; k < turned.phase.size(); ++k)
    reflection.phase[k] = nearest_branch(reflection.phase[k], turned.phase[k]);
}

Spectrum solve_spectrum(const FrozenSolver& solver, const Progress& progress) {
  const Experiment& experiment = solver.experiment();
  const std::vector<double>& frequencies = experiment.output.frequencies;
  const std::vector<double> rising = frequencies_solved(experiment);
  std::vector<Point> points;
  add_points(solver, rising, points, progress);
  Spectrum spectrum;
  const std::vector<double> freezing = pulse_freezing(solver, progress.part(1, 1));

  const bool transmits = experiment.far_end == FarEnd::vacuum;
  constexpr Path paths[] = {&FrozenSolution::echo, &FrozenSolution::through};
  fill_gaps(solver, std::span(paths).first(transmits ? 2 : 1), points, progress.part(1, 1));
  const Preview& preview = solver.preview();
  const Ray ray = RayTracer(preview.plasma, experiment.far_end, 1, experiment.source.direction)
                      .trace(preview.polarization.mode, rising.front());
  spectrum.reflection = reflection_along(&FrozenSolution::echo, points, frequencies,
                                         ray.is_reflected() ? ray.phase : 0);
  follow_optics(spectrum.reflection, preview);
  if (transmits)
    spectrum.transmission = reflection_along(&FrozenSolution::through, points, frequencies,
                                             ray.end == RayEnd::none ? ray.phase / 2 : 0);
  for (std::size_t k = 0; k < frequencies.size(); ++k) {
    const double frequency = frequencies[k];
    const FrozenSolution& solution = point_at(points, frequency).solution;
    spectrum.errors.freezing.take(
        {freezing[k], frequency, half_journey(experiment, preview, frequency)});
    spectrum.errors.solution.take({solution.error, frequency});
    spectrum.reflection.error.push_back(solution.error + freezing[k]);
    spectrum.reflection.transmitted_power.push_back(solution.transmitted_power);
    spectrum.reflection.absorbed_power.push_back(solution.absorbed_power);
  }
  return spectrum;
}

}  // namespace yeecho::frozen
