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
/// A mismatch of fewer metres only widens the error bars, and gives no warning.
constexpr double noticeable_shift = 2.5e-3;

/// The delays as the file has them, which are NaN where there is no echo.
Numbers where_heard(Numbers values, const Echoes& echoes) {
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (echoes.flag[k] == Flag::no_echo) values[k] = NAN;
  }
  return values;
}

/// Every other column and row.
Spectrogram thinned(const Spectrogram& all) {
  const auto halved = [](const Axis& axis) {
    return Axis{axis.low, 2 * axis.step, (axis.count + 1) / 2};
  };
  Spectrogram thin{halved(all.frequency), halved(all.delay), {}, {}};
  for (std::size_t k = 0; k < all.frequency.count; k += 2) {
    for (std::size_t row = 0; row < all.delay.count; row += 2)
      thin.power.push_back(all.column(k)[row]);
  }
  return thin;
}

void add_reduction(const Reduction& reduction, double width, double depth, Detail detail,
                   CaseReport& report) {
  const Echoes& echoes = reduction.echoes;
  const Numbers delay = where_heard(echoes.delay, echoes);
  report.findings.delay.add(delay);
  report.add_delays(echoes.frequency, where_heard(echoes.phase, echoes), delay,
                    where_heard(reduction.delay_error, echoes), reduction.amplitude);
  const double usual = 4 * depth / speed_of_light;
  if (detail == Detail::brief)
    return report.add_spectrogram(thinned(up_to(reduction.spectrogram, 1.5 * usual + 4 / width)));
  Numbers replicates;
  for (const Numbers& one : reduction.delay_replicates)
    std::ranges::copy(where_heard(one, echoes), std::back_inserter(replicates));
  report.variables.push_back(index_scale("/delay/replicate",
                                         "part of the measurement that is left out",
                                         reduction.delay_replicates.size()));
  report.add("/delay/group_delay_replicates", {"replicate", "frequency"}, "s",
             "group delay without one part of the measurement", std::move(replicates));
  report.add_spectrogram(
      up_to(reduction.spectrogram, std::max(1.2 * reduction.latest_echo, usual) + 4 / width));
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

/// Returns whether there was any echo that may be the absorbing layer's.
bool flag_absorbed(const CyclotronLoss& lost, Echoes& echoes) {
  bool has_any = false;
  for (std::size_t k = 0; k < lost.loss.size(); ++k) {
    if (!(lost.loss[k] > hiding_loss)) continue;
    echoes.flag[k] = Flag::no_echo;
    has_any = true;
  }
  return has_any;
}

std::string why_no_fringe(const std::optional<Band>& search, const Axis& band) {
  if (!search) return ", and its field rises too little inwards to place a first fringe";
  return fmt::format(
      ", and the chirps show no first fringe at {}, where its field would put one; check the field "
      "and {}",
      in_gigahertz(*search),
      band.low > search->high - 1e9 ? "whether the band can begin lower"
                                    : "the calibration, or give --first-fringe");
}

/// What only the user can set right.
Warnings doubts_about(const Inversion& found, const Reduction& reduction, std::size_t chirps,
                      const Assumptions& assumptions) {
  const std::optional<Fringe>& fringe = reduction.echoes.fringe;
  Warnings warnings;
  if (std::abs(found.start_shift) > noticeable_shift)
    warnings.push_back({"wrong_start", "plasma.density_m3",
                        fmt::format("the first echoes show the plasma {:.0f} mm {} than this "
                                    "density does. The profile starts "
                                    "from it, so its error bars are wider; correct it, give an "
                                    "--edge, or check the calibration",
                                    1e3 * std::abs(found.start_shift),
                                    found.start_shift > 0 ? "deeper" : "nearer")});
  if (fringe && found.field_excess > 0)
    warnings.push_back(
        {"wrong_field", "plasma.magnetic_field_T",
         fmt::format(
             "the echo begins at {:.4g} GHz, below the cyclotron frequency at the antenna, so the "
             "field is at "
             "least {:.2g}% too high. The error bars allow for that much; correct the field",
             fringe->frequency / 1e9, 100 * found.field_excess)});
  if (fringe && !assumptions.edge && !assumptions.search.first_fringe && chirps == 1)
    warnings.push_back(
        {"lone_fringe", "/profile",
         fmt::format(
             "the first fringe, {:.4g} GHz, comes from a single chirp, in which a fade can pass "
             "for it and move "
             "the profile by centimetres; give a burst of several chirps, or --first-fringe",
             fringe->frequency / 1e9)});
  if (reduction.folded_below > 0)
    warnings.push_back({"zero_beat", "/profile",
                        fmt::format("up to {:.4g} GHz the beat is near zero or below it, where a "
                                    "single detector cannot tell the echo "
                                    "from its image, so those layers are left out; shorten the "
                                    "mixer's reference arm, or record Q too",
                                    reduction.folded_below / 1e9)});
  if (found.drift > noticeable_shift)
    warnings.push_back(
        {"changing_plasma", "/profile",
         fmt::format("these {} chirps do not show one plasma: a cutoff moves by {:.0f} mm rms from "
                     "the earlier ones to the later ones. The error bars allow for that; for "
                     "profiles in time, give --burst with fewer chirps",
                     chirps, 1e3 * found.drift)});
  return warnings;
}

}  // namespace

