#include "solver/fdtd2d/run/simulate.hpp"

#include "solver/core/stopwatch.hpp"
#include "solver/fdtd2d/run/checked_answers.hpp"
#include "solver/fdtd2d/run/wave.hpp"

namespace yeecho::fdtd2d {
namespace {

/// Calls `use(values, errors)` for a pulse's spectrum, or for each channel.
template <class AnySignals, class Use>
void for_each_series(AnySignals& signals, const Use& use) {
  if (signals.reflection) return use(signals.reflection->co, signals.reflection->error);
  for (auto& channel : signals.reception.value().channels) use(channel.co, channel.error);
}

Bistatic joined(const Signals& signals) {
  Bistatic all;
  for_each_series(signals, [&](const auto& values, const auto& errors) {
    all.co.insert(all.co.end(), values.begin(), values.end());
    all.error.insert(all.error.end(), errors.begin(), errors.end());
  });
  return all;
}

/// One antenna's signals, with errors that are relative to their rms.
Result record_antenna(const Plan& plan, CheckedAnswers& answers, std::size_t antenna,
                      const Progress& progress) {
  const double scale = answers.scales()[antenna];
  const AntennaSolver solver(plan, std::bind_front(&CheckedAnswers::answers, &answers), antenna,
                             scale);
  Result result;
  frozen::record_signals(solver, plan.request(), progress, result);
  for_each_series(result, [&](auto& values, auto&) {
    for (Complex& value : values) value *= scale;
  });
  result.error_scale = scale_of(joined(result).co);
  const double ratio = scale / result.error_scale;
  for_each_series(result, [&](auto&, auto& errors) {
    for (double& error : errors) error *= ratio;
  });
  result.verified_error = ratio * result.verified_error.value();
  result.budget.miss.error *= ratio;
  if (result.reflection)
    result.reflection->transmitted_power = result.reflection->absorbed_power = {};
  return result;
}

Result record_all(const Plan& plan, CheckedAnswers& answers, const Progress& progress) {
  Result result = record_antenna(plan, answers, 0, progress);
  for (std::size_t antenna = 1; antenna < plan.antennas(); ++antenna) {
    const Result other = record_antenna(plan, answers, antenna, progress);
    result.bistatic.push_back(joined(other));
    result.verified_error = std::max(result.verified_error, other.verified_error);
    result.budget.miss.take(other.budget.miss);
    result.budget.filtered_out.take(other.budget.filtered_out);
    if (result.warnings.empty()) result.warnings = other.warnings;
  }
  // The way out of a plasma that cannot be frozen has only one dimension.
  for (Warning& warning : result.warnings)
    warning.text += " for a plane wave, or slow the plasma down";
  result.verified_on = VerifiedOn::finer_grid;
  result.budget.advice = answers.advice();
  return result;
}

}  // namespace

double scale_of(std::span<const Complex> signal) {
  double power = 0;
  for (const Complex& value : signal) power += norm(value);
  return std::max(std::sqrt(power / static_cast<double>(signal.size())), faintest_scale);
}

std::vector<std::vector<Complex>> antenna_signals(const Signals& signals) {
  std::vector<std::vector<Complex>> all{joined(signals).co};
  for (const Bistatic& other : signals.bistatic) all.push_back(other.co);
  return all;
}

double checking_frames(const Plan& plan) {
  return plan.frames() * static_cast<double>(plan.checks()) /
         static_cast<double>(plan.questions.size()) * plan.other_frame.updates / plan.frame.updates;
}

double wave_frames(const Plan& plan) {
  // The whole box is larger, and its field settles later than the echo.
  constexpr double frames_for_field = 4;
  if (!plan.experiment.output.wave) return 0;
  return frames_for_field * static_cast<double>(wave_frequencies(plan.experiment).size()) *
         (plan.mode() == Mode::x ? 2 : 1);
}

Result simulate(const Plan& plan, const Backend& backend, int threads, SegmentStore* store,
                const std::function<void(const WaveField&)>& wave, const Progress& progress) {
  const Stopwatch stopwatch;
  const double all = checking_frames(plan) + plan.frames() + wave_frames(plan);
  const double checked = (checking_frames(plan) + static_cast<double>(plan.checks())) / all;
  const double recorded = 1 - wave_frames(plan) / all;
  // The record may ask for more frames than were foreseen.
  const double stepped = std::lerp(checked, recorded, 0.95);
  CheckedAnswers answers(plan, backend, threads);
  Result result;
  try {
    answers.choose_level(progress.part(0, checked));
    answers.solve_segments(0, plan.segments, store, progress.part(checked, stepped));
    answers.take_scales_of_record();
    result = record_all(plan, answers, progress.part(stepped, recorded));
    if (wave && plan.experiment.output.wave)
      result.warnings = result.warnings + solve_waves(plan, answers.settings(), backend, threads,
                                                      wave, progress.part(recorded, 1));
  } catch (const Stopped&) {
    result.status = Status::interrupted;
    result.verified_error.reset();
  } catch (const Error& error) {
    result.fail(error);
  }
  result.refinements = answers.refinements();
  result.chosen = plan.numerics.chosen;
  result.chosen->level = answers.settings().level;
  result.chosen->cells_per_wavelength = answers.settings().cells_per_wavelength;
  result.chosen->aspect = answers.settings().aspect;
  result.precision = answers.settings().precision;
  result.solves = answers.effort().frames;
  result.stepped_updates = answers.effort().updates;
  result.time_segments = static_cast<std::int64_t>(plan.segments);
  result.solver_seconds = stopwatch.seconds();
  return result;
}

void store_segments(const Plan& plan, const Backend& backend, int threads, std::size_t first,
                    std::size_t end, SegmentStore& store, const Progress& progress) {
  while (first < end && store.has(first)) ++first;
  if (first == end) return;
  const double own =
      plan.frames() * static_cast<double>(end - first) / static_cast<double>(plan.segments);
  const double checked = checking_frames(plan) / (checking_frames(plan) + own);
  CheckedAnswers answers(plan, backend, threads);
  answers.choose_level(progress.part(0, checked));
  answers.solve_segments(first, end, &store, progress.part(checked, 1));
}

}  // namespace yeecho::fdtd2d
