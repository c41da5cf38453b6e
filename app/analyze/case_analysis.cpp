#include "app/analyze/case_analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "solver/analysis/beam.hpp"
#include "solver/analysis/beat.hpp"
#include "solver/analysis/spectrum.hpp"
#include "solver/analysis/statistics.hpp"
#include "solver/core/constants.hpp"
#include "solver/source/polarization.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// Why points with each flag are NaN, and the way out.
struct FlagAdvice {
  Flag flag;
  WarningCode code;
  const char* text;
};
constexpr auto flag_advice = std::to_array<FlagAdvice>({
    {Flag::hidden, "hidden", "they lie behind a layer that could not be seen"},
    {Flag::inconsistent, "inconsistent",
     "no density that rises inwards gives their phase, as behind a peak of the density"},
    {Flag::other_cutoff, "other_cutoff",
     "the X mode is not reflected at its right-hand cutoff there; raise the band"},
    {Flag::mixed_modes, "mixed_modes",
     "the echo mixes the O and X modes; set source.polarization and source.aligned_at_m to launch "
     "one"},
});

/// The variables of one case, as they are found.
class CaseAnalysis {
 public:
  CaseAnalysis(StoredCases& cases, std::size_t index, const Assumptions& assumptions,
               Findings& findings)
      : cases_(cases),
        index_(index),
        assumptions_(assumptions),
        findings_(findings),
        plasma_(cases.plasma(index)) {}

  std::vector<Variable> variables() && {
    if (const auto reflection = cases_.reflection(index_)) {
      findings_.source_types.insert("pulse");
      add_echo(*reflection);
    } else if (const auto reception = cases_.reception(index_)) {
      if (reception->time.size() < fewest_samples) return {};
      findings_.source_types.insert(is_chirp(*reception) ? "fmcw" : "cw");
      is_chirp(*reception) ? add_chirp(*reception) : add_comb(*reception);
    } else {
      return {};
    }
    if (plasma_) {
      add_axis("/plasma/x", "m", "distance from the antenna", plasma_->x);
      add("/plasma/density", {"x"}, "m-3", "true electron density at t = 0", plasma_->density);
      add_radius("/plasma/R", "x", "major radius", plasma_->x);
    }
    findings_.case_warnings.add(index_, warnings_);
    if (!cases_.config().is_sweep()) findings_.warnings = warnings_;
    return std::move(variables_);
  }

 private:
  /// Read on demand: it takes longer than all else for a pulse without /plasma.
  const Experiment& experiment() {
    if (!experiment_) experiment_ = cases_.background(index_);
    return *experiment_;
  }

  void add_axis(const std::string& path, const char* units, const char* long_name, Numbers values) {
    variables_.push_back(series({path, {path}, units, long_name}, std::move(values)));
  }

  /// `axes` are the names of scales already added to the same group.
  void add(const std::string& path, const std::vector<std::string>& axes, const char* units,
           const char* long_name, Values values) {
    Variable variable{{path, {}, units, long_name}, {}, std::move(values)};
    for (const std::string& axis : axes) {
      const std::string scale = path.substr(0, path.rfind('/') + 1) + axis;
      const auto is_scale = [&](const Variable& other) { return other.label.path == scale; };
      variable.label.axes.push_back(scale);
      variable.shape.push_back(std::ranges::find_if(variables_, is_scale)->shape.front());
    }
    variables_.push_back(std::move(variable));
  }

  void add_radius(const std::string& path, const char* axis, const char* long_name, Numbers x) {
    if (!experiment().antenna) return;
    for (double& value : x) value = experiment().antenna->major_radius(value);
    add(path, {axis}, "m", long_name, std::move(x));
  }

  /// Only the frequency solver takes a tilt or a beam, so other cases need not be read for them.
  const Source& launch() {
    return cases_.may_use_frequency_solver() ? experiment().source : plane_wave_;
  }

  void add_echo(const Reflection& reflection) {
    const Reflection plane = as_plane_wave(reflection, launch());
    Numbers amplitude;
    for (std::size_t k = 0; k < reflection.co.size(); ++k) {
      amplitude.push_back(std::abs(reflection.co[k]));
      if (std::abs(plane.co[k]) > 0.01) findings_.delay.add(reflection.group_delay[k]);
    }
    add_axis("/delay/frequency", "Hz", "frequency", reflection.frequency);
    add("/delay/group_delay", {"frequency"}, "s", "group delay", reflection.group_delay);
    add("/delay/amplitude", {"frequency"}, "1", "amplitude of the co-polarized echo", amplitude);
    if (const Direction direction = launch().direction; direction.is_tilted()) {
      warn_of_tilt(direction);
    } else if (plasma_) {
      add_profile(plane, *plasma_);
    }
  }

