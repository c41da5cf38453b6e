#include "solver/core/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace yeecho {
namespace {

constexpr std::size_t longest_shown = 60;

char lower_letter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// The fewest insertions, deletions and replacements that turn a into b.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

/// Whether two keys differ only by a unit, as "density" or "density_cm3" and "density_m3" do.
bool differ_by_unit(std::string_view typed, std::string_view known) {
  const auto is_stem = [known](std::string_view stem) {
    return known.starts_with(stem) && known.substr(stem.size()).starts_with('_');
  };
  return is_stem(typed) || is_stem(typed.substr(0, typed.rfind('_')));
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), lower_letter);
  return lower;
}

bool same_name(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_letter, lower_letter);
}

std::string in_quotes(std::string_view text) {
  std::string shown = fmt::format("{:.{}}", text, longest_shown);
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return fmt::format("\"{}{}\"", shown, shown.size() < text.size() ? "..." : "");
}

std::string suggestion(std::string_view unknown, std::span<const std::string_view> known) {
  const std::string typed = lower_case(unknown.substr(0, longest_shown));
  std::string_view nearest;
  std::size_t least = std::string::npos;
  for (const std::string_view name : known) {
    const std::string lower = lower_case(name.substr(0, longest_shown));
    const std::size_t distance = edit_distance(typed, lower);
    const bool close = distance <= (typed.size() + 2) / 3 && distance < typed.size();
    if ((close || differ_by_unit(typed, lower)) && distance < least) {
      nearest = name;
      least = distance;
    }
  }
  if (!nearest.empty()) return "did you mean " + in_quotes(nearest) + "?";

  constexpr std::size_t most_listed = 32;
  std::string list;
  for (const std::string_view name : known.first(std::min(known.size(), most_listed))) {
    list.append(list.empty() ? "use one of " : ", ").append(name);
  }
  return known.size() > most_listed ? list + ", ..." : list;
}

}  // namespace yeecho
