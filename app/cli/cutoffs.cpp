#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/cli/commands.hpp"
#include "app/cli/rays.hpp"
#include "app/sweep/warning_tally.hpp"
#include "io/config/units.hpp"
#include "solver/experiment/polarization.hpp"

namespace yeecho {
namespace {

using Texts = std::vector<std::string>;

/// The rows of all cases. A case that lacks a column has NaN there.
class CutoffTable {
 public:
  void add(std::size_t index, const Quantities& more) {
    for (const auto& [name, values] : more) {
      auto column = std::ranges::find(columns, name, &Quantities::value_type::first);
      const auto* texts = std::get_if<Texts>(&values);
      if (column == columns.end())
        column = columns.emplace(
            column, name,
            texts ? Quantity(Texts()) : Quantity(std::vector<double>(cases.size(), NAN)));
      if (texts) {
        std::ranges::copy(*texts, std::back_inserter(std::get<Texts>(column->second)));
      } else {
        std::ranges::copy(std::get<std::vector<double>>(values),
                          std::back_inserter(std::get<std::vector<double>>(column->second)));
      }
    }
    cases.insert(cases.end(), std::get<std::vector<double>>(more.front().second).size(), index);
    for (auto& [name, values] : columns) {
      if (auto* numbers = std::get_if<std::vector<double>>(&values))
        numbers->resize(cases.size(), NAN);
    }
  }

  Quantities columns;
  std::vector<std::size_t> cases;  ///< Of each row.
};

Quantities columns_of(const Experiment& experiment, bool is_long) {
  RayReport report = report_rays(experiment);
  if (!is_long) report.columns.resize(report.short_columns);

  return std::move(report.columns);
}

/// The case and the swept keys of each row. A key that is text in any case is text in all.
Quantities swept_columns(const ConfigFile& file, const std::vector<std::size_t>& cases) {
  Quantities columns{{"case", std::vector<double>(cases.begin(), cases.end())}};
  for (std::size_t key = 0; key < file.swept_keys().size(); ++key) {
    std::vector<double> numbers;
    Texts texts;
    bool is_text = false;
    for (const std::size_t index : cases) {
      const SweptValue value = file.swept_values(index)[key];
      const auto* number = std::get_if<double>(&value);
      const auto* text = std::get_if<std::string>(&value);
      numbers.push_back(number ? *number : NAN);
      texts.push_back(text ? *text : number ? fmt::to_string(*number) : "");
      is_text = is_text || text != nullptr;
    }
    columns.emplace_back(file.swept_keys()[key], is_text ? Quantity(texts) : Quantity(numbers));
  }
  return columns;
}

std::string csv_cell(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

void print_csv(const Quantities& columns, std::size_t count) {
  std::vector<Texts> rows(count + 1);
  for (const auto& [name, values] : columns) {
    rows.front().push_back(csv_cell(name));
    const auto* numbers = std::get_if<std::vector<double>>(&values);
    for (std::size_t k = 0; k < count; ++k)
      rows[k + 1].push_back(numbers ? fmt::to_string(numbers->at(k))
                                    : csv_cell(std::get<Texts>(values)[k]));
  }
  for (const Texts& row : rows) fmt::print("{}\n", fmt::join(row, ","));
}

}  // namespace

Exit frequencies_command(const CaseOptions& options, Console console) {
  constexpr std::size_t places = 1001;
  const ConfigFile file = options.read({.may_lack_parts = true});
  const Config config = file.at(0, WithText::no);
  console.ignore(config.ignored_warnings);
  const Experiment& experiment = config.experiment;
  PlasmaSamples plasma = naming(file.name(), [&] {
    return sample(mean_of(experiment.plasma), evenly_spaced(0, experiment.length, places));
  });
  Quantities columns{{"x_m", plasma.x}};
  const auto add = [&](const char* name, const auto& value_at) {
    std::vector<double> values(places);
    for (std::size_t i = 0; i < places; ++i) values[i] = value_at(i);
    columns.emplace_back(name, std::move(values));
  };
  if (const auto& antenna = experiment.antenna)
    add("r_m", [&](std::size_t i) { return antenna->major_radius(plasma.x[i]); });
  if (const auto& psi_n = experiment.plasma.psi_n)
    columns.emplace_back("psi_n", sample(*psi_n, plasma.x));
  columns.emplace_back("density_m3", plasma.density);
  for (const auto& [cutoff, name, sign] : {std::tuple(Cutoff::o, "o_cutoff_hz", 0),
                                           {Cutoff::right, "right_cutoff_hz", 1},
                                           {Cutoff::left, "left_cutoff_hz", -1}}) {
    plasma.weigh({plasma.electrons.model, cutoff}, plasma.density);
    add(name, [&, side = sign](std::size_t i) {
      const double half = side * plasma.local(i).wc_size() / 2;
      return (half + std::sqrt(half * half + plasma.local(i).wp_squared)) / (2 * pi);
    });
  }
  plasma.mass = {};
  add("cyclotron_hz", [&](std::size_t i) { return plasma.local(i).wc_size() / (2 * pi); });
  console.quantities(columns);
  console.quantities({{"description", experiment.description},
                      {"mode", name_of(polarization_of(experiment, plasma).mode)}});
  if (config.has_waveform) {
    const Waveform& waveform = experiment.waveform();
    console.quantities(
        {{waveform.is_steady() ? "tones_hz" : "band_hz",
          waveform.is_steady() ? wave_frequencies(experiment)
                               : std::vector{waveform.band().low, waveform.band().high}}});
  }
  if (!console.is_json()) print_csv(columns, places);
  return Exit::done;
}

Exit cutoffs_command(const CaseOptions& options, bool is_long, Console console) {
  const ConfigFile file = options.read();
  CutoffTable table;
  WarningTally tally;
  for (std::size_t index = 0; index < file.case_count(); ++index) {
    const Config config = file.at(index, WithText::no);
    if (index == 0) console.ignore(config.ignored_warnings);
    try {
      const Warnings warnings = unit_warnings(config.experiment);
      tally.add(index, warnings);
      if (!file.is_sweep()) console.warn(warnings);
      table.add(index, columns_of(config.experiment, is_long));
    } catch (const InputError& error) {
      throw file.locate(error, index);
    }
  }
  console.quantities(table.columns);
  if (file.is_sweep()) {
    console.warn(tally.lines(file));
    const Quantities swept = swept_columns(file, table.cases);
    console.quantities({swept.front(), {"swept_keys", file.swept_keys()}});
    for (std::size_t key = 1; key < swept.size(); ++key)
      console.quantities({{fmt::format("swept_values.{}", key - 1), swept[key].second}});
    table.columns.insert(table.columns.begin(), swept.begin(), swept.end());
  }
  if (!console.is_json()) print_csv(table.columns, table.cases.size());
  return Exit::done;
}

}  // namespace yeecho