  void warn_of_tilt(Direction direction) {
    findings_.tilted = true;
    warnings_.push_back(
        {"no_profile", "/profile",
         fmt::format("the launch is tilted by {:.3g} degrees, so the wave turns before the cutoff "
                     "that the inversion assumes, and only the delays are given; for a profile, "
                     "run with source.elevation_deg and source.azimuth_deg at 0",
                     std::asin(std::hypot(direction.ny, direction.nz)) * 180 / pi)});
  }

  void add_profile(const Reflection& reflection, const PlasmaSamples& plasma) {
    if (assumptions_.edge >= plasma.x.back()) {
      throw InputError("--edge", fmt::format("{:g} is off the grid; give an x from 0 to {:g} m",
                                             *assumptions_.edge, plasma.x.back()));
    }
    const Mode mode = polarization_of(experiment(), plasma).mode;
    const Inversion found = invert(reflection, plasma, mode, experiment().far_end, assumptions_);
    const Cutoffs truth = true_cutoffs(plasma, mode, reflection.frequency);
    std::vector<std::int64_t> flags;
    for (std::size_t k = 0; k < found.flag.size(); ++k) {
      flags.push_back(static_cast<std::int64_t>(found.flag[k]));
      ++findings_.flags[flags.back()];
      if (found.flag[k] != Flag::good) continue;
      findings_.cutoff.add(found.x[k]);
      findings_.cutoff_error.add(std::abs(found.x[k] - truth.x[k]));
      findings_.density_error.add(std::abs(found.density[k] / truth.density[k] - 1));
      findings_.misplacement.add(distance_to_density(plasma, found.x[k], found.density[k]));
    }
    warn_of_flags(flags, reflection.frequency);

    const std::vector<std::string> on{"frequency"};
    add_axis("/profile/frequency", "Hz", "frequency", reflection.frequency);
    add("/profile/x", on, "m", "position of the cutoff, from the inversion", found.x);
    add("/profile/density", on, "m-3", "density at the cutoff, from the inversion", found.density);
    add("/profile/x_true", on, "m", "true position of the cutoff", truth.x);
    add("/profile/density_true", on, "m-3", "true density at the cutoff", truth.density);
    add("/profile/flag", on, "1", "why the cutoff was not found", std::move(flags));
    add_radius("/profile/R", "frequency", "major radius of the cutoff, from the inversion",
               found.x);
    add_radius("/profile/R_true", "frequency", "true major radius of the cutoff", truth.x);
  }

  /// Frequencies that pass through, or that a chirp's record misses, are no surprise.
  void warn_of_flags(const std::vector<std::int64_t>& flags, const Numbers& frequencies) {
    const auto count = [&](Flag flag) { return std::ranges::count(flags, static_cast<int>(flag)); };
    if (count(Flag::good) == 0 && assumptions_.edge && count(Flag::inconsistent) > 0) {
      warnings_.push_back(
          {"edge_too_deep", "--edge",
           fmt::format("the first echo came back before it could have reached x = {:g} m; lower it",
                       *assumptions_.edge)});
      return;
    }
    for (const FlagAdvice& advice : flag_advice) {
      const Flag flag = advice.flag;
      const auto first = std::ranges::find(flags, static_cast<int>(flag));
      if (first == flags.end()) continue;
      warnings_.push_back(
          {advice.code, "/profile",
           fmt::format("{} of the cutoffs, from {:.4g} GHz, are NaN: {}", count(flag),
                       frequencies[first - flags.begin()] / 1e9, advice.text)});
    }
    if (count(Flag::no_echo) + count(Flag::no_cutoff) == std::ssize(flags)) {
      warnings_.push_back(
          {"no_profile", "/profile", "no frequency came back from a cutoff; lower the band"});
    }
  }

  void add_chirp(const Reception& reception) {
    if (reception.channels.size() > 1) {
      warnings_.push_back({"first_chirp", "source.chirps",
                           fmt::format("only the first of the {} chirps is analysed; the others "
                                       "are in /receiver of the result",
                                       reception.channels.size())});
    }
    const Beat beat(reception);
    const Reflection reflection = beat.reflection(tilt_factor(launch(), experiment().band().high));
    add_echo(reflection);
    const Reflection plane = as_plane_wave(reflection, launch());
    // The same for every seed, unless an echo lies beyond it.
    double longest = 6 * experiment().length / speed_of_light;
    for (std::size_t k = 0; k < reflection.co.size(); ++k) {
      if (std::abs(plane.co[k]) < 0.5) continue;
      longest = std::fmax(longest, 1.1 * reflection.group_delay[k]);
    }
    Beat::Spectrogram spectrogram = beat.spectrogram(longest);
    add_axis("/spectrogram/frequency", "Hz", "frequency arriving", reflection.frequency);
    add_axis("/spectrogram/delay", "s", "delay", std::move(spectrogram.delay));
    add("/spectrogram/power", {"frequency", "delay"}, "1", "power of the beat",
        std::move(spectrogram.power));
  }

