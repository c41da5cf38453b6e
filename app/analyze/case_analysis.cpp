#include "app/analyze/case_analysis.hpp"

#include <fmt/format.h>

#include "solver/analysis/beam.hpp"
#include "solver/analysis/calibration.hpp"
#include "solver/analysis/doppler.hpp"
#include "solver/analysis/hot_phase.hpp"
#include "solver/analysis/reduction.hpp"
#include "solver/core/constants.hpp"
#include "solver/experiment/polarization.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// The inversion tells by an echo's amplitude whether it comes from a cutoff.
void make_up_for(const CyclotronLoss& lost, Reflection& reflection) {
  for (std::size_t k = 0; k < lost.loss.size(); ++k) {
    const double loss = std::fmax(lost.loss[k], 0);
    reflection.co[k] *= std::pow(10, std::min(loss, hiding_loss) / 20);
    reflection.cross[k] *= std::pow(10, std::min(loss, hiding_loss) / 20);
    if (loss <= hiding_loss) continue;
    reflection.co[k] = reflection.cross[k] = 0;
    reflection.phase[k] = NAN;
  }
}

bool is_set(const Search& search) {
  return search.band || search.window || search.delays || search.first_fringe;
}

/// A pulse needs no search for its echo, and can only be given a band.
Reflection within_band(const Reflection& all, const Search& search) {
  if (search.window || search.delays || search.first_fringe)
    throw InputError(search.window   ? "--window"
                     : search.delays ? "--delays"
                                     : "--first-fringe",
                     "is for chirps, and this is a pulse; leave it out");
  if (!search.band) return all;
  const auto first =
      std::ranges::lower_bound(all.frequency, search.band->low) - all.frequency.begin();
  const auto end =
      std::ranges::upper_bound(all.frequency, search.band->high) - all.frequency.begin();
  if (first >= end)
    throw InputError(
        "--band",
        fmt::format(
            "holds none of the pulse's frequencies, which cover {}; give a part of that, in Hz",
            in_gigahertz({all.frequency.front(), all.frequency.back()})));
  const auto part = [&]<class T>(const std::vector<T>& values) {
    return std::vector<T>(values.begin() + first, values.begin() + end);
  };
  return {part(all.frequency), part(all.co), part(all.cross), part(all.phase),
          part(all.group_delay)};
}

/// Chooses the analysis that suits a stored case, and does that of a clean echo itself.
class CaseAnalysis {
 public:
  CaseAnalysis(StoredCases& cases, std::size_t index, const Assumptions& assumptions,
               Findings& findings)
      : cases_(cases),
        index_(index),
        assumptions_(assumptions),
        report_{findings},
        plasma_(cases.plasma(index)) {}

  std::vector<Variable> variables() && {
    Findings& findings = report_.findings;
    if (const auto reflection = cases_.reflection(index_)) {
      findings.source_types.insert("pulse");
      add_echo(within_band(*reflection, assumptions_.search));
    } else if (auto reception = cases_.reception(index_)) {
      if (reception->time.size() < fewest_samples) return {};
      findings.source_types.insert(is_chirp(*reception) ? "fmcw" : "cw");
      add_reception(std::move(*reception));
    }
    if (plasma_ && !report_.variables.empty()) add_plasma();
    findings.case_warnings.add(index_, report_.warnings);
    if (!cases_.config().is_sweep()) findings.warnings = report_.warnings;
    return std::move(report_.variables);
  }

 private:
  /// Read on demand: it takes longer than all else for a pulse without /plasma.
  const Experiment& experiment() {
    if (!experiment_) experiment_ = cases_.background(index_);
    return *experiment_;
  }

  void add_plasma() {
    report_.add_plasma(*plasma_, "true electron density at t = 0", experiment());
    if (experiment().source.dimensions == 1) return;
    const Plasma whole = cases_.config().at(index_, WithText::no).experiment.plasma;
    if (const Turbulence* turbulence = flowing_turbulence(whole))
      report_.add("/plasma/poloidal_velocity", {"x"}, "m s-1",
                  "the config's flow along the flux surfaces",
                  turbulence->poloidal->velocity.sample(plasma_->x));
  }

