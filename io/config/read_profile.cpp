#include <fmt/format.h>

#include "io/config/sections.hpp"
#include "io/config/units.hpp"
#include "io/limits.hpp"

namespace yeecho::config {
namespace {

std::vector<double> read_axis(const Node& node) {
  return node.required("a list of positions").numbers(limits::table_rows);
}

std::vector<double> scaled_values(const Node& list, const Node& scale) {
  std::vector<double> values = list.numbers(limits::table_rows);
  const double factor = scale.given() ? scale.number() : 1;
  for (double& value : values) value *= factor;
  return values;
}

Profile read_listed(const Node& node, double length) {
  node.expect_keys({"x_m", "y_m", "psi_n", "values", "scale", "interpolation"});
  const bool is_against_flux = node["psi_n"].given();
  std::vector<double> axis = read_axis(node[is_against_flux ? "psi_n" : "x_m"]);
  const Node values = node["values"].required("a value for each position");
  const Interpolation interpolation =
      node["interpolation"].otherwise("\"cubic\"").word({"cubic", "linear"}) == "linear"
          ? Interpolation::linear
          : Interpolation::monotone_cubic;
  if (is_against_flux) {
    node.allow_only({"psi_n", "values", "scale", "interpolation"}, "a table against psi_n");
    if (!node.scope().psi_n)
      node["psi_n"].fail("needs plasma.psi_n; give that as a formula of x and y, or as a map");
    check_axis(node.key(), "psi_n", axis);
    return FluxTable{
        {node.key(), std::move(axis), scaled_values(values, node["scale"]), interpolation},
        node.scope().psi_n};
  }
  if (!node["y_m"].given()) {
    Table table(node.key(), std::move(axis), scaled_values(values, node["scale"]), interpolation);
    check_on_grid(node, "table", table.x(), length);
    return table;
  }
  if (!values.is_list()) values.fail_type("a list with one row of values for each x");
  std::vector<std::vector<double>> rows(values.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = scaled_values(values.element(i), node["scale"]);
  const std::vector<double> y = read_axis(node["y_m"]);
  Map map(node.key(), axis, y, rows, interpolation);
  const auto [lowest, highest] = std::ranges::minmax(y);
  if (lowest > 0 || highest < 0) {
    node["y_m"].fail(
        fmt::format("runs from {:g} to {:g} m, and misses the line of sight at y = 0; if it is the "
                    "machine's Z, "
                    "subtract the antenna's",
                    lowest, highest));
  }
  if (highest - lowest > std::max(10.0, 20 * length))
    node["y_m"].warn("doubtful_unit", fmt::format("spans {:g} m; {}", highest - lowest,
                                                  if_not_metres(highest - lowest)));
  check_on_grid(node, "map", map.x(), length);
  return map;
}

}  // namespace

void check_on_grid(const Node& node, const char* what, const std::vector<double>& x,
                   double length) {
  if (x.back() > 0 && x.front() < length) return;
  node.fail(
      fmt::format("the {} runs from x = {:g} to {:g} m, wholly off the grid, which runs from "
                  "0 to {:g} m; x is the distance from the antenna in metres, not the major "
                  "radius, cm or mm",
                  what, x.front(), x.back(), length));
}

Profile read_profile(const Node& node, double length) {
  if (node.otherwise("0").is_object()) return read_listed(node, length);
  if (!node.is_text()) return node.number(R"(a formula of x or a table {"x_m", "values"})");
  Formula formula = node.formula(Variables::place);
  if (!formula.uses_place()) return node.number();
  return formula;
}

}  // namespace yeecho::config