  void add_comb(const Reception& reception) {
    const Numbers& time = reception.time;
    const double rate = static_cast<double>(time.size() - 1) / (time.back() - time.front());
    Numbers launched;
    Numbers power;
    Numbers phase_power;
    Spectrum spectrum;
    for (const Channel& channel : reception.channels) {
      launched.push_back(channel.frequency.front());
      spectrum = power_spectrum(channel.co, rate);
      power.insert(power.end(), spectrum.power.begin(), spectrum.power.end());
      findings_.spectral_peak.add(
          spectrum.frequency[std::ranges::max_element(spectrum.power) - spectrum.power.begin()]);
      const Numbers phase = without_trend(unwrapped_phase(channel.co));
      spectrum = power_spectrum(std::vector<Complex>(phase.begin(), phase.end()), rate);
      phase_power.insert(phase_power.end(), spectrum.power.begin(), spectrum.power.end());
      findings_.channel_phase_rms.add(
          std::sqrt(std::inner_product(phase.begin(), phase.end(), phase.begin(), 0.0) /
                    static_cast<double>(phase.size())));
    }
    add_channels("/spectrum", launched);
    add_axis("/spectrum/frequency", "Hz", "received minus launched frequency", spectrum.frequency);
    add("/spectrum/power", {"channel", "frequency"}, "Hz-1", "power density of the signal", power);
    add("/spectrum/phase_power", {"channel", "frequency"}, "rad2 Hz-1",
        "power density of the phase", phase_power);
    if (launched.size() > 1) add_correlation(reception, launched);
  }

  void add_channels(const std::string& group, const Numbers& launched) {
    variables_.push_back(index_scale(group + "/channel", "receiver channel", launched.size()));
    add(group + "/launched_frequency", {"channel"}, "Hz", "launched frequency", launched);
  }

  void add_correlation(const Reception& reception, const Numbers& launched) {
    std::vector<std::size_t> all(launched.size());
    std::iota(all.begin(), all.end(), 0);
    Statistics statistics(all.size(), all);
    statistics.add_record(co_signals(reception.channels));
    Numbers correlation = statistics.correlation();
    Numbers phase_correlation = statistics.phase_correlation();
    if (!changes(cases_.config().at(index_).experiment.plasma)) {
      warnings_.push_back({"static_plasma", "/correlation",
                           "is NaN, as the plasma does not change in time; give the turbulence a "
                           "correlation_time_s, or sweep its seed"});
      std::ranges::fill(correlation, NAN);
      std::ranges::fill(phase_correlation, NAN);
    }
    const Numbers cutoffs = cutoff_positions(cases_, index_, launched);
    const Numbers lengths = correlation_lengths(correlation, all, cutoffs);
    findings_.channel_correlation_length.add(lengths);

    const std::vector<std::string> pairs{"channel", "other_channel"};
    add_channels("/correlation", launched);
    variables_.push_back(index_scale("/correlation/other_channel", "other channel", all.size()));
    add("/correlation/correlation", pairs, "1", "correlation of the signals", correlation);
    add("/correlation/phase_correlation", pairs, "1", "correlation of the phases",
        phase_correlation);
    add("/correlation/x_cutoff", {"channel"}, "m", "cutoff without fluctuations", cutoffs);
    add("/correlation/correlation_length", {"channel"}, "m", "correlation length", lengths);
  }

  StoredCases& cases_;
  std::size_t index_;
  const Assumptions& assumptions_;
  Findings& findings_;
  std::optional<PlasmaSamples> plasma_;
  std::optional<Experiment> experiment_;
  Source plane_wave_;
  std::vector<Variable> variables_;
  Warnings warnings_;
};

}  // namespace

std::vector<Variable> analyse_case(StoredCases& cases, std::size_t index,
                                   const Assumptions& assumptions, Findings& findings) {
  return CaseAnalysis(cases, index, assumptions, findings).variables();
}

std::vector<double> cutoff_positions(const StoredCases& cases, std::size_t index,
                                     std::span<const double> frequencies) {
  constexpr std::size_t most_nodes = 2001;  // They place a cutoff to some micrometres.
  Config config = cases.config().at(index);
  config.experiment.plasma.fluctuations.clear();
  const PlasmaSamples plasma =
      config.experiment.sample_plasma(std::min(config.fdtd.cells.value_or(most_nodes), most_nodes));
  return true_cutoffs(plasma, polarization_of(config.experiment, plasma).mode, frequencies,
                      config.experiment.source.direction)
      .x;
}

}  // namespace yeecho