  void add_reception(Reception reception) {
    const bool is_digitised = cases_.take_signal(index_, reception);
    if (!is_chirp(reception)) {
      if (is_set(assumptions_.search))
        throw InputError(cases_.file().name(),
                         "has a cw source, and --band, --window, --delays and --first-fringe are "
                         "for chirps; leave them out");
      const bool has_phase = !is_digitised || experiment().instrument->has_q;
      add_comb(reception, has_phase, cases_, index_, report_);
      if (cases_.source(index_).dimensions == 2)
        add_doppler(reception, has_phase, cases_, index_, report_);
    } else if (is_digitised || reception.channels.size() > 1 || is_set(assumptions_.search)) {
      add_chirps(reception);
    } else {
      add_clean_chirp(reception);
    }
  }

  void add_echo(const Reflection& reflection) {
    Reflection plane = as_plane_wave(reflection, cases_.source(index_));
    Numbers amplitude;
    for (std::size_t k = 0; k < reflection.co.size(); ++k) {
      amplitude.push_back(std::abs(reflection.co[k]));
      if (std::abs(plane.co[k]) > 0.01) report_.findings.delay.add(reflection.group_delay[k]);
    }
    report_.add_delays(reflection.frequency, reflection.phase, reflection.group_delay,
                       Numbers(amplitude.size()), amplitude);
    if (refuses_tilt(cases_.source(index_), report_) || !plasma_) return;
    const Mode mode = polarization_of(experiment(), *plasma_).mode;
    check_assumptions(assumptions_, *plasma_, mode);
    CyclotronLoss lost;
    if (is_hot_and_magnetised(*plasma_)) lost = cyclotron_loss(*plasma_, mode, plane.frequency);
    if (plasma_->electrons.model == ElectronModel::relativistic) make_up_for(lost, plane);
    add_profile(invert(plane, *plasma_, mode, experiment().far_end, assumptions_), plane.frequency,
                experiment(), *plasma_, assumptions_, report_);
    if (!lost.loss.empty()) add_cyclotron_loss(lost, report_);
  }

  void add_clean_chirp(const Reception& reception) {
    const auto [reflection, spectrogram] =
        reduce_clean(reception.time, reception.channels.front(), experiment().length,
                     tilt_factor(cases_.source(index_), experiment().band().high));
    add_echo(reflection);
    const Reflection plane = as_plane_wave(reflection, cases_.source(index_));
    // The same for every seed, unless an echo lies beyond it.
    double longest = 6 * experiment().length / speed_of_light;
    for (std::size_t k = 0; k < reflection.co.size(); ++k) {
      if (std::abs(plane.co[k]) < 0.5) continue;
      longest = std::fmax(longest, 1.1 * reflection.group_delay[k]);
    }
    report_.add_spectrogram(up_to(spectrogram, longest));
  }

  /// A burst averages over the fluctuations, so it is compared with the plasma without them.
  void add_chirps(const Reception& reception) {
    if (!plasma_ || reception.channels.size() > 1) plasma_ = known_plasma(experiment());
    check_assumptions(assumptions_, *plasma_, polarization_of(experiment(), *plasma_).mode);
    try {
      Chirps chirps = on_even_steps(recording_of(reception, cases_.file().name()));
      if (experiment().instrument) apply(calibrate(chirps, *experiment().instrument), chirps);
      std::vector bands{std::move(chirps)};
      if (const auto& band = assumptions_.search.band) bands = within(std::move(bands), *band);
      add_measurement(bands, Layout(bands, experiment().length, assumptions_.search), experiment(),
                      *plasma_, assumptions_, report_);
    } catch (const InputError& error) {
      if (!cases_.config().is_sweep()) throw;
      report_.warnings.push_back({"no_profile", "/signal", error.problem()});
    }
  }

  StoredCases& cases_;
  std::size_t index_;
  const Assumptions& assumptions_;
  CaseReport report_;
  std::optional<PlasmaSamples> plasma_;
  std::optional<Experiment> experiment_;
};

}  // namespace

std::vector<Variable> analyse_case(StoredCases& cases, std::size_t index,
                                   const Assumptions& assumptions, Findings& findings) {
  return CaseAnalysis(cases, index, assumptions, findings).variables();
}

}  // namespace yeecho
