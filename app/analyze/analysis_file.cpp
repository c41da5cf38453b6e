#include "app/analyze/analysis_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <numeric>

#include "app/analyze/case_analysis.hpp"
#include "app/analyze/ensembles.hpp"
#include "app/sweep/merge.hpp"
#include "app/sweep/stack.hpp"
#include "io/config/units.hpp"
#include "solver/experiment/polarization.hpp"

namespace yeecho {
namespace {

using Watch = std::function<void(double)>;

std::string status_of(const Reader& file) {
  return file.text_attribute("/", "status").value_or("complete");
}

bool has_profile(const Findings& findings) { return findings.flags != Findings().flags; }

void require_signal(const StoredCases& cases, const Findings& findings) {
  if (findings.cases > 0) return;
  const Reader& file = cases.file();
  throw InputError(
      file.name(),
      status_of(file) != "complete"
          ? "failed or was interrupted before it had a signal to analyse; run it to its end"
      : file.has("/receiver")
          ? fmt::format("has fewer than {} samples, too few to analyse; raise duration_s or "
                        "output.sample_rate_hz",
                        fewest_samples)
          : "has neither /reflection nor /receiver; give the result of a run or a sweep");
}

void require_profile(const StoredCases& cases, const Assumptions& assumptions, bool possible) {
  if (possible || (!assumptions.edge && !assumptions.cold && !assumptions.cutoff)) return;
  throw InputError(
      assumptions.edge   ? "--edge"
      : assumptions.cold ? "--cold"
                         : "--cutoff",
      fmt::format("is for the density profile, which needs a pulse or fmcw source and /plasma; {} "
                  "has {}",
                  cases.file().name(),
                  cases.file().has("/plasma") ? "a cw source, so leave it out"
                                              : "no /plasma, so run it with output.plasma true"));
}

/// The shapes of the stacked variables are known only once every case is done, so the cases wait in
/// a scratch file. Returns those that had a signal.
std::vector<std::size_t> write_stacked(Writer& writer, StoredCases& cases,
                                       const Assumptions& assumptions, const OutputFile& output,
                                       Findings& findings, MeanProfiles& profiles,
                                       const Watch& progress) {
  const OutputFile scratch(output.name(), Existing::replace);
  std::fstream spool(scratch.temporary(),
                     std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
  const auto check_spool = [&] {
    if (!spool) fail_to_write(output.name());
  };
  check_spool();
  std::filesystem::remove(scratch.temporary());  // It stays open, and no stop leaves it behind.
  Stack stack;
  std::vector<std::size_t> analysed;
  std::vector<std::streamsize> sizes;
  for (std::size_t index = 0; index < cases.count(); ++index) {
    const CaseRecord record{{}, {}, analyse_case(cases, index, assumptions, findings)};
    if (!record.variables.empty()) analysed.push_back(index);
    stack.measure(record.variables);
    profiles.add(index, record.variables);
    const std::string bytes = encode(record);
    spool.write(bytes.data(), sizes.emplace_back(std::ssize(bytes)));
    check_spool();
    progress(static_cast<double>(index) / static_cast<double>(cases.count()));
  }

  const ConfigFile& config = cases.config();
  stack.declare(writer, cases.count(), fmt::to_string(fmt::join(config.swept_keys(), " ")));
  constexpr std::streamsize block_bytes = 4'000'000;
  const std::size_t length = 1 + block_bytes / std::ranges::max(sizes);
  spool.flush();
  spool.seekg(0);
  check_spool();
  for (std::size_t first = 0; first < cases.count(); first += length) {
    const Range block{first, std::min(first + length, cases.count())};
    std::map<std::size_t, CaseRecord> records;
    for (std::size_t index = block.first; index < block.end; ++index) {
      std::string bytes(sizes[index], '\0');
      spool.read(bytes.data(), sizes[index]);
      check_spool();
      records[index] = decode(bytes);
    }
    Stack::write(writer, stack.gather(block, records));
    progress(1);
  }
  writer.write(index_scale("/case", "case", cases.count()));
  std::vector<std::string> groups = stack.groups();
  groups.emplace_back("/cases");
  write_swept_values(writer, config, groups);
  return analysed;
}

void write_sweep(Writer& writer, StoredCases& cases, const Assumptions& assumptions,
                 const OutputFile& output, Findings& findings, const Watch& progress) {
  MeanProfiles profiles(cases.config());
  const std::vector<std::size_t> analysed =
      write_stacked(writer, cases, assumptions, output, findings, profiles,
                    [&](double done) { progress(0.8 * done); });
  findings.cases = analysed.size();
  findings.warnings = findings.case_warnings.lines(cases.config());
  if (analysed.size() < cases.count()) {
    findings.warnings.push_back(
        {"missing_cases", "",
         fmt::format(
             "{} of the {} cases have no signal to analyse; they are NaN, and in no ensemble",
             cases.count() - analysed.size(), cases.count())});
  }
  const std::vector<Ensemble> ensembles = ensembles_of(cases.config(), analysed);
  if (ensembles.empty()) return;
  double done = 0;
  write_ensembles(writer, cases, ensembles, profiles, findings,
                  [&] { progress(0.8 + 0.2 * ++done / static_cast<double>(analysed.size())); });
}

void check_field(const Experiment& experiment, const PlasmaSamples& plasma) {
  const auto is_zero = [](const std::vector<double>& part) {
    return std::ranges::count(part, 0.0) == std::ssize(part);
  };
  const Mode* mode = std::get_if<Mode>(&experiment.source.polarization);
  if (mode == nullptr || *mode == Mode::o || !std::ranges::all_of(plasma.magnetic_field, is_zero))
    return;
  throw InputError("plasma.magnetic_field_T",
                   "is zero, but an X-mode signal cannot be inverted without the field; give it, "
                   "or set source.polarization to \"O\"");
}

void finish(Writer& writer, const Assumptions& assumptions, const Findings& findings,
            const std::string& status, const std::string& config) {
  Attributes attributes{{"kind", "analysis"},
                        {"source_type", fmt::to_string(fmt::join(findings.source_types, ", "))},
                        {"status", status},
                        {"cold", std::int64_t{assumptions.cold ? 1 : 0}}};
  if (assumptions.edge) attributes["edge_m"] = *assumptions.edge;
  if (assumptions.field_error > 0) attributes["field_error"] = assumptions.field_error;
  if (has_profile(findings))
    attributes["cutoff"] = fmt::to_string(fmt::join(findings.cutoffs_met, ", "));
  if (findings.cases == 1 && findings.window.count > 0)
    attributes["window_hz"] = findings.window.most;
  if (findings.cases == 1 && findings.times.count == 0 && findings.first_fringe.count == 1)
    attributes["first_fringe_hz"] = findings.first_fringe.most;
  writer.set_attributes("/", attributes);
  if (has_profile(findings)) {
    writer.set_flags("/profile/flag", {flag_names.begin(), flag_names.end()});
  }
  writer.write_provenance(config, findings.warnings);
  writer.close();
}

}  // namespace

Findings write_analysis(StoredCases& cases, const Assumptions& assumptions,
                        const OutputFile& output, const Watch& progress) {
  const Reader& file = cases.file();
  require_profile(cases, assumptions,
                  file.has("/plasma") || file.has("/signal") || file.has("/receiver/start_time"));
  Writer writer(output);
  Findings findings;
  if (cases.config().is_sweep()) {
    write_sweep(writer, cases, assumptions, output, findings, progress);
  } else {
    const std::vector<Variable> variables = analyse_case(cases, 0, assumptions, findings);
    for (const Variable& variable : variables) writer.write(variable);
    findings.cases = variables.empty() ? 0 : 1;
    if (status_of(file) != "complete") {
      findings.warnings.push_back(
          {"stopped", "", "the run did not finish, so this covers only its start"});
    }
  }
  require_signal(cases, findings);
  require_profile(cases, assumptions, has_profile(findings));
  finish(writer, assumptions, findings, status_of(file), file.text("/config"));
  return findings;
}

Findings write_analysis(const MeasurementFiles& files, const ConfigFile& config,
                        const Assumptions& assumptions, const Bursts& bursts,
                        const OutputFile& output, const Watch& progress) {
  const Config one = config.single();
  Experiment experiment = one.experiment;
  const PlasmaSamples given = naming(config.name(), [&] { return known_plasma(experiment); });
  if (!files.imas) naming(config.name(), [&] { check_field(experiment, given); });
  check_assumptions(assumptions, given, polarization_of(experiment, given).mode);
  const Measurement measurement(
      files, experiment, assumptions.search,
      bursts.chirps || files.imas ? importing::WithTimes::yes : importing::WithTimes::no);
  const std::vector<Chirps>& outline = measurement.outline();

  const PlasmaInTime plasma(experiment, files.imas);

  Findings findings;
  findings.cases = 1;
  findings.source_types = {"fmcw"};
  findings.signals = measurement.notes;
  findings.warnings = measurement.warnings + one.warnings +
                      naming(config.name(), [&] { return unit_warnings(experiment); });
  CaseReport report{findings};
  Writer writer(output);
  if (bursts.chirps) {
    write_discharge(writer, measurement, plasma, assumptions, bursts, findings, progress);
  } else {
    const std::vector<double>& times = measurement.file(0).times;
    const auto now = plasma.at(times.empty() || !files.imas
                                   ? std::nullopt
                                   : std::optional(std::midpoint(times.front(), times.back())),
                               report.warnings);
    experiment = now->experiment;
    add_measurement(measurement.bands(0, SIZE_MAX, report.warnings),
                    Layout(outline, experiment.length, assumptions.search), experiment,
                    now->samples, assumptions, report);
  }
  report.add_plasma(given, has_density(given) ? "electron density of the config" : nullptr,
                    experiment);
  findings.warnings = findings.warnings + report.warnings;
  for (const Variable& variable : report.variables) writer.write(variable);
  if (bursts.chirps)
    writer.set_attributes(
        "/", {{"burst", static_cast<std::int64_t>(*bursts.chirps)},
              {"stride", static_cast<std::int64_t>(bursts.stride.value_or(*bursts.chirps))}});
  finish(writer, assumptions, findings, "complete", one.resolved);
  return findings;
}

}  // namespace yeecho
