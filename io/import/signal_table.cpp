#include "io/import/signal_table.hpp"

#include <fmt/format.h>

#include <map>

#include "io/import/table_reader.hpp"
#include "io/limits.hpp"

namespace yeecho::importing {
namespace {

/// Without a column of numbers, a new chirp starts where the frequency stops going its way.
bool ends(const RecordedChirp& chirp, double next) {
  const std::vector<double>& frequency = chirp.frequency;
  return frequency.size() > 1 && (frequency[1] - frequency[0]) * (next - frequency.back()) <= 0;
}

}  // namespace

SignalTable parse_signal_table(const TextFile& file) {
  const TableReader table(
      file, Holds::signal,
      "has no header such as \"chirp, frequency [GHz], I, Q\" that names the frequency and I");
  std::vector<Column> used{table.find(Quantity::frequency).value(),
                           table.find(Quantity::in_phase).value()};
  const std::optional<Column> quadrature = table.find(Quantity::quadrature);
  const std::optional<Column> number = table.find(Quantity::chirp);
  if (quadrature) {
    if (quadrature->factor != used[1].factor)
      throw InputError(table.place(),
                       fmt::format("{} and {} have different units; give both in one", used[1].name,
                                   quadrature->name));
    used.push_back(*quadrature);
  }
  if (number) used.push_back(*number);

  std::vector<RecordedChirp> chirps;
  std::map<double, std::size_t> places;
  table.read(used, [&](std::span<const double> row, const Lines& lines) {
    std::size_t place = 0;
    if (number) {
      place = places.try_emplace(row.back(), chirps.size()).first->second;
    } else if (!chirps.empty()) {
      place = chirps.size() - (ends(chirps.back(), row[0]) ? 0 : 1);
    }
    if (place == limits::chirps)
      throw lines.error(fmt::format(
          "more chirps than the limit of {}; each needs a row for every sample", place));
    if (place == chirps.size()) chirps.emplace_back();
    chirps[place].frequency.push_back(row[0]);
    chirps[place].iq.emplace_back(row[1], quadrature ? row[2] : 0);
  });
  if (chirps.empty()) throw InputError(file.name, "has no rows of numbers below its header");
  Warnings warnings = table.warnings();
  for (Warning& warning : warnings) warning.key = file.name;
  return {{file.name, std::move(chirps)}, std::move(warnings)};
}

}  // namespace yeecho::importing
