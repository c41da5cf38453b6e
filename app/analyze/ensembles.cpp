#include "app/analyze/ensembles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "app/analyze/case_analysis.hpp"
#include "app/sweep/case_table.hpp"
#include "solver/analysis/reduction.hpp"
#include "solver/analysis/statistics.hpp"
#include "solver/experiment/polarization.hpp"
#include "solver/optics/preview.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

constexpr std::size_t ray_nodes = 4093;

/// What one case adds to its ensemble: a reflection for each pulse or chirp, or the channels of a
/// comb. Frequencies rise, and those of any other antennas follow the source's own.
struct Member {
  Numbers frequencies;
  std::vector<Reflection> reflections = {};
  /// For each chirp, when it launched its lowest frequency. A pulse's phase has its turns already.
  Numbers times = {};
  std::vector<Channel> channels = {};

  [[nodiscard]] std::size_t width() const {
    return channels.empty() ? reflections.front().co.size() : channels.size();
  }
  [[nodiscard]] std::size_t draws() const {
    return channels.empty() ? reflections.size() : channels.front().co.size();
  }
};

/// Only the signal of another antenna is used, and not its phase.
void append_antenna(Reflection& reflection, std::span<const Complex> co) {
  reflection.co.insert(reflection.co.end(), co.begin(), co.end());
  reflection.phase.resize(reflection.co.size(), NAN);
}

Member read_member(StoredCases& cases, std::size_t index) {
  const std::vector<Bistatic> receivers = cases.bistatic(index);
  if (auto pulse = cases.reflection(index)) {
    for (const Bistatic& antenna : receivers) append_antenna(*pulse, antenna.co);
    return {pulse->frequency, {*pulse}};
  }
  const Reception reception = cases.reception(index).value();
  std::vector<std::vector<Channel>> antennas{reception.channels};
  for (const Bistatic& antenna : receivers) antennas.push_back(channels_of(antenna, reception));
  Member member{.frequencies = {}};
  if (is_chirp(reception)) {
    const double depth = cases.config().at(index, WithText::no).experiment.length;
    for (std::size_t chirp = 0; chirp < reception.channels.size(); ++chirp) {
      const auto reflection_of = [&](const std::vector<Channel>& antenna) {
        return reduce_clean(reception.time, antenna[chirp], depth).first;
      };
      Reflection& own = member.reflections.emplace_back(reflection_of(antennas.front()));
      for (std::size_t k = 1; k < antennas.size(); ++k)
        append_antenna(own, reflection_of(antennas[k]).co);
      const Numbers& launched = reception.channels[chirp].frequency;
      member.times.push_back(
          (reception.start_times.empty() ? 0 : reception.start_times[chirp]) +
          reception.time[launched.front() < launched.back() ? 0 : launched.size() - 1]);
    }
    member.frequencies = member.reflections.front().frequency;
    return member;
  }
  for (std::vector<Channel>& antenna : antennas) {
    std::ranges::sort(antenna, {}, [](const Channel& c) { return c.frequency.front(); });
    std::ranges::move(antenna, std::back_inserter(member.channels));
  }
  for (std::size_t k = 0; k < reception.channels.size(); ++k)
    member.frequencies.push_back(member.channels[k].frequency[0]);
  return member;
}

/// Of one case, with its fluctuations. NaN for a frequency that is not reflected.
Numbers optical_phases(StoredCases& cases, std::size_t index, const Numbers& frequencies,
                       double time = 0) {
  const Experiment experiment = cases.config().at(index, WithText::no).experiment;
  std::optional<PlasmaSamples> plasma = cases.plasma(index);
  if (!plasma) plasma = experiment.sample_plasma(ray_nodes);
  if (time > 0 && changes(experiment.plasma))
    plasma->density =
        DensitySampler(experiment.plasma, plasma->x).if_finite(time).value_or(plasma->density);
  const RayTracer tracer(*plasma, experiment.far_end, plasma->x.size() / ray_nodes + 1,
                         experiment.source.direction);
  Numbers phases;
  for (const double frequency : frequencies) {
    const Ray ray = tracer.trace(polarization_of(experiment, *plasma).mode, frequency);
    phases.push_back(ray.is_reflected() ? ray.phase : NAN);
  }
  return phases;
}

