#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <utility>

#include "app/analyze/analysis_file.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/signals.hpp"

namespace yeecho {
namespace {

/// Such as "2.1 to 4.5 ns", in units of `unit`.
std::string range_of(const Spread& spread, double unit, std::string_view name, int digits = 3) {
  const std::string least = fmt::format("{:.{}g}", spread.least / unit, digits);
  const std::string most = fmt::format("{:.{}g}", spread.most / unit, digits);
  return fmt::format("{}{}", least == most ? least : least + " to " + most, name);
}

void describe_profile(const Findings& findings, const Console& console) {
  const std::size_t points = std::reduce(findings.flags.begin(), findings.flags.end());
  if (points == 0) {
    console.summary("profile", findings.tilted
                                   ? "none, as the launch is tilted"
                                   : "none, as /plasma was not kept; set output.plasma to true");
    return;
  }
  std::string text = fmt::format("{} of {} cutoffs found", findings.cutoff.count, points);
  if (findings.cutoff.count > 0) text += ", at x = " + range_of(findings.cutoff, 1, " m");
  for (std::size_t flag = 1; flag < flag_names.size(); ++flag) {
    if (findings.flags[flag] == 0) continue;
    text += fmt::format("; {} {}", findings.flags[flag], flag_names[flag]);
  }
  console.summary("profile", text);
  if (!findings.cutoffs_met.contains("O")) {
    text = fmt::format("the X mode's {}-hand cutoff", fmt::join(findings.cutoffs_met, "- and "));
    if (findings.first_fringe.count > 0)
      text += "; first fringe at " + range_of(findings.first_fringe, 1e9, " GHz", 4);
    console.summary("", text);
  } else if (!findings.signals.empty()) {
    console.summary("", "the O mode's cutoff; for another mode, set source.polarization");
  }
  if (findings.error_bar.count > 0)
    console.summary("", "error bars of " + range_of(findings.error_bar, 1e-3, " mm"));
  if (findings.field_shift.count > 0)
    console.summary("", "1% more field would move the cutoffs by " +
                            range_of(findings.field_shift, 1e-3, " mm", 2));
  if (findings.cutoff_error.count == 0) return;
  console.summary(findings.signals.empty() ? "error" : "vs config",
                  fmt::format("cutoffs: {:.2f} mm at most, {:.2f} mm rms",
                              1e3 * findings.cutoff_error.most, 1e3 * findings.cutoff_error.rms()));
  if (findings.window.count > 0)
    return;  // Next to a first fringe, a small shift is a large share of the density.
  text = fmt::format("densities: {:.2f}% at most", 100 * findings.density_error.most);
  if (findings.misplacement.count > 0) {
    text += fmt::format(", and up to {:.2f} mm from where the true profile has them",
                        1e3 * findings.misplacement.most);
  }
  console.summary("", text);
}

void describe_length(const Spread& length, const Spread& error, const Console& console) {
  if (length.count == 0) return;
  console.summary("",
                  "the signals' correlation falls to 1/e over " + range_of(length, 1e-3, " mm") +
                      (length.least < length.most ? ", depending on the frequency" : "") +
                      (error.count > 0 ? "; its error is " + range_of(error, 1e-3, " mm", 2) : ""));
}

void describe_doppler(const Findings& findings, const Console& console) {
  const char* topic = "doppler";
  for (const std::string& line : findings.doppler_lines)
    console.summary(std::exchange(topic, ""), line);
  if (!findings.doppler_lines.empty() || findings.k_perp.count == 0) return;
  console.summary(topic, "k_perp " + range_of(findings.k_perp, 1, " per m", 4) +
                             (findings.velocity.count > 0
                                  ? "; flow " + range_of(findings.velocity, 1, " m/s", 5)
                                  : ""));
}

/// Each range that was found, as its least and its greatest value.
void list_quantities(const Findings& findings, const Console& console) {
  const Spread none;
  const std::pair<const char*, const Spread&> ranges[] = {
      {"delay_s", findings.delay},
      {"window_hz", findings.window},
      {"profile.x_m", findings.cutoff},
      {"profile.error_bar_m", findings.error_bar},
      {"profile.field_shift_m", findings.field_shift},
      {"time_s", findings.counts_chirps ? none : findings.times},
      {"profile.first_fringe_hz", findings.first_fringe},
      {"profile.x_deviation_m", findings.cutoff_error},
      {"profile.density_deviation", findings.density_error},
      {"profile.misplacement_m", findings.misplacement},
      {"spectrum.shift_hz", findings.spectral_peak},
      {"spectrum.phase_rms_rad", findings.channel_phase_rms},
      {"spectrum.correlation_length_m", findings.channel_correlation_length},
      {"spectrum.correlation_length_error_m", findings.channel_length_error},
      {"doppler.shift_hz", findings.doppler_shift},
      {"doppler.k_perp_per_m", findings.k_perp},
      {"doppler.velocity_m_per_s", findings.velocity},
      {"doppler.velocity_error_m_per_s", findings.velocity_error},
      {"ensemble.correlation_length_error_m", findings.ensemble_length_error},
      {"ensemble.cases", findings.ensemble_size},
      {"ensemble.coherent_power", findings.coherent_power},
      {"ensemble.phase_rms_rad", findings.ensemble_phase_rms},
      {"ensemble.correlation_length_m", findings.ensemble_correlation_length},
      {"ensemble.x_spread_m", findings.profile_spread}};
  console.quantities({{"cases", findings.cases}});
  for (const auto& [name, range] : ranges) {
    if (range.count > 0) console.quantities({{name, std::vector{range.least, range.most}}});
  }
  if (findings.cutoff_error.count > 0)
    console.quantities({{"profile.x_deviation_rms_m", findings.cutoff_error.rms()}});
  for (std::size_t flag = 0; flag < flag_names.size(); ++flag) {
    if (findings.flags[flag] > 0)
      console.quantities(
          {{fmt::format("profile.flags.{}", flag_names[flag]), findings.flags[flag]}});
  }
}

void describe(const Findings& findings, bool is_sweep, const Console& console) {
  list_quantities(findings, console);
  for (const std::string& signal : findings.signals) console.summary("signal", signal);
  if (findings.times.count > 0)
    console.summary(
        "time",
        fmt::format("{} profiles, at {}", findings.times.count,
                    findings.counts_chirps ? "chirp " + range_of(findings.times, 1, "", 9)
                                           : "t = " + range_of(findings.times, 1, " s", 9)),
        {{"profiles", findings.times.count}});
  if (is_sweep) console.summary("cases", fmt::to_string(findings.cases));
  if (findings.source_types.size() > findings.source_types.count("cw")) {
    console.summary("delay",
                    findings.delay.count > 0 ? range_of(findings.delay, 1e-9, " ns") : "no echo");
    describe_profile(findings, console);
  }
  if (findings.spectral_peak.count > 0) {
    console.summary("spectrum",
                    "strongest line shifted by " + range_of(findings.spectral_peak, 1e6, " MHz") +
                        (findings.channel_phase_rms.count > 0
                             ? "; phase rms " + range_of(findings.channel_phase_rms, 1, " rad")
                             : ""));
    describe_length(findings.channel_correlation_length, findings.channel_length_error, console);
  }
  describe_doppler(findings, console);
  if (findings.ensemble_size.count > 0) {
    const Spread& size = findings.ensemble_size;
    console.summary("ensemble", fmt::format("{} × {}{} cases; coherent power {}; phase rms {}",
                                            size.count, size.least < size.most ? "up to " : "",
                                            size.most, range_of(findings.coherent_power, 1, ""),
                                            range_of(findings.ensemble_phase_rms, 1, " rad")));
    describe_length(findings.ensemble_correlation_length, findings.ensemble_length_error, console);
    if (findings.profile_spread.count > 0)
      console.summary(
          "", "the recovered cutoffs spread by " + range_of(findings.profile_spread, 1e-3, " mm"));
  }
}

/// Simulated signals need no --config, since they hold one.
ConfigFile config_of_measurement(const AnalyzeOptions& options) {
  if (options.config.config) return options.config.read({.may_lack_parts = true});
  const std::filesystem::path& first = options.files.signals.front();
  if (!options.config.overrides.empty())
    throw InputError("--set", "changes the --config, and there is none; give one");
  if (is_own_file(first)) return stored_config(open_result(first));
  std::ignore = read_signal_file(first);
  throw InputError(
      first.string(),
      "is a measured signal, which needs the field and the polarization; give them with --config");
}

/// Whether only one file is named, and it is not plainly a measurement. A damaged result then gets
/// its own message.
bool is_stored_alone(const AnalyzeOptions& options) {
  const MeasurementFiles& files = options.files;
  if (files.signals.size() > 1 || options.config.config || !options.config.overrides.empty() ||
      !files.references.empty() || files.reference_distance || files.q_sign || files.imas ||
      options.bursts.chirps)
    return false;
  try {
    if (is_own_file(files.signals.front())) return true;
    std::ignore = read_signal_file(files.signals.front());
    return false;
  } catch (const InputError&) {
    return true;
  }
}

void check_options(const AnalyzeOptions& options) {
  const Assumptions& assumptions = options.assumptions;
  if (const auto edge = assumptions.edge; edge && !(*edge >= 0))
    throw InputError("--edge",
                     fmt::format("is {}; give the distance from the antenna in m", *edge));
  if (!(assumptions.field_error >= 0 && assumptions.field_error <= 0.2))
    throw InputError("--field-error",
                     fmt::format("is {}; give a fraction from 0 to 0.2, such as 0.01 for 1%",
                                 assumptions.field_error));
  if (const auto band = assumptions.search.band; band && !(band->low < band->high))
    throw InputError("--band",
                     fmt::format("{:g} to {:g} Hz does not rise; give the lower frequency first",
                                 band->low, band->high));
  if (assumptions.edge && assumptions.search.first_fringe)
    throw InputError("--first-fringe",
                     "says where the plasma begins, and so does --edge; give one of them");
  if (options.bursts.stride && !options.bursts.chirps)
    throw InputError("--stride", "is the distance between bursts; give --burst N too");
}

}  // namespace

Exit analyze_command(const AnalyzeOptions& options, Console console) {
  check_options(options);
  std::optional<StoredCases> cases;
  if (is_stored_alone(options)) cases.emplace(options.files.signals.front());
  const ConfigFile& config = cases ? cases->config() : config_of_measurement(options);
  console.ignore(config.at(0).ignored_warnings);
  options.output.protect(config);

  defer_stop_requests();
  OutputFile output(options.output.path, options.output.existing());
  Findings findings;
  {
    const StopAtOnce stop(output.temporary());
    ProgressBar bar(console);
    const auto progress = [&](double done) { bar.show(done); };
    findings = cases ? write_analysis(*cases, options.assumptions, output, progress)
                     : write_analysis(options.files, config, options.assumptions, options.bursts,
                                      output, progress);
  }
  if (cases && cases->config_with_frames()) options.output.protect(*cases->config_with_frames());
  output.commit();
  console.warn(findings.warnings);
  const std::string status = Reader(output.name()).text_attribute("/", "status").value();
  for (const auto& path : options.files.signals) {
    if (status == "complete" && is_own_file(path)) console.warn_of(Reader(path));
  }
  console.quantities({{"status", status}});
  describe(findings, cases && config.is_sweep(), console);
  console.wrote(output.name());
  return Exit::done;
}

}  // namespace yeecho
