#include "io/import/cells.hpp"

#include <algorithm>

#include "io/import/text.hpp"
#include "io/limits.hpp"

namespace yeecho::importing {
namespace {

std::size_t cell_length(std::string_view line, char separator) {
  bool quoted = false;
  int depth = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '(' || c == '[') ++depth;
    if ((c == ')' || c == ']') && depth > 0) --depth;
    if (depth == 0 && (c == separator || (separator == ' ' && c == '\t'))) return i;
  }
  return line.size();
}

std::string_view unquoted(std::string_view cell) {
  cell = trimmed(cell);
  const bool quoted =
      cell.size() >= 2 && cell.front() == cell.back() && (cell[0] == '"' || cell[0] == '\'');
  return quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

/// The closing quote of the cell that a quote at `start` opens. A quote inside a word, or one that
/// nothing follows on its line, opens none: it may stand for inches, or for "ditto".
std::size_t closing_quote(std::string_view text, std::size_t start) {
  constexpr std::size_t none = std::string_view::npos;
  const auto ends_cell = [&](std::size_t place) {
    return line_length(text.substr(place, 1)) == 0 || separators.find(text[place]) != none;
  };
  if ((start > 0 && !ends_cell(start - 1)) || line_length(text.substr(start + 1, 1)) == 0)
    return none;
  std::size_t end = text.find('"', start + 1);
  while (end != none && text.substr(end).starts_with("\"\"")) end = text.find('"', end + 2);
  return end != none && ends_cell(end + 1) ? end : none;
}

/// The first place outside quoted cells at which `holds`, or the end.
template <class Predicate>
std::size_t find_unquoted(std::string_view text, const Predicate& holds) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (holds(i)) return i;
    if (text[i] != '"') continue;
    if (const std::size_t end = closing_quote(text, i); end != std::string_view::npos) i = end;
  }
  return text.size();
}

/// #N/A, #DIV/0!, #NAME? and their like in other languages.
bool starts_with_spreadsheet_error(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  return word == "#N/A" || word == "#NV" ||
         (word.size() > 3 && (word.ends_with('!') || word.ends_with('?')));
}

bool starts_comment(std::string_view text, std::size_t place) {
  const auto is_blank = [&](std::size_t i) { return text[i] == ' ' || text[i] == '\t'; };
  return (place == 0 || is_blank(place - 1)) && !is_blank(place) &&
         is_comment(text.substr(place, 16));
}

}  // namespace

bool is_comment(std::string_view line) {
  line = trimmed(line);
  if (starts_with_spreadsheet_error(line)) return false;
  return line.starts_with('#') || line.starts_with('%') || line.starts_with('!') ||
         line.starts_with("//");
}

std::size_t row_length(std::string_view text) {
  const std::size_t end = find_unquoted(text, [&](std::size_t i) {
    return text[i] == '\n' || text[i] == '\r' || starts_comment(text, i);
  });
  return end + line_length(text.substr(end));
}

std::string_view content(std::string_view line) {
  return line.substr(0,
                     find_unquoted(line, [&](std::size_t i) { return starts_comment(line, i); }));
}

std::string_view uncommented(std::string_view line) {
  if (!is_comment(line)) return line;
  line = trimmed(line);
  return line.substr(std::min(line.find_first_not_of("#%!/"), line.size()));
}

std::vector<std::string_view> split_cells(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  while (cells.size() <= limits::import_columns) {
    if (separator == ' ') line = trimmed(line);
    const std::size_t length = cell_length(line, separator);
    cells.push_back(unquoted(line.substr(0, length)));
    if (length == line.size()) break;
    line.remove_prefix(length + 1);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace yeecho::importing
