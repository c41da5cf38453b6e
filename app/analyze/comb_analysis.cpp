#include "app/analyze/case_analysis.hpp"

#include <algorithm>
#include <numeric>

#include "solver/analysis/spectrum.hpp"
#include "solver/analysis/statistics.hpp"
#include "solver/experiment/polarization.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

void add_channels(const std::string& group, const Numbers& launched, CaseReport& report) {
  report.variables.push_back(index_scale(group + "/channel", "receiver channel", launched.size()));
  report.add(group + "/launched_frequency", {"channel"}, "Hz", "launched frequency", launched);
}

void add_correlation(const Reception& reception, bool has_phase, const Numbers& launched,
                     StoredCases& cases, std::size_t index, CaseReport& report) {
  std::vector<std::size_t> all(launched.size());
  std::iota(all.begin(), all.end(), 0);
  Statistics statistics(all.size(), all);
  statistics.add_record(co_signals(reception.channels));
  Numbers correlation = statistics.correlation();
  Numbers phase_correlation = statistics.phase_correlation();
  if (!has_phase) std::ranges::fill(phase_correlation, NAN);
  if (!changes(cases.config().at(index).experiment.plasma)) {
    report.warnings.push_back(
        {"static_plasma", "/correlation",
         "is NaN, as the plasma does not change in time; give the turbulence a "
         "correlation_time_s, or sweep its seed"});
    std::ranges::fill(correlation, NAN);
    std::ranges::fill(phase_correlation, NAN);
  }
  const Numbers cutoffs = cutoff_positions(cases, index, launched);
  const Numbers lengths = correlation_lengths(correlation, all, cutoffs);
  report.findings.channel_correlation_length.add(lengths);

  const std::vector<std::string> pairs{"channel", "other_channel"};
  add_channels("/correlation", launched, report);
  report.variables.push_back(
      index_scale("/correlation/other_channel", "other channel", all.size()));
  report.add("/correlation/correlation", pairs, "1", "correlation of the signals", correlation);
  report.add("/correlation/phase_correlation", pairs, "1", "correlation of the phases",
             phase_correlation);
  report.add("/correlation/x_cutoff", {"channel"}, "m", "cutoff without fluctuations", cutoffs);
  report.add("/correlation/correlation_length", {"channel"}, "m", "correlation length", lengths);
}

}  // namespace

void add_comb(const Reception& reception, bool has_phase, StoredCases& cases, std::size_t index,
              CaseReport& report) {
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
    report.findings.spectral_peak.add(
        spectrum.frequency[std::ranges::max_element(spectrum.power) - spectrum.power.begin()]);
    const Numbers phase =
        has_phase ? without_trend(unwrapped_phase(channel.co)) : Numbers(time.size(), NAN);
    spectrum = power_spectrum(std::vector<Complex>(phase.begin(), phase.end()), rate);
    phase_power.insert(phase_power.end(), spectrum.power.begin(), spectrum.power.end());
    report.findings.channel_phase_rms.add(
        std::sqrt(std::inner_product(phase.begin(), phase.end(), phase.begin(), 0.0) /
                  static_cast<double>(phase.size())));
  }
  add_channels("/spectrum", launched, report);
  report.add_axis("/spectrum/frequency", "Hz", "received minus launched frequency",
                  spectrum.frequency);
  report.add("/spectrum/power", {"channel", "frequency"}, "Hz-1", "power density of the signal",
             power);
  report.add("/spectrum/phase_power", {"channel", "frequency"}, "rad2 Hz-1",
             "power density of the phase", phase_power);
  if (launched.size() > 1) add_correlation(reception, has_phase, launched, cases, index, report);
}

std::vector<double> cutoff_positions(StoredCases& cases, std::size_t index,
                                     std::span<const double> frequencies) {
  constexpr std::size_t most_nodes = 2001;  // They place a cutoff to some micrometres.
  const Experiment experiment = cases.background(index);
  const PlasmaSamples plasma = experiment.sample_plasma(
      std::min(cases.config().at(index).numerics.cells.value_or(most_nodes), most_nodes));
  return true_cutoffs(plasma, polarization_of(experiment, plasma).mode, frequencies,
                      experiment.source.direction)
      .x;
}

}  // namespace yeecho
