#include "io/import/equilibrium_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/limits.hpp"
#include "solver/core/spacing.hpp"

namespace yeecho::importing {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The length of the NaN, the infinity or the field of asterisks that `text` starts with, or 0.
std::size_t unknown_length(std::string_view text) {
  constexpr std::size_t field = 16;
  if (text.starts_with('*')) return std::min({text.find_first_not_of('*'), text.size(), field});
  const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  for (const std::string_view word : {"nan", "infinity", "inf"}) {
    if (lower_case(text.substr(sign, word.size())) == word) return sign + word.size();
  }
  return 0;
}

/// Removes the first number from `text`, where numbers may touch, and returns it.
std::string_view take_number(std::string_view& text) {
  text = trimmed(text);
  const auto take = [&](std::size_t length) {
    return std::exchange(text, text.substr(length)).substr(0, length);
  };
  if (const std::size_t length = unknown_length(text)) return take(length);
  const auto at = [&](std::size_t i) { return i < text.size() ? text[i] : ' '; };
  const auto past_sign = [&](std::size_t i) { return at(i) == '+' || at(i) == '-' ? i + 1 : i; };
  const auto past_digits = [&](std::size_t i) {
    while (is_digit(at(i))) ++i;
    return i;
  };
  std::size_t end = past_digits(past_sign(0));
  if (at(end) == '.') end = past_digits(end + 1);
  if (std::string_view("eEdD").find(at(end)) != std::string_view::npos) {
    end = past_digits(past_sign(end + 1));
    // Three-digit exponents fill the field, so that even positive numbers touch: 1.0E+0012.0E+001.
    if (at(end) == '.' && is_digit(at(end - 1))) --end;
  } else if (past_sign(end) > end && past_digits(end + 1) == end + 4 && at(end + 4) != '.') {
    end += 4;  // 0.1-100
  }
  const bool ends_well = at(end) == ' ' || at(end) == '\t' || at(end) == '*' ||
                         past_sign(end) > end || (is_digit(at(end)) && at(end + 1) == '.');
  return end == 0 || !ends_well ? take_word(text) : take(end);
}

enum class Unknown { refused, allowed };

/// The numbers that follow the first line, however they are spread over lines.
class Numbers {
 public:
  explicit Numbers(const Lines& first_line) : lines_(first_line) {}

  /// With Unknown::allowed, what Fortran writes in place of a number is NaN.
  std::vector<double> take(std::size_t count, std::string_view what,
                           Unknown unknown = Unknown::refused) {
    std::vector<double> values;
    while (values.size() < count) {
      if (trimmed(rest_).empty()) {
        if (!lines_.next()) {
          throw lines_.error(
              fmt::format("the file ends after {} of the {} numbers of {}; is it cut "
                          "short?",
                          values.size(), count, what));
        }
        rest_ = lines_.line();
      }
      const std::string_view number = take_number(rest_);
      values.push_back(unknown == Unknown::allowed && unknown_length(number) != 0
                           ? NAN
                           : number_at(lines_, number, what));
    }
    return values;
  }

