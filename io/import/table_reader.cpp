#include "io/import/table_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/import/cells.hpp"
#include "io/import/number_reader.hpp"
#include "io/limits.hpp"

namespace yeecho::importing {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::string_view in_numbers = "0123456789.eEdD+-;\t,| \"";

/// Whether there is nothing but separators, quotes or a ruled line.
bool is_empty_row(std::string_view line) {
  return content(line).find_first_not_of(";\t,| \"'-=_:+`") == std::string_view::npos;
}

bool has_main_unit(const Header& header) {
  return std::ranges::any_of(header.headings, [&](const Heading& heading) {
    return heading.quantity == main_quantity(header.holds) && !heading.unit.empty();
  });
}

/// A header may be typed with other separators than its rows: take the one that gives a number in
/// each column that is used.
char find_separator(std::string_view row, const Header& header, const std::vector<Column>& used) {
  for (const char separator : header.separator + std::string(separators)) {
    const Cells cells = split_cells(row, separator);
    const auto is_number = [&](const Column& column) {
      return column.index < cells.size() && to_number_with_either_mark(cells[column.index]);
    };
    if (cells.size() <= header.headings.size() && std::ranges::all_of(used, is_number)) {
      return separator;
    }
  }
  return header.separator;
}

/// Whether the line is the header or its row of units once more, as in files that were joined.
/// Throws InputError if it gives the columns another meaning.
bool repeats(const Header& header, const Lines& lines, char separator) {
  const auto is_number = [](std::string_view cell) {
    return to_number_with_either_mark(cell).has_value();
  };
  // This spares the rows of a long table the search for names. One cell may be the unit "1".
  if (std::ranges::count_if(split_cells(lines.line(), separator), is_number) > 1) return false;
  std::optional<Header> again = to_header(lines.line(), header.holds);
  if (!again) {
    again = header;
    for (Heading& heading : again->headings) heading.unit.clear();
    if (!take_units(*again, lines.line())) return false;
  }
  if (!has_main_unit(*again)) return false;
  const auto meaning = [](const Heading& heading) {
    return std::pair(heading.quantity,
                     heading.quantity == Quantity::other
                         ? std::nullopt
                         : unit_factor(dimension_of(heading.quantity), heading.unit));
  };
  if (std::ranges::equal(header.headings, again->headings, {}, meaning, meaning)) return true;
  throw lines.error(fmt::format(
      "{} gives other columns or units than the first header; write the whole table in one way",
      in_quotes(lines.line())));
}

Cells split_row(const Lines& lines, char separator, std::size_t columns) {
  Cells cells = split_cells(content(lines.line()), separator);
  // Between blanks, a missing cell would shift the others into the wrong columns.
  if (cells.size() > columns || (separator == ' ' && cells.size() < columns)) {
    throw lines.error(fmt::format(
        "{} has {} cells but the header names {} columns; {}", in_quotes(lines.line()),
        cells.size(), columns,
        separator == ',' ? "with decimal commas, separate the cells by semicolons"
                         : "give each column a name and a value, or start a remark with #"));
  }
  cells.resize(columns);
  return cells;
}

}  // namespace

// The header is the last one above the numbers, since a title such as "ne against R" reads like one
// too.
TableReader::TableReader(const TextFile& file, Holds holds, std::string_view lacking)
    : lines_(file, row_length) {
  bool is_remark = true;
  std::string_view last_text;
  std::size_t bytes = 0;
  while (lines_.next() && (bytes += lines_.line().size()) <= limits::import_title_bytes) {
    const std::string_view line = lines_.line();
    if (is_empty_row(uncommented(line))) continue;
    const bool complete = has_main_unit(header_);
    if (complete && !is_remark && is_comment(line)) continue;
    if (auto found = to_header(line, holds)) {
      header_ = std::move(*found);
      place_ = lines_.place();
      is_remark = is_comment(line);
    } else if (!place_.empty() && !take_units(header_, line) && complete && !is_comment(line)) {
      return;
    }
    if (line.find_first_not_of(in_numbers) != std::string_view::npos)
      texts_above_.insert(last_text = line);
  }
  // With no rows to read, the header's own faults are still the first to report.
  if (!place_.empty()) return;
  throw InputError(
      file.name, fmt::format("{}{}", lacking,
                             last_text.empty() ? "" : "; the nearest is " + in_quotes(last_text)));
}

std::optional<Column> TableReader::find(Quantity quantity) const {
  std::optional<Column> found;
  for (std::size_t i = 0; i < header_.headings.size(); ++i) {
    const Heading& heading = header_.headings[i];
    if (heading.quantity != quantity) continue;
    if (found) {
      throw InputError(place_, fmt::format("{} and {} name the same quantity; keep one",
                                           found->name, in_quotes(heading.text)));
    }
    found = {i, in_quotes(heading.text),
             required_unit_factor(dimension_of(quantity), heading.unit, place_, heading.text)};
  }
  return found;
}

void TableReader::read(
    const std::vector<Column>& used,
    const std::function<void(std::span<const double>, const Lines&)>& take) const {
  Lines lines = lines_;
  const char separator = find_separator(content(lines.line()), header_, used);
  NumberReader numbers;
  std::vector<double> values(used.size());
  do {
    const std::string_view line = lines.line();
    const bool has_words = line.find_first_not_of(in_numbers) != std::string_view::npos;
    if ((has_words && (texts_above_.contains(line) || repeats(header_, lines, separator))) ||
        is_empty_row(line))
      continue;
    const Cells cells = split_row(lines, separator, header_.headings.size());
    for (std::size_t i = 0; i < used.size(); ++i)
      values[i] = used[i].factor * numbers.read(cells[used[i].index], used[i].name, lines);
    take(values, lines);
  } while (lines.next());
  numbers.check_mark_is_decimal(separator);
}

Warnings TableReader::warnings() const {
  std::vector<std::string> unused;
  for (const Heading& heading : header_.headings) {
    if (heading.quantity == Quantity::other && !heading.text.empty())
      unused.push_back(in_quotes(heading.text));
  }
  if (unused.empty()) return {};
  return {{"unused_columns", "", fmt::format("columns not used: {}", fmt::join(unused, ", "))}};
}

}  // namespace yeecho::importing
