#pragma once

#include <span>
#include <variant>
#include <vector>

#include "solver/core/shared_values.hpp"
#include "solver/core/spacing.hpp"
#include "solver/plasma/formula.hpp"
#include "solver/plasma/map.hpp"

namespace yeecho {

/// A table against psi_n.
struct FluxTable {
  Table table;
  FluxFunction psi_n;
};

/// A quantity in the plane of x and y.
using Profile = std::variant<double, Formula, Table, Map, FluxTable>;

/// At the points (x[i], y[i]), or without y on the line of sight.
std::vector<double> sample(const Profile& profile, std::span<const double> x,
                           std::span<const double> y = {});

/// The same, for places at which a sweep samples its profiles for case after case. A thread's last
/// samplings are kept, so those cases share their values.
SharedValues shared_sample(const Profile& profile, std::span<const double> x,
                           std::span<const double> y = {});

}  // namespace yeecho