/// A chirp's phase is known up to whole turns, which geometrical optics tells.
class ChirpTurns {
 public:
  /// Mends the frequencies from `lowest` up, by the first that has a phase from `anchor` up.
  ChirpTurns(const Statistics& earlier, double lowest, double anchor)
      : earlier_(earlier), lowest_(lowest), anchor_(anchor) {}

  /// `optical_phase` gives that of a frequency, or NaN. The instrument may add a constant to it.
  void mend(Reflection& chirp, const std::function<double(double)>& optical_phase) {
    const auto place_of = [&](double frequency) -> std::size_t {
      return std::ranges::lower_bound(chirp.frequency, frequency) - chirp.frequency.begin();
    };
    for (std::size_t k = place_of(anchor_); k < chirp.frequency.size(); ++k) {
      const double own = chirp.phase[k];
      const double mean = earlier_.empty() ? own : earlier_.mean_phase(k);
      if (std::isnan(own + mean)) continue;
      const double optical = optical_phase(chirp.frequency[k]);
      const double shift =
          nearest_branch(own, std::isnan(optical + offset_) ? mean : optical + offset_) - own;
      if (std::isnan(offset_)) offset_ = own + shift - optical;
      for (double& phase : std::span(chirp.phase).subspan(place_of(lowest_))) phase += shift;
      return;
    }
  }

 private:
  const Statistics& earlier_;
  double lowest_;
  double anchor_;
  double offset_ = NAN;
};

/// The lowest frequency has crossed the least turbulence, so that one tells the turns best. Where
/// the wave goes over to another cutoff it can lose one, and optics holds only well above that.
std::vector<ChirpTurns> turns_of_cutoffs(const Experiment& experiment, const Statistics& earlier) {
  std::vector<ChirpTurns> all{{earlier, 0, 0}};
  if (experiment.source.dimensions != 1) return all;
  if (const auto leap = preview(experiment, ray_nodes).forward_leap(experiment.band()))
    all.emplace_back(earlier, *leap, (*leap + experiment.band().high) / 2);
  return all;
}

/// The statistics of an ensemble. `mend` may change the turns of each reflection's phase.
Statistics gathered(StoredCases& cases, const Ensemble& ensemble, const Member& first,
                    const std::vector<std::size_t>& references,
                    const std::function<void(Numbers&)>& mend,
                    const std::function<void()>& on_case) {
  Statistics statistics(first.width(), references, ensemble.size() * first.draws());
  const Experiment experiment = cases.config().at(ensemble.front(), WithText::no).experiment;
  // A beam in two dimensions does not follow the phase along one line.
  const bool is_slab = experiment.source.dimensions == 1;
  auto cutoffs =
      first.times.empty() ? std::vector<ChirpTurns>() : turns_of_cutoffs(experiment, statistics);
  for (const std::size_t index : ensemble) {
    Member member = read_member(cases, index);
    if (member.frequencies != first.frequencies || member.width() != first.width()) {
      throw InputError(
          cases.file().name(),
          fmt::format("{} has other frequencies than {}, so they cannot be "
                      "averaged; let a seed change nothing but the plasma",
                      cases.config().describe(index), cases.config().describe(ensemble.front())));
    }
    if (!member.channels.empty())
      statistics.add_record(co_signals(member.channels),
                            optical_phases(cases, index, first.frequencies));
    for (std::size_t k = 0; k < member.reflections.size(); ++k) {
      Reflection& reflection = member.reflections[k];
      const auto optical_phase = [&](double frequency) {
        const double time = member.times[k] + (frequency - first.frequencies.front()) /
                                                  experiment.waveform().tones().front().rate;
        return is_slab ? optical_phases(cases, index, {frequency}, time).front() : NAN;
      };
      for (ChirpTurns& turns : cutoffs) turns.mend(reflection, optical_phase);
      mend(reflection.phase);
      statistics.add(reflection.co, reflection.phase);
    }
    on_case();
  }
  return statistics;
}

