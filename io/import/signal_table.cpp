#include "io/import/signal_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/import/table_reader.hpp"
#include "io/limits.hpp"

namespace yeecho::importing {
namespace {

/// Without a column of numbers, a new chirp starts where the frequency turns or jumps back. A
/// turning point that is stored once belongs to both chirps.
std::vector<RecordedChirp> split(const RecordedChirp& all, std::vector<std::size_t>& first_rows) {
  constexpr double longest_turn = 3;  // In steps. More is a jump.
  const std::vector<double>& frequency = all.frequency;
  std::vector<RecordedChirp> chirps;
  std::ptrdiff_t first = 0;
  const auto cut = [&](std::ptrdiff_t end) {
    first_rows.push_back(first);
    chirps.push_back({{frequency.begin() + first, frequency.begin() + end},
                      {all.iq.begin() + first, all.iq.begin() + end}});
  };
  double last_step = 0;
  for (std::ptrdiff_t k = 1; k < std::ssize(frequency) && chirps.size() < limits::chirps; ++k) {
    const double step = frequency[k] - frequency[k - 1];
    if (step * last_step >= 0) {
      if (step != 0) last_step = step;
      continue;
    }
    const bool jumps =
        std::abs(step) > std::min(longest_turn * std::abs(last_step),
                                  (1 - 1e-3) * std::abs(frequency[k - 1] - frequency[first]));
    cut(frequency[k - 2] == frequency[k - 1] ? k - 1 : k);
    first = jumps ? k : k - 1;
    last_step = jumps ? 0 : step;
  }
  cut(std::ssize(frequency));
  // A triangle that ends just before its next turning point would leave the last chirp one sample
  // short.
  if (chirps.size() > 1 && chirps.back().iq.size() + 1 == chirps.front().iq.size() &&
      chirps[1].frequency.front() == chirps[0].frequency.back()) {
    for (RecordedChirp& chirp : std::span(chirps).first(chirps.size() - 1)) {
      chirp.frequency.pop_back();
      chirp.iq.pop_back();
    }
  }
  return chirps;
}

/// The time in each of these rows. There are none without that column.
std::vector<double> times_in(const TableReader& table, const std::vector<std::size_t>& rows) {
  const std::optional<Column> time = table.find(Quantity::time);
  if (!time) return {};
  std::vector<double> all;
  table.read({*time}, [&](std::span<const double> row, const Lines&) { all.push_back(row[0]); });
  std::vector<double> times(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k)
    times[k] = rows[k] < all.size() ? all[rows[k]] : NAN;
  return times;
}

}  // namespace

SignalTable parse_signal_table(const TextFile& file, WithTimes with_times) {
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
  std::vector<std::size_t> first_rows;
  std::size_t rows = 0;
  table.read(used, [&](std::span<const double> row, const Lines& lines) {
    std::size_t& place = places.try_emplace(number ? row.back() : 0, chirps.size()).first->second;
    // In files that were joined, the numbers may start again.
    if (number && place < chirps.size() && row[0] == chirps[place].frequency.front() &&
        row[0] != chirps[place].frequency.back())
      place = chirps.size();
    if (place == limits::chirps)
      throw lines.error(fmt::format(
          "more chirps than the limit of {}; each needs a row for every sample", place));
    if (place == chirps.size()) {
      chirps.emplace_back();
      if (number) first_rows.push_back(rows);
    }
    ++rows;
    chirps[place].frequency.push_back(row[0]);
    chirps[place].iq.emplace_back(row[1], quadrature ? row[2] : 0);
  });
  if (chirps.empty()) throw InputError(file.name, "has no rows of numbers below its header");
  if (!number) chirps = split(chirps.front(), first_rows);
  for (std::size_t k = 0; k < chirps.size(); ++k) chirps[k].number = k;
  Warnings warnings = table.warnings();
  for (Warning& warning : warnings) warning.key = file.name;
  // If this threw inside the braces below, GCC 12 would destroy the chirps twice.
  std::vector<double> times =
      with_times == WithTimes::yes ? times_in(table, first_rows) : std::vector<double>();
  return {{file.name, std::move(chirps)}, std::move(warnings), std::move(times)};
}

}  // namespace yeecho::importing
