#include "io/import/number_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/import/units.hpp"

namespace yeecho::importing {

std::optional<double> to_number_with_either_mark(std::string_view cell) {
  if (const auto plain = to_number(cell)) return plain;
  std::string spelled = spelled_out(cell.substr(0, 100));
  std::ranges::replace(spelled, ',', '.');
  return to_number(trimmed(spelled));
}

double NumberReader::read(std::string_view cell, const std::string& column, const Lines& lines) {
  const auto value = to_number_with_either_mark(cell);
  if (!value) return number_at(lines, cell, column);
  const std::size_t mark = cell.find_first_of(".,");
  const bool is_whole = mark == std::string_view::npos;
  const bool has_comma = !is_whole && cell[mark] == ',';
  // A spreadsheet with decimal commas keeps 1.5e18 as it was typed, and it has one meaning.
  if (!has_comma && cell.find_first_of("eEdD") != std::string_view::npos) return *value;
  if (std::optional<Seen>& seen = has_comma ? comma_ : point_; !is_whole && !seen)
    seen = Seen{lines, cell};
  if (point_ && comma_) {
    throw lines.error(fmt::format(
        "{} has a point but {} a comma; use one decimal mark and no thousands separators",
        in_quotes(point_->cell), in_quotes(comma_->cell)));
  }

  const double size = std::abs(*value);
  Sizes& sizes = columns_[column];
  if (is_whole) {
    sizes.largest_whole = std::max(sizes.largest_whole, size);
  } else if (cell.size() != mark + 4 || !to_count(cell.substr(mark + 1)) || size < 1 ||
             size >= 1e3) {
    sizes.mark_is_decimal = true;
  } else if (size < sizes.smallest_marked) {
    sizes.smallest_marked = size;
    sizes.marked = Seen{lines, cell};
  }
  return *value;
}

// Spreadsheets write commas between cells where the decimal mark is a point, and semicolons mostly
// where it is a comma. Even then, 1.100 in a column with 400 may be the larger of the two.
void NumberReader::check_mark_is_decimal(char separator) const {
  constexpr double far_larger = 10;
  if (point_ && separator == ',') return;
  const auto shows_decimals = [](const auto& column) { return column.second.mark_is_decimal; };
  const bool is_unusual =
      comma_ && separator != ';' && std::ranges::none_of(columns_, shows_decimals);
  for (const auto& [column, sizes] : columns_) {
    if (!sizes.marked || sizes.mark_is_decimal ||
        (!is_unusual && sizes.largest_whole < far_larger * sizes.smallest_marked))
      continue;
    throw sizes.marked->line.error(fmt::format(
        "the {} in {} could mark decimals or thousands; save {} without thousands separators, or "
        "with more than three decimals",
        comma_ ? "comma" : "point", in_quotes(sizes.marked->cell), column));
  }
}

}  // namespace yeecho::importing
