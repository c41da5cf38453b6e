#include "solver/plasma/map.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "solver/core/errors.hpp"

namespace yeecho {

Map::Map(const std::string& key, const std::vector<double>& x, const std::vector<double>& y,
         const std::vector<std::vector<double>>& rows, Interpolation interpolation)
    : key_(key), x_(x), interpolation_(interpolation) {
  if (rows.size() != x.size()) {
    throw InputError(key, fmt::format("the map has {} positions in x but {} rows of values; give "
                                      "one row for each x, with one value for each y",
                                      x.size(), rows.size()));
  }
  check_axis(key, "x", x);
  check_axis(key, "y", y);
  std::vector<Table> tables;
  tables.reserve(rows.size());
  for (const std::vector<double>& row : rows)
    tables.emplace_back(fmt::format("{}.values.{}", key, tables.size()), y, row, interpolation);
  rows_ = std::make_shared<const std::vector<Table>>(std::move(tables));
}

Table Map::line(double y) const {
  std::vector<double> values;
  values.reserve(x_.size());
  for (const Table& row : *rows_) values.push_back(row.at(y));
  return {key_, x_, std::move(values), interpolation_};
}

std::vector<double> Map::sample(std::span<const double> x, std::span<const double> y) const {
  if (y.empty()) return line(0).sample(x);
  std::unordered_map<double, Table> lines;
  std::vector<double> values(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    auto found = lines.find(y[i]);
    if (found == lines.end()) found = lines.emplace(y[i], line(y[i])).first;
    values[i] = found->second.at(x[i]);
  }
  return values;
}

}  // namespace yeecho
