#include "solver/plasma/map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

/// After how many points the y of a lattice repeat. Any other points are one row.
std::size_t columns_of_lattice(std::span<const double> y) {
  if (std::ranges::count(y, y.front()) == std::ssize(y)) return 1;
  const std::size_t columns = std::ranges::is_sorted_until(y) - y.begin();
  const bool repeats = y.size() % columns == 0 &&
                       std::ranges::equal(y.subspan(columns), y.first(y.size() - columns));
  return repeats ? columns : y.size();
}

}  // namespace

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
  if (x_.front() > x_.back()) {
    std::ranges::reverse(x_);
    std::ranges::reverse(tables);
  }
  rows_ = std::make_shared<const std::vector<Table>>(std::move(tables));
}

Table Map::line(double y) const {
  std::vector<double> values;
  values.reserve(x_.size());
  for (const Table& row : *rows_) values.push_back(row.at(y));
  return {key_, x_, std::move(values), interpolation_};
}

double Map::at(double x, double y) const {
  const std::size_t after = std::ranges::upper_bound(x_, x) - x_.begin();
  const std::size_t first =
      std::clamp(after, near_rows / 2, x_.size() - near_rows / 2) - near_rows / 2;
  std::vector<double> places(near_rows), values(near_rows);
  for (std::size_t k = 0; k < near_rows; ++k) {
    places[k] = x_[first + k];
    values[k] = (*rows_)[first + k].at(y);
  }
  return Table(key_, std::move(places), std::move(values), interpolation_).at(x);
}

std::vector<double> Map::sample(std::span<const double> x, std::span<const double> y) const {
  if (y.empty()) return line(0).sample(x);
  std::vector<double> values(x.size());
  const std::size_t columns = columns_of_lattice(y);
  const std::size_t rows = x.size() / columns;
  if (near_rows * rows < x_.size()) {
    std::ranges::transform(x, y, values.begin(), std::bind_front(&Map::at, this));
    return values;
  }
  std::vector<double> along(rows);
  for (std::size_t j = 0; j < columns; ++j) {
    for (std::size_t i = 0; i < rows; ++i) along[i] = x[i * columns + j];
    for (std::size_t i = 0; const double value : line(y[j]).sample(along))
      values[columns * i++ + j] = value;
  }
  return values;
}

}  // namespace yeecho