bool has_density(const PlasmaSamples& plasma) { return std::ranges::max(plasma.density) > 0; }

Recording recording_of(const Reception& reception, const std::string& name) {
  const Numbers& frequency = reception.channels.front().frequency;
  Recording recording{
      name,
      {},
      (frequency.back() - frequency.front()) / (reception.time.back() - reception.time.front())};
  for (const Channel& channel : reception.channels) {
    for (Complex& value :
         recording.chirps
             .emplace_back(RecordedChirp{channel.frequency, channel.co, recording.chirps.size()})
             .iq)
      value = conj(value);
  }
  return recording;
}

PlasmaSamples known_plasma(Experiment experiment) {
  experiment.plasma.fluctuations.clear();
  return experiment.sample_plasma(known_nodes);
}

void add_measurement(std::span<const Chirps> bands, const Layout& layout,
                     const Experiment& experiment, PlasmaSamples plasma,
                     const Assumptions& assumptions, CaseReport& report, Detail detail) {
  const Mode mode = polarization_of(experiment, plasma).mode;
  // The chirps tell the cutoff, and not the config's band.
  const Cutoff cutoff = cutoff_met(plasma, mode, bands.back().frequency.high(), assumptions);
  if (cutoff != plasma.electrons.cutoff)
    plasma.weigh({plasma.electrons.model, cutoff}, plasma.density);
  const bool seeks_fringe = cutoff == Cutoff::right;
  if (assumptions.search.first_fringe && !seeks_fringe)
    throw InputError(
        "--first-fringe",
        "is for the X mode's right-hand cutoff, which these chirps do not meet; leave it out");
  Reduction reduction = reduce(bands, layout, assumptions.search,
                               seeks_fringe ? fringe_search(plasma) : std::nullopt);
  if (experiment.far_end == FarEnd::wall) flag_bare_wall(reduction.echoes, experiment.length);
  const Echoes& echoes = reduction.echoes;
  const bool is_tilted = experiment.source.direction.is_tilted();
  if (!echoes.fringe && !assumptions.edge && !has_density(plasma) && !is_tilted &&
      !experiment.instrument)
    throw InputError(
        "--edge",
        fmt::format("is needed, since the config has no density{}. It is the distance in m from "
                    "the antenna to where the plasma begins",
                    seeks_fringe ? why_no_fringe(fringe_search(plasma), layout.frequency)
                                 : " and source.polarization gives no X mode with a first fringe"));
  report.findings.window.add(layout.width);
  add_reduction(reduction, layout.width, experiment.length, detail, report);
  if (refuses_tilt(experiment.source, report)) return;

  Inversion found = invert(echoes, plasma, mode, experiment.far_end, assumptions);
  CyclotronLoss lost;
  if (is_hot_and_magnetised(plasma)) lost = loss_on_the_way(found, echoes.frequency, plasma, mode);
  if (!assumptions.cold && plasma.electrons.model == ElectronModel::relativistic &&
      flag_absorbed(lost, reduction.echoes))
    found = invert(echoes, plasma, mode, experiment.far_end, assumptions);
  if (echoes.fringe) report.findings.first_fringe.add(echoes.fringe->frequency);
  report.warnings =
      report.warnings + doubts_about(found, reduction, bands.front().rows.size(), assumptions);
  add_profile(found, echoes.frequency, experiment, plasma, assumptions, report);
  if (!lost.loss.empty()) add_cyclotron_loss(lost, report);
}

}  // namespace yeecho
