#pragma once

#include <span>
#include <variant>
#include <vector>

#include "solver/model/formula.hpp"
#include "solver/model/table.hpp"

namespace yeecho {

/// A quantity along the line of sight: a number, a formula of x, or a table.
using Profile = std::variant<double, Formula, Table>;

std::vector<double> sample(const Profile& profile, std::span<const double> x);

/// `count` values from `first` to `last`, both included exactly.
std::vector<double> evenly_spaced(double first, double last, std::size_t count);

}  // namespace yeecho
