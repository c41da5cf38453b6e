#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/commands.hpp"
#include "app/cli/planning.hpp"
#include "io/config/units.hpp"

namespace yeecho {

Exit cutoffs_command(const CaseOptions& options, bool is_long, Console console) {
  const ConfigFile file = options.read();
  const Config config = file.single();

  console.ignore(config.ignored_warnings);
  console.warn(naming(file.name(), [&] { return unit_warnings(config.experiment); }));
  const Preview seen = naming(file.name(), [&] { return fine_preview(config.experiment); });
  Quantities columns = cutoff_columns(config.experiment, seen);
  if (is_long) {
    const auto frequencies = std::get<std::vector<double>>(columns.front().second);
    columns.emplace_back("cyclotron_loss_db",
                         cyclotron_loss(config.experiment, seen.plasma, frequencies).loss);
  } else {
    columns.resize(3);
  }
  console.quantities(columns);
  if (console.is_json()) return Exit::done;

  std::vector<std::vector<std::string>> rows(seen.rays.size() + 1);
  for (const auto& [name, values] : columns) {
    rows.front().push_back(name);
    const auto* numbers = std::get_if<std::vector<double>>(&values);
    for (std::size_t k = 0; k < seen.rays.size(); ++k)
      rows[k + 1].push_back(numbers ? fmt::to_string(numbers->at(k))
                                    : std::get<std::vector<std::string>>(values)[k]);
  }
  for (const auto& row : rows) fmt::print("{}\n", fmt::join(row, ","));
  return Exit::done;
}

}  // namespace yeecho
