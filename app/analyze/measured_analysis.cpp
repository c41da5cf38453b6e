#include <fmt/format.h>

#include <algorithm>

#include "app/analyze/case_analysis.hpp"
#include "solver/analysis/echoes.hpp"
#include "solver/analysis/hot_phase.hpp"
#include "solver/analysis/reduction.hpp"
#include "solver/experiment/polarization.hpp"
#include "solver/optics/rays.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

constexpr std::size_t known_nodes = 4001;
/// The first delays contradict the known density if they miss its own by this many times their
/// error,
constexpr double start_margin = 3;
/// plus this many seconds for the limits of geometrical optics.
constexpr double start_slack = 0.05e-9;

/// The delays as the file has them, which are NaN where there is no echo.
Numbers where_heard(Numbers values, const Echoes& echoes) {
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (echoes.flag[k] == Flag::no_echo) values[k] = NAN;
  }
  return values;
}

void add_reduction(const Reduction& reduction, CaseReport& report) {
  const Echoes& echoes = reduction.echoes;
  const Numbers delay = where_heard(echoes.delay, echoes);
  report.findings.delay.add(delay);
  report.add_delays(echoes.frequency, where_heard(echoes.phase, echoes), delay,
                    where_heard(reduction.delay_error, echoes), reduction.amplitude);
  Numbers replicates;
  for (const Numbers& one : reduction.delay_replicates)
    std::ranges::copy(where_heard(one, echoes), std::back_inserter(replicates));
  report.variables.push_back(index_scale("/delay/replicate",
                                         "part of the measurement that is left out",
                                         reduction.delay_replicates.size()));
  report.add("/delay/group_delay_replicates", {"replicate", "frequency"}, "s",
             "group delay without one part of the measurement", std::move(replicates));
  report.add_spectrogram(reduction.spectrogram);
}

/// The inversion took the known density up to its first cutoff. The delays of the first window
/// test that density, and a mismatch widens the error bars.
void check_start(const Reduction& reduction, double width, const PlasmaSamples& plasma, Mode mode,
                 Inversion& found, CaseReport& report) {
  const Echoes& echoes = reduction.echoes;
  const std::size_t first = std::ranges::find(found.flag, Flag::good) - found.flag.begin();
  const RayTracer tracer(plasma, FarEnd::absorber, optics_stride(plasma));
  double excess = 0;
  double error = 0;
  double count = 0;
  for (std::size_t k = first;
       k < found.flag.size() && echoes.frequency[k] < echoes.frequency[first] + width; ++k) {
    const Ray ray = tracer.trace(mode, echoes.frequency[k]);
    if (found.flag[k] != Flag::good || ray.end != RayEnd::cutoff) continue;
    excess += echoes.delay[k] - ray.delay;
    error += reduction.delay_error[k];
    ++count;
  }
  if (count > 0 && !plasma.mass.empty() && plasma.electrons.model == ElectronModel::relativistic)
    excess -=
        count *
        trace_hot(HotLine(plasma, mode, false), echoes.frequency[first] + width / 2).slope.real();
  if (std::abs(excess) <= start_margin * error + count * start_slack) return;
  const double distance = speed_of_light / 2 * std::abs(excess) / count;
  for (double& x_error : found.x_error) x_error = std::hypot(x_error, distance);
  report.warnings.push_back(
      {"wrong_start", "plasma.density_m3",
       fmt::format("the first echoes come {:.2g} ns {} than this density would give, so the "
                   "profile, which starts from it, may be {:.0f} mm off; correct it, give an "
                   "--edge, or check the calibration",
                   1e9 * std::abs(excess) / count, excess > 0 ? "later" : "earlier",
                   1e3 * distance)});
}

/// The known density of a measurement may be a mere guess, so the loss is taken in the one found.
CyclotronLoss loss_on_the_way(const Inversion& found, const Numbers& frequency,
                              const PlasmaSamples& known, Mode mode) {
  const PlasmaSamples plasma = plasma_found(found, known, true);
  CyclotronLoss lost = plasma.x.empty() ? CyclotronLoss{frequency, Numbers(frequency.size())}
                                        : cyclotron_loss(plasma, mode, frequency);
  for (std::size_t k = 0; k < frequency.size(); ++k) {
    if (plasma.x.empty() || std::isnan(found.x[k])) lost.loss[k] = NAN;
  }
  return lost;
}

}  // namespace

Recording recording_of(const Reception& reception, const std::string& name) {
  const Numbers& frequency = reception.channels.front().frequency;
  Recording recording{
      name,
      {},
      (frequency.back() - frequency.front()) / (reception.time.back() - reception.time.front())};
  for (const Channel& channel : reception.channels) {
    for (Complex& value :
         recording.chirps.emplace_back(RecordedChirp{channel.frequency, channel.co}).iq)
      value = conj(value);
  }
  return recording;
}

PlasmaSamples known_plasma(Experiment experiment) {
  experiment.plasma.fluctuations.clear();
  return experiment.sample_plasma(known_nodes);
}

void add_measurement(std::span<const Chirps> bands, const Experiment& experiment,
                     const PlasmaSamples& plasma, const Assumptions& assumptions,
                     CaseReport& report) {
  const Mode mode = polarization_of(experiment, plasma).mode;
  const bool seeks_fringe =
      cutoff_met(plasma, mode, bands.back().frequency.high(), assumptions) == Cutoff::right;
  Reduction reduction =
      reduce(bands, experiment.length, seeks_fringe ? fringe_search(plasma) : std::nullopt);
  if (experiment.far_end == FarEnd::wall) flag_bare_wall(reduction.echoes, experiment.length);
  const Echoes& echoes = reduction.echoes;
  const double width = window_width(bands);
  report.findings.window.add(width);
  add_reduction(reduction, report);
  if (refuses_tilt(experiment.source, report)) return;

  Inversion found = invert(echoes, plasma, mode, experiment.far_end, assumptions);
  if (echoes.fringe) report.findings.first_fringe.add(echoes.fringe->frequency);
  if (!assumptions.edge && !echoes.fringe)
    check_start(reduction, width, plasma, mode, found, report);
  if (!assumptions.edge && echoes.fringe && bands.front().rows.size() == 1) {
    report.warnings.push_back(
        {"lone_fringe", "/profile",
         fmt::format(
             "the first fringe, {:.4g} GHz, comes from a single chirp, in which a fade can pass "
             "for it and move the profile by centimetres; give a burst of several chirps",
             echoes.fringe->frequency / 1e9)});
  }
  add_profile(found, echoes.frequency, experiment, plasma, assumptions, report);
  if (is_hot_and_magnetised(plasma))
    add_cyclotron_loss(loss_on_the_way(found, echoes.frequency, plasma, mode), report);
}

}  // namespace yeecho
