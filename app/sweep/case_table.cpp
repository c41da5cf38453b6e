#include "app/sweep/case_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <string_view>
#include <utility>

#include "solver/core/names.hpp"

namespace yeecho {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// Keys and attributes end in their unit, though an index or a component may follow it.
std::string units_of(const std::string& key) {
  constexpr std::array<std::array<const char*, 2>, 12> endings{{{"_m_per_s", "m s-1"},
                                                                {"_per_s", "s-1"},
                                                                {"_per_m", "m-1"},
                                                                {"_m3", "m-3"},
                                                                {"_m", "m"},
                                                                {"_s", "s"},
                                                                {"_seconds", "s"},
                                                                {"_hz", "Hz"},
                                                                {"_ev", "eV"},
                                                                {"_field_t", "T"},
                                                                {"_deg", "degree"},
                                                                {"_rad", "rad"}}};
  std::string path = lower_case(key);
  while (!path.empty() && !path.ends_with(".count")) {
    for (const auto& [ending, units] : endings) {
      if (path.ends_with(ending)) return units;
    }
    path.resize(path.find('.') == std::string::npos ? 0 : path.rfind('.'));
  }
  return "1";
}

/// Numbers, with NaN for null, unless some case gives the key a text.
Values swept_column(const std::vector<SweptValue>& values) {
  const auto is_text = [](const auto& value) { return std::holds_alternative<std::string>(value); };
  if (std::ranges::none_of(values, is_text)) {
    std::vector<double> numbers;
    for (const SweptValue& value : values) {
      const auto* number = std::get_if<double>(&value);
      numbers.push_back(number != nullptr ? *number : missing);
    }
    return numbers;
  }
  std::vector<std::string> texts(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (const auto* number = std::get_if<double>(&values[i])) texts[i] = fmt::to_string(*number);
    if (const auto* text = std::get_if<std::string>(&values[i])) texts[i] = *text;
  }
  return texts;
}

template <class T>
const std::vector<T>* find(const std::map<std::string, Values>& columns, const std::string& name) {
  const auto column = columns.find(name);
  return column == columns.end() ? nullptr : &std::get<std::vector<T>>(column->second);
}

}  // namespace

std::vector<Variable> swept_variables(const ConfigFile& config) {
  const auto& keys = config.swept_keys();
  std::vector<std::vector<SweptValue>> columns(keys.size());
  for (std::size_t index = 0; index < config.case_count(); ++index) {
    auto values = config.swept_values(index);
    for (std::size_t k = 0; k < keys.size(); ++k) columns[k].push_back(std::move(values[k]));
  }
  std::vector<Variable> variables;
  variables.reserve(keys.size());
  for (std::size_t k = 0; k < keys.size(); ++k) {
    variables.push_back({{keys[k], {"/case"}, units_of(keys[k]), keys[k]},
                         {config.case_count()},
                         swept_column(columns[k])});
  }
  return variables;
}

template <class T>
std::vector<T>& CaseTable::column(const std::string& name) {
  if (!columns_.contains(name)) {
    T blank{};
    if constexpr (std::is_same_v<T, double>) blank = missing;
    columns_.emplace(name, std::vector<T>(cases_, blank));
  }
  return std::get<std::vector<T>>(columns_.at(name));
}

CaseTable::CaseTable(std::size_t cases, const Failures& failures) : cases_(cases) {
  std::ranges::fill(column<std::string>("status"), "interrupted");
  for (const auto& [index, reason] : failures) {
    column<std::string>("status")[index] = "failed";
    column<std::string>("failure")[index] = reason.what();
  }
}

void CaseTable::add(std::size_t index, const Attributes& attributes) {
  for (const auto& attribute : attributes) {
    std::visit([&]<class T>(const T& value) { column<T>(attribute.first)[index] = value; },
               attribute.second);
  }
}

std::vector<Variable> CaseTable::variables() const {
  std::vector<Variable> variables;
  for (const auto& [name, values] : columns_) {
    std::string long_name = name == "dt_s" ? "time step" : name;
    std::ranges::replace(long_name, '_', ' ');
    variables.push_back(
        {{"/cases/" + name, {"/case"}, units_of(name), long_name}, {cases_}, values});
  }
  return variables;
}

Attributes CaseTable::totals() const {
  const auto& status = *find<std::string>(columns_, "status");
  const auto complete = std::ranges::count(status, "complete");
  const auto failed = std::ranges::count(status, "failed");
  Attributes totals{
      {"status", name_of(std::cmp_less(complete + failed, cases_) ? Status::interrupted
                         : failed > 0                             ? Status::failed
                                                                  : Status::complete)}};
  for (const char* name : {"solver", "backend", "device", "precision"}) {
    const auto* texts = find<std::string>(columns_, name);
    if (texts == nullptr) continue;
    std::set<std::string_view> distinct(texts->begin(), texts->end());
    distinct.erase("");
    totals[name] = fmt::to_string(fmt::join(distinct, ", "));
  }
  if (const auto* ways = find<std::string>(columns_, "verified_on")) {
    std::map<std::string_view, std::size_t> counts;
    for (const std::string& way : *ways) ++counts[way];
    counts.erase("");
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [way, count] : counts) parts.push_back(fmt::format("{}: {}", way, count));
    totals["verified_on"] = fmt::to_string(fmt::join(parts, ", "));
  }
  if (const auto* reasons = find<std::string>(columns_, "failure")) {
    const auto first =
        static_cast<std::size_t>(std::ranges::find(status, "failed") - status.begin());
    totals["failure"] = fmt::format("{} of {} cases failed; case {}: {}", failed, cases_, first,
                                    reasons->at(first));
  }
  for (const char* name : {"cell_updates", "stepped_updates", "refinements", "replaced_values"}) {
    const auto* updates = find<std::int64_t>(columns_, name);
    if (updates != nullptr || complete == 0)
      totals[name] = updates != nullptr ? std::reduce(updates->begin(), updates->end()) : 0;
  }
  if (const auto* solves = find<std::int64_t>(columns_, "solves"))
    totals["solves"] = std::reduce(solves->begin(), solves->end());
  double total_seconds = 0;
  if (const auto* seconds = find<double>(columns_, "solver_seconds")) {
    for (const double one : *seconds) total_seconds += std::isnan(one) ? 0 : one;
  }
  totals["solver_seconds"] = total_seconds;
  if (const auto* errors = find<double>(columns_, "verified_error")) {
    double largest = 0;
    for (const double error : *errors) largest = std::fmax(largest, error);
    totals["verified_error"] = largest;
  }
  return totals;
}

}  // namespace yeecho
