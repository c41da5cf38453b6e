#include "app/analyze/case_analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "solver/analysis/doppler.hpp"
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

void add_estimate(const std::string& name, const std::vector<std::string>& axes, const char* units,
                  const char* long_name, Correlations::Estimate estimate, bool is_known,
                  CaseReport& report) {
  if (!is_known) {
    std::ranges::fill(estimate.values, NAN);
    std::ranges::fill(estimate.errors, NAN);
  }
  report.add("/correlation/" + name, axes, units, long_name, estimate.values);
  report.add("/correlation/" + name + "_error", axes, units, "its standard error", estimate.errors);
}

/// `others` are the channels of each other antenna in turn.
void add_lags(const Reception& reception, std::span<const Channel> others, bool moves,
              CaseReport& report) {
  Numbers times, peaks;
  for (std::size_t channel = 0; channel < reception.channels.size(); ++channel) {
    for (std::size_t k = channel; k < others.size(); k += reception.channels.size()) {
      const Lag lag = moves ? lag_between(reception.channels[channel].co, others[k].co,
                                          sample_rate_of(reception))
                            : Lag{NAN, NAN};
      times.push_back(lag.time);
      peaks.push_back(lag.correlation);
    }
  }
  report.add("/correlation/bistatic_lag", {"channel", "receiver"}, "s",
             "lag of the receiver at the highest correlation", times);
  report.add("/correlation/bistatic_peak", {"channel", "receiver"}, "1", "that highest correlation",
             peaks);
}

/// The errors take the 16 parts of a record to be independent.
void warn_of_short_record(const Experiment& experiment, const Numbers& cutoffs, double duration,
                          CaseReport& report) {
  constexpr double fewest_renewals = 16;
  double rate = 0;
  for (const Fluctuation& term : experiment.plasma.fluctuations) {
    const auto* turbulence = std::get_if<Turbulence>(&term);
    if (turbulence == nullptr) continue;
    rate = std::max({rate, 1 / turbulence->correlation_time.value_or(HUGE_VAL),
                     std::abs(turbulence->velocity) / turbulence->correlation_length});
    if (!turbulence->poloidal) continue;
    double slowest = fastest_flow(*turbulence, experiment.length);
    for (const double x : cutoffs) {
      if (std::isfinite(x))
        slowest = std::min(slowest, std::abs(turbulence->poloidal->velocity.at(x)));
    }
    rate = std::max(rate, slowest / turbulence->poloidal->correlation_length);
  }
  if (rate == 0 || rate * duration >= fewest_renewals) return;
  report.warnings.push_back(
      {"short_record", "/correlation",
       fmt::format("the turbulence is renewed only {:.2g} times in the record, so the correlations "
                   "may be too high and their errors too small; raise duration_s to {:.2g} or more",
                   rate * duration, 3 * fewest_renewals / rate)});
}

void add_correlation(const Reception& reception, bool has_phase, const Numbers& launched,
                     StoredCases& cases, std::size_t index, CaseReport& report) {
  const std::vector<Bistatic> receivers = cases.bistatic(index);
  if (launched.size() == 1 && receivers.empty()) return;
  std::vector<Channel> channels = reception.channels;
  for (const Bistatic& antenna : receivers)
    std::ranges::move(channels_of(antenna, reception), std::back_inserter(channels));
  std::vector<std::size_t> own(launched.size());
  std::iota(own.begin(), own.end(), 0);
  Statistics statistics(channels.size(), own, reception.time.size());
  statistics.add_record(co_signals(channels));
  const Experiment experiment = cases.config().at(index, WithText::no).experiment;
  const bool moves = changes(experiment.plasma);
  const Numbers cutoffs = cutoff_positions(cases, index, launched);
  warn_of_short_record(experiment, cutoffs, reception.time.back() - reception.time.front(), report);
  if (!moves) {
    report.warnings.push_back({"static_plasma", "/correlation",
                               "is NaN, as the plasma does not change in time; give "
                               "plasma.fluctuations a turbulence with a "
                               "correlation_time_s, or sweep its seed"});
  }
  const Correlations found(statistics, cutoffs);
  if (moves) {
    report.findings.channel_correlation_length.add(found.length.values);
    report.findings.channel_length_error.add(found.length.errors);
  }

  const std::vector<std::string> pairs{"channel", "other_channel"};
  add_channels("/correlation", launched, report);
  report.variables.push_back(
      index_scale("/correlation/other_channel", "other channel", own.size()));
  add_estimate("correlation", pairs, "1", "correlation of the signals", found.signal, moves,
               report);
  add_estimate("phase_correlation", pairs, "1", "correlation of the phases", found.phase,
               moves && has_phase, report);
  report.add("/correlation/x_cutoff", {"channel"}, "m", "cutoff without fluctuations", cutoffs);
  add_estimate("correlation_length", {"channel"}, "m", "correlation length", found.length, moves,
               report);
  if (receivers.empty()) return;
  report.variables.push_back(
      index_scale("/correlation/receiver", "other antenna", receivers.size()));
  add_estimate("bistatic_correlation", {"channel", "receiver", "other_channel"}, "1",
               "correlation with the signals of another antenna", found.bistatic, moves, report);
  add_lags(reception, std::span(channels).subspan(own.size()), moves, report);
}

}  // namespace

void add_comb(const Reception& reception, bool has_phase, StoredCases& cases, std::size_t index,
              CaseReport& report) {
  const Numbers& time = reception.time;
  const double rate = sample_rate_of(reception);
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
  add_correlation(reception, has_phase, launched, cases, index, report);
}

std::vector<double> cutoff_positions(StoredCases& cases, std::size_t index,
                                     std::span<const double> frequencies) {
  constexpr std::size_t most_nodes = 2001;  // They place a cutoff to some micrometres.
  const Experiment experiment = cases.background(index);
  if (experiment.source.dimensions == 2) {
    std::vector<BeamRay> rays;
    for (const double frequency : frequencies)
      rays.push_back(trace_beam(experiment, experiment.source.beam(), frequency));
    return surfaces_of(rays, experiment.plasma);
  }
  const PlasmaSamples plasma = experiment.sample_plasma(
      std::min(cases.config().at(index).numerics.cells.value_or(most_nodes), most_nodes));
  return true_cutoffs(plasma, polarization_of(experiment, plasma).mode, frequencies,
                      experiment.source.direction)
      .x;
}

}  // namespace yeecho
