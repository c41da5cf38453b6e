#include "app/sweep/warning_tally.hpp"

#include <fmt/format.h>

#include <set>

namespace yeecho {

void WarningTally::add(std::size_t index, const Warnings& warnings, std::size_t cases,
                       double error) {
  std::set<const Entry*> counted;
  for (const auto& [code, key, text] : warnings) {
    const double own = code == "verified_error" || code == "frozen_plasma" ? error : 0;
    Entry& entry = kinds_.try_emplace({code, key}, Entry{index, own, text}).first->second;
    if (std::pair(-own, index) < std::pair(-entry.error, entry.index))
      entry = {index, own, text, entry.cases};
    if (counted.insert(&entry).second) entry.cases += cases;
  }
}

Warnings WarningTally::lines(const ConfigFile& config) const {
  Warnings lines;
  for (const auto& [kind, entry] : kinds_) {
    lines.push_back({kind.first, kind.second, entry.text + "; in " + config.describe(entry.index)});
    if (entry.cases > 1) lines.back().text += fmt::format(" and {} more", entry.cases - 1);
  }
  return lines;
}

WarningTally WarningTally::without(const WarningTally& other) const {
  WarningTally rest = *this;
  std::erase_if(rest.kinds_, [&](const auto& kind) { return other.kinds_.contains(kind.first); });
  return rest;
}

}  // namespace yeecho