/// Each resonance of a trapped wave adds a turn to the phase at all higher frequencies, but only in
/// the draws whose frequencies show it. So where the echo is coherent, no turn counts: the phase is
/// taken within pi of the coherent echo's. That needs a second reading, unless it is so already.
Statistics statistics_of(StoredCases& cases, const Ensemble& ensemble, const Member& first,
                         const std::vector<std::size_t>& references,
                         const std::function<void()>& on_case) {
  Numbers lowest(first.width(), NAN);
  Numbers highest = lowest;
  const auto measure = [&](const Numbers& phase) {
    for (std::size_t k = 0; k < phase.size(); ++k) {
      lowest[k] = std::fmin(lowest[k], phase[k]);
      highest[k] = std::fmax(highest[k], phase[k]);
    }
  };
  Statistics statistics = gathered(cases, ensemble, first, references, measure, on_case);
  Numbers centres = statistics.coherent_phases();
  bool has_turns = false;
  for (std::size_t k = 0; k < centres.size(); ++k) {
    centres[k] = nearest_branch(centres[k], (lowest[k] + highest[k]) / 2);
    has_turns |= highest[k] - centres[k] > pi || centres[k] - lowest[k] > pi;
  }
  if (!has_turns) return statistics;
  const auto centre = [&](Numbers& phase) {
    for (std::size_t k = 0; k < phase.size(); ++k) {
      if (!std::isnan(centres[k])) phase[k] = nearest_branch(phase[k], centres[k]);
    }
  };
  return gathered(cases, ensemble, first, references, centre, [] {});
}

/// `count` indices spread evenly over `frequencies`, each in the middle of its fraction.
std::vector<std::size_t> spread_references(std::size_t frequencies, std::size_t count) {
  count = std::min(count, frequencies);
  std::vector<std::size_t> references(count);
  for (std::size_t k = 0; k < count; ++k) references[k] = (2 * k + 1) * frequencies / (2 * count);
  return references;
}

/// Writes /ensemble/group, the number of cases and the swept keys. Returns those keys.
std::string write_groups(Writer& writer, const ConfigFile& config,
                         const std::vector<Ensemble>& ensembles) {
  const std::string axis = "/ensemble/group";
  writer.write(index_scale(axis, "cases that differ in seeds alone", ensembles.size()));
  std::vector<std::string> keys;
  for (Variable& swept : swept_variables(config)) {
    if (is_seed(swept.label.path)) continue;
    keys.push_back(swept.label.path);
    swept.label.path = "/ensemble/" + keys.back();
    swept.label.axes = {axis};
    const auto write_firsts = [&]<class T>(const std::vector<T>& by_case) {
      std::vector<T> by_group(ensembles.size());
      for (std::size_t g = 0; g < by_group.size(); ++g) by_group[g] = by_case[ensembles[g].front()];
      writer.write(series(swept.label, std::move(by_group)));
    };
    std::visit(write_firsts, swept.values);
  }
  std::string coordinates = fmt::to_string(fmt::join(keys, " "));
  std::vector<std::int64_t> sizes(ensembles.size());
  std::ranges::transform(ensembles, sizes.begin(), [](const auto& e) { return std::ssize(e); });
  writer.write(series({"/ensemble/cases", {axis}, "1", "cases averaged", coordinates}, sizes));
  return coordinates;
}

}  // namespace

std::vector<Ensemble> ensembles_of(const ConfigFile& config,
                                   const std::vector<std::size_t>& cases) {
  const std::vector<std::size_t> leaders = config.ensemble_leaders();
  std::vector<Ensemble> ensembles;
  std::map<std::size_t, std::size_t> places;
  for (const std::size_t index : cases) {
    const auto [place, is_new] = places.try_emplace(leaders[index], ensembles.size());
    if (is_new) ensembles.emplace_back();
    ensembles[place->second].push_back(index);
  }
  std::erase_if(ensembles, [](const Ensemble& ensemble) { return ensemble.size() < 2; });
  return ensembles;
}

