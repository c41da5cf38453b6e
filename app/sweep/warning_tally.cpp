#include "app/sweep/warning_tally.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <ranges>
#include <set>
#include <string_view>

namespace yeecho {
namespace {

/// The words that are not numbers. A key such as density_m3 is a word.
std::string kind_of(const std::string& warning) {
  std::string kind;
  for (const auto letters : std::views::split(warning, ' ')) {
    const std::string_view word(letters.begin(), letters.end());
    const auto start = std::ranges::find_if(word, [](unsigned char c) { return std::isalnum(c); });
    if (start != word.end() && (*start < '0' || *start > '9')) kind += word;
  }
  return kind;
}

}  // namespace

void WarningTally::add(std::size_t index, const std::vector<std::string>& warnings,
                       std::size_t cases) {
  std::set<std::string> counted;
  for (const std::string& warning : warnings) {
    auto& [key, kind] = *kinds_.try_emplace(kind_of(warning), Kind{index, warning}).first;
    if (index < kind.first_case) kind = {index, warning, kind.cases};
    if (counted.insert(key).second) kind.cases += cases;
  }
}

std::vector<std::string> WarningTally::lines(const ConfigFile& config) const {
  std::vector<std::string> lines;
  for (const auto& [key, kind] : kinds_) {
    lines.push_back(fmt::format("{}; in {}", kind.text, config.describe(kind.first_case)));
    if (kind.cases > 1) lines.back() += fmt::format(" and {} more", kind.cases - 1);
  }
  return lines;
}

WarningTally WarningTally::without(const WarningTally& other) const {
  WarningTally rest = *this;
  std::erase_if(rest.kinds_, [&](const auto& kind) { return other.kinds_.contains(kind.first); });
  return rest;
}

}  // namespace yeecho
