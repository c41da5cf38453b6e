#include "io/hdf5/result_file.hpp"

#include <fmt/format.h>

namespace yeecho {

Attributes run_attributes(const Plan& plan, const Result& result, const Backend& backend) {
  Attributes attributes{
      {"status", result.status == Status::complete ? "complete" : "interrupted"},
      {"backend", backend.name()},
      {"device", backend.device()},
      {"precision", precision_name(backend.precision())},
      {"dt_s", plan.schedule.dt},
      {"steps", result.steps},
      {"cell_updates", static_cast<std::int64_t>(plan.cells()) * result.steps},
      {"solver_seconds", result.solver_seconds},
  };
  if (result.verified_error) attributes["verified_error"] = *result.verified_error;
  return attributes;
}

void write_provenance(Writer& writer, const std::string& config,
                      const std::vector<std::string>& warnings) {
  writer.write_text("/config", "the config, with every default and override filled in", config);
  writer.write_text("/warnings", "warnings, one a line",
                    fmt::format("{}", fmt::join(warnings, "\n")));
}

double result_bytes(const Plan& plan) {
  const Case& spec = plan.spec;
  const auto cells = static_cast<double>(plan.cells());
  const auto samples = static_cast<double>(plan.schedule.samples);
  const auto snapshots = static_cast<double>(plan.schedule.snapshot_steps.size());
  const double positions = spec.antenna ? 2 : 1;
  double values = 0;
  if (spec.output.plasma) values += (6 + positions) * cells;
  if (snapshots > 0) values += (snapshots * (changes(spec.plasma) ? 6 : 5) + 2 * positions) * cells;
  if (std::holds_alternative<Pulse>(spec.source.signal)) {
    values += 8 * static_cast<double>(spec.output.frequencies.size());
    if (spec.output.echo) values += 4 * samples;
  } else {
    const auto* comb = std::get_if<Comb>(&spec.source.signal);
    values += samples * (1 + 5 * static_cast<double>(comb ? comb->frequencies.size() : 1));
  }
  return values * sizeof(double);
}

std::string precision_name(Precision precision) {
  return precision == Precision::single_precision ? "single" : "double";
}

}  // namespace yeecho