void write_ensembles(Writer& writer, StoredCases& cases, const std::vector<Ensemble>& ensembles,
                     const MeanProfiles& profiles, Findings& findings,
                     const std::function<void()>& on_case) {
  const std::size_t groups = ensembles.size();
  const Numbers first_axis = read_member(cases, ensembles.front().front()).frequencies;
  std::size_t width = 0;
  std::size_t receivers = 0;
  bool shared = true;
  for (const Ensemble& ensemble : ensembles) {
    const Member first = read_member(cases, ensemble.front());
    const Numbers& axis = first.frequencies;
    receivers = std::max(receivers, first.width() / axis.size() - 1);
    width = std::max(width, axis.size());
    shared &= axis == first_axis;
  }
  // Every frequency is a reference, unless that makes a correlation larger than 40 MB.
  const std::size_t depth =
      std::clamp<std::size_t>(5'000'000 / (groups * width * (1 + receivers)), 1, width);

  const std::string group = "/ensemble/group";
  const std::string reference = "/ensemble/reference";
  const std::string frequency = "/ensemble/frequency";
  const std::string receiver = "/ensemble/receiver";
  const std::string coordinates = write_groups(writer, cases.config(), ensembles);
  std::vector<std::size_t> firsts(groups);
  std::ranges::transform(ensembles, firsts.begin(),
                         [](const Ensemble& one) { return one.front(); });
  profiles.write(writer, firsts, coordinates, findings);
  writer.write(index_scale(reference, "frequency that is correlated with all", depth));
  if (receivers > 0) writer.write(index_scale(receiver, "other antenna", receivers));
  writer.write(shared ? series({frequency, {frequency}, "Hz", "frequency"}, first_axis)
                      : index_scale(frequency, "index of frequency", width));

  for (std::size_t g = 0; g < groups; ++g) {
    const Member first = read_member(cases, ensembles[g].front());
    const Numbers& frequencies = first.frequencies;
    const std::vector<std::size_t> references = spread_references(frequencies.size(), depth);
    const Statistics statistics = statistics_of(cases, ensembles[g], first, references, on_case);

    const auto put = [&](const std::string& name, const std::vector<std::string>& axes,
                         const char* units, const char* long_name, const Numbers& values) {
      Label label{"/ensemble/" + name, {group}, units, long_name, coordinates};
      Shape shape{groups};
      Slab slab{{g}, {1}};
      for (const std::string& axis : axes) {
        label.axes.push_back(axis);
        shape.push_back(axis == frequency ? width : axis == receiver ? receivers : depth);
        slab.start.push_back(0);
        slab.count.push_back(axis == frequency  ? frequencies.size()
                             : axis == receiver ? first.width() / frequencies.size() - 1
                                                : references.size());
      }
      if (g == 0) writer.declare(label, shape);
      writer.write_slab(label.path, slab, values);
    };
    const auto put_estimate = [&](const std::string& name, const std::vector<std::string>& axes,
                                  const char* units, const char* long_name,
                                  const Correlations::Estimate& estimate) {
      put(name, axes, units, long_name, estimate.values);
      put(name + "_error", axes, units, "its standard error", estimate.errors);
    };
    const auto own = [&](Numbers values) {
      values.resize(frequencies.size());
      return values;
    };
    const Numbers cutoffs = cutoff_positions(cases, ensembles[g].front(), frequencies);
    const Correlations found(statistics, cutoffs);
    Numbers reference_frequencies;
    for (const std::size_t k : references) reference_frequencies.push_back(frequencies[k]);
    if (!shared) put("frequency_by_group", {frequency}, "Hz", "frequency", frequencies);
    put("coherent_power", {frequency}, "1", "coherent power", own(statistics.coherent_power()));
    put("total_power", {frequency}, "1", "total power", own(statistics.total_power()));
    put("phase_rms", {frequency}, "rad", "rms of the phase", own(statistics.phase_rms()));
    put("x_cutoff", {frequency}, "m", "cutoff without fluctuations", cutoffs);
    put_estimate("correlation", {reference, frequency}, "1", "correlation of the signals",
                 found.signal);
    put_estimate("phase_correlation", {reference, frequency}, "1", "correlation of the phases",
                 found.phase);
    if (receivers > 0)
      put_estimate("bistatic_correlation", {reference, receiver, frequency}, "1",
                   "correlation with the signals of another antenna", found.bistatic);
    put("reference_frequency", {reference}, "Hz", "reference frequency", reference_frequencies);
    put_estimate("correlation_length", {reference}, "m", "correlation length", found.length);

    findings.ensemble_size.add(static_cast<double>(ensembles[g].size()));
    findings.coherent_power.add(own(statistics.coherent_power()));
    findings.ensemble_phase_rms.add(own(statistics.phase_rms()));
    findings.ensemble_correlation_length.add(found.length.values);
    findings.ensemble_length_error.add(found.length.errors);
  }
}

}  // namespace yeecho