 private:
  Lines lines_;
  std::string_view rest_;
};

struct Sizes {
  std::size_t r = 0;
  std::size_t z = 0;
};

constexpr std::size_t fewest_nodes = 5;

std::optional<Sizes> last_two(std::string_view line) {
  const auto take_last = [&] {
    line = trimmed(line);
    // The fields are four wide, so sizes from 1000 up touch.
    std::size_t digits = 0;
    while (digits < std::min<std::size_t>(4, line.size()) &&
           is_digit(line[line.size() - 1 - digits])) {
      ++digits;
    }
    const auto size = to_count(line.substr(line.size() - digits));
    line.remove_suffix(digits);
    return size;
  };
  const auto z = take_last();
  const auto r = take_last();
  if (!r || !z) return std::nullopt;
  return Sizes{*r, *z};
}

/// The first line is free text, a small code and the two grid sizes. Some writers add a fourth
/// integer, or words.
std::optional<Sizes> to_sizes(std::string_view line) {
  const auto is_grid = [](std::optional<Sizes> sizes) {
    return sizes && std::min(sizes->r, sizes->z) >= fewest_nodes;
  };
  const auto without_last_word = [](std::string_view text) {
    text = trimmed(text);
    const std::size_t blank = text.find_last_of(" \t");
    return text.substr(0, blank == std::string_view::npos ? 0 : blank);
  };
  constexpr int most_words = 8;
  std::string_view head = line;
  for (int word = 0; word <= most_words; ++word, head = without_last_word(head)) {
    const auto sizes = last_two(head);
    if (!is_grid(sizes)) continue;
    const std::string_view shorter = without_last_word(head);
    const auto code = last_two(without_last_word(shorter));
    return is_grid(last_two(shorter)) && code && code->r < fewest_nodes ? last_two(shorter) : sizes;
  }
  return last_two(line);
}

Outline take_outline(Numbers& numbers, double count) {
  constexpr double most_points = 1e5;
  if (!(count >= 0 && count <= most_points && count == std::floor(count))) throw InputError("");
  const std::vector<double> values =
      numbers.take(2 * static_cast<std::size_t>(count), "", Unknown::allowed);
  Outline outline;
  for (std::size_t i = 0; i < values.size(); i += 2) {
    if (std::isfinite(values[i] + values[i + 1])) outline.push_back({values[i], values[i + 1]});
  }
  return outline;
}

/// q, the boundary and the wall, up to the first fault.
void take_rest(Numbers& numbers, EquilibriumData& g) {
  try {
    g.q = numbers.take(g.r.count, "", Unknown::allowed);
    const std::vector<double> counts = numbers.take(2, "");
    g.boundary = take_outline(numbers, counts[0]);
    g.wall = {take_outline(numbers, counts[1])};
  } catch (const InputError&) {
    return;
  }
}

/// C and Fortran pad a title with NUL.
TextFile with_plain_title(TextFile file) {
  const auto end = std::ranges::find(file.text, '\n');
  const bool is_utf16 =
      end != file.text.end() && std::next(end) != file.text.end() && *std::next(end) == '\0';
  if (!is_utf16) std::replace(file.text.begin(), end, '\0', ' ');
  return file;
}

}  // namespace

bool is_geqdsk(const TextFile& file) {
  constexpr std::size_t header_bytes = 1000;
  const TextFile head = with_plain_title({file.name, file.text.substr(0, header_bytes)});
  Lines lines(head);
  if (!lines.next() || !to_sizes(lines.line())) return false;
  // Then the twenty scalars, five to a line, of which the last is unused: 0 or -1.
  std::optional<double> last;
  for (int line = 0; line < 4; ++line) {
    if (!lines.next()) return false;
    std::string_view rest = lines.line();
    for (int i = 0; i < 5; ++i) {
      last = to_number(take_number(rest));
      if (!last) return false;
    }
  }
  return last == 0 || last == -1;
}

EquilibriumData parse_geqdsk(const TextFile& file) {
  const TextFile plain = with_plain_title(file);
  Lines lines(plain);
  if (!lines.next()) throw InputError(file.name, "is empty");
  const auto sizes = to_sizes(lines.line());
  if (!sizes) {
    throw lines.error(
        fmt::format("a G-EQDSK's first line ends in its two grid sizes, but this is {}; is it the "
                    "equilibrium? --equilibrium reads only a G-EQDSK, and --imas reads IMAS",
                    in_quotes(lines.line())));
  }
  if (std::min(sizes->r, sizes->z) < fewest_nodes ||
      sizes->r * sizes->z > limits::equilibrium_nodes) {
    throw lines.error(
        fmt::format("the grid is {} by {}; it needs 5 nodes each way, and at most {} "
                    "in all",
                    sizes->r, sizes->z, limits::equilibrium_nodes));
  }

  Numbers numbers(lines);
  std::vector<double> head;
  for (const char is_used : std::string_view("11011111101000000000")) {
    head.push_back(
        numbers.take(1, "the header", is_used == '1' ? Unknown::refused : Unknown::allowed)
            .front());
  }
  const double width = head[0];
  const double height = head[1];
  EquilibriumData g;
  g.format = "G-EQDSK";
  g.r = {head[3], width / static_cast<double>(sizes->r - 1), sizes->r};
  g.z = {head[4] - height / 2, height / static_cast<double>(sizes->z - 1), sizes->z};
  g.axis_r = head[5];
  g.axis_z = head[6];
  g.psi_axis = head[7];
  g.psi_boundary = head[8];
  g.current = head[10];
  g.surfaces = evenly_spaced(0, 1, sizes->r);
  g.f = numbers.take(sizes->r, "F");
  for (const std::string_view unused : {"the pressure", "FF'", "p'"})
    numbers.take(sizes->r, unused, Unknown::allowed);
  g.psi = numbers.take(sizes->r * sizes->z, "psi", Unknown::allowed);
  take_rest(numbers, g);
  check_ranges(g, file.name);
  settle_copies(g, {{head[13], head[15]}, head[11], head[17]}, file.name);
  check_ranges(g, file.name);
  return g;
}

}  // namespace yeecho::importing
