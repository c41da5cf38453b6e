#include "app/analyze/ensembles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "app/analyze/case_analysis.hpp"
#include "app/sweep/case_table.hpp"
#include "solver/analysis/beat.hpp"
#include "solver/analysis/statistics.hpp"
#include "solver/experiment/polarization.hpp"
#include "solver/optics/rays.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// What one case adds to its ensemble: a reflection for each pulse or chirp, or the channels of a
/// comb. Frequencies rise.
struct Member {
  Numbers frequencies;
  std::vector<Reflection> reflections = {};
  bool phase_is_absolute = false;
  std::vector<Channel> channels = {};
};

Member read_member(StoredCases& cases, std::size_t index) {
  if (const auto pulse = cases.reflection(index)) return {pulse->frequency, {*pulse}, true};
  Reception reception = cases.reception(index).value();
  if (is_chirp(reception)) {
    std::vector<Reflection> reflections;
    reflections.reserve(reception.channels.size());
    for (Channel& chirp : reception.channels)
      reflections.push_back(Beat(Reception{reception.time, {std::move(chirp)}}).reflection());
    return {reflections.front().frequency, reflections};
  }
  Member member{.frequencies = {}, .channels = std::move(reception.channels)};
  std::ranges::sort(member.channels, {}, [](const Channel& c) { return c.frequency.front(); });
  for (const Channel& channel : member.channels) member.frequencies.push_back(channel.frequency[0]);
  return member;
}

/// Of one case, with its fluctuations at t = 0. NaN for a frequency that is not reflected.
Numbers optical_phases(StoredCases& cases, std::size_t index, const Numbers& frequencies) {
  constexpr std::size_t nodes = 4093;
  const Experiment experiment = cases.config().at(index, WithText::no).experiment;
  std::optional<PlasmaSamples> plasma = cases.plasma(index);
  if (!plasma) plasma = experiment.sample_plasma(nodes);
  const RayTracer tracer(*plasma, experiment.far_end, plasma->x.size() / nodes + 1,
                         experiment.source.direction);
  Numbers phases;
  for (const double frequency : frequencies) {
    const Ray ray = tracer.trace(polarization_of(experiment, *plasma).mode, frequency);
    phases.push_back(ray.is_reflected() ? ray.phase : NAN);
  }
  return phases;
}

void add_member(Statistics& statistics, Member member) {
  for (Reflection& reflection : member.reflections) {
    Numbers& phase = reflection.phase;
    // The lowest frequency has crossed the least turbulence, so it best tells the multiple of 2 pi.
    for (std::size_t k = 0; k < phase.size() && !member.phase_is_absolute && !statistics.empty();
         ++k) {
      const double shift = nearest_branch(phase[k], statistics.mean_phase(k)) - phase[k];
      if (std::isnan(shift)) continue;
      for (double& value : phase) value += shift;
      break;
    }
    statistics.add(reflection.co, phase);
  }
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
  bool shared = true;
  for (const Ensemble& ensemble : ensembles) {
    const Numbers axis = read_member(cases, ensemble.front()).frequencies;
    width = std::max(width, axis.size());
    shared &= axis == first_axis;
  }
  // Every frequency is a reference, unless that makes a correlation larger than 40 MB.
  const std::size_t depth = std::clamp<std::size_t>(5'000'000 / (groups * width), 1, width);

  const std::string group = "/ensemble/group";
  const std::string reference = "/ensemble/reference";
  const std::string frequency = "/ensemble/frequency";
  const std::string coordinates = write_groups(writer, cases.config(), ensembles);
  std::vector<std::size_t> firsts(groups);
  std::ranges::transform(ensembles, firsts.begin(),
                         [](const Ensemble& one) { return one.front(); });
  profiles.write(writer, firsts, coordinates, findings);
  writer.write(index_scale(reference, "frequency that is correlated with all", depth));
  writer.write(shared ? series({frequency, {frequency}, "Hz", "frequency"}, first_axis)
                      : index_scale(frequency, "index of frequency", width));

  for (std::size_t g = 0; g < groups; ++g) {
    const Numbers frequencies = read_member(cases, ensembles[g].front()).frequencies;
    const std::vector<std::size_t> references = spread_references(frequencies.size(), depth);
    Statistics statistics(frequencies.size(), references);
    for (const std::size_t index : ensembles[g]) {
      Member member = read_member(cases, index);
      if (member.frequencies != frequencies) {
        throw InputError(cases.file().name(),
                         fmt::format("{} has other frequencies than {}, so they cannot be "
                                     "averaged; let a seed change nothing but the plasma",
                                     cases.config().describe(index),
                                     cases.config().describe(ensembles[g].front())));
      }
      if (!member.channels.empty())
        statistics.add_record(co_signals(member.channels),
                              optical_phases(cases, index, frequencies));
      add_member(statistics, std::move(member));
      on_case();
    }

    const auto put = [&](const std::string& name, const std::vector<std::string>& axes,
                         const char* units, const char* long_name, const Numbers& values) {
      Label label{"/ensemble/" + name, {group}, units, long_name, coordinates};
      Shape shape{groups};
      Slab slab{{g}, {1}};
      for (const std::string& axis : axes) {
        label.axes.push_back(axis);
        shape.push_back(axis == frequency ? width : depth);
        slab.start.push_back(0);
        slab.count.push_back(axis == frequency ? frequencies.size() : references.size());
      }
      if (g == 0) writer.declare(label, shape);
      writer.write_slab(label.path, slab, values);
    };
    const Numbers cutoffs = cutoff_positions(cases, ensembles[g].front(), frequencies);
    const Numbers correlation = statistics.correlation();
    const Numbers lengths = correlation_lengths(correlation, references, cutoffs);
    Numbers reference_frequencies;
    for (const std::size_t k : references) reference_frequencies.push_back(frequencies[k]);
    if (!shared) put("frequency_by_group", {frequency}, "Hz", "frequency", frequencies);
    put("coherent_power", {frequency}, "1", "coherent power", statistics.coherent_power());
    put("total_power", {frequency}, "1", "total power", statistics.total_power());
    put("phase_rms", {frequency}, "rad", "rms of the phase", statistics.phase_rms());
    put("x_cutoff", {frequency}, "m", "cutoff without fluctuations", cutoffs);
    put("correlation", {reference, frequency}, "1", "correlation of the signals", correlation);
    put("phase_correlation", {reference, frequency}, "1", "correlation of the phases",
        statistics.phase_correlation());
    put("reference_frequency", {reference}, "Hz", "reference frequency", reference_frequencies);
    put("correlation_length", {reference}, "m", "correlation length", lengths);

    findings.ensemble_size.add(static_cast<double>(ensembles[g].size()));
    findings.coherent_power.add(statistics.coherent_power());
    findings.ensemble_phase_rms.add(statistics.phase_rms());
    findings.ensemble_correlation_length.add(lengths);
  }
}

}  // namespace yeecho
