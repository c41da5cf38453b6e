#include "io/import/frame_axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "io/import/stored_numbers.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/names.hpp"

namespace yeecho::importing {
namespace {

/// An axis as the file or the config gives it.
struct GivenAxis {
  std::string name;
  std::vector<double> values;
  /// Without the dimensions of length 1, so that a row or a column of MATLAB or IDL is a list.
  Shape shape;
  /// What the file may call each of those dimensions.
  std::vector<std::vector<std::string>> dimension_names;
};

std::string in_brackets(const Shape& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

std::vector<std::size_t> long_dimensions(const Shape& shape) {
  std::vector<std::size_t> dimensions;
  for (std::size_t k = 0; k < shape.size(); ++k) {
    if (shape[k] != 1) dimensions.push_back(k);
  }
  return dimensions;
}

/// The names of each dimension that is longer than 1: that of its scale, and its label.
std::vector<std::vector<std::string>> dimension_names(const Reader& file, const std::string& path) {
  const std::vector<std::string> scales = file.label(path).axes;
  const std::vector<std::string> labels = file.dimension_labels(path);
  std::vector<std::vector<std::string>> names;
  for (const std::size_t k : long_dimensions(file.shape(path))) {
    names.push_back(
        {lower_case(scales[k].substr(scales[k].rfind('/') + 1)), lower_case(labels[k])});
    std::erase(names.back(), "");
  }
  return names;
}

GivenAxis read_given_axis(const Reader& file, const ReplayAxis& axis, const Antenna& antenna) {
  const bool is_time = axis.key == "time_s";
  GivenAxis given{axis.key, axis.positions, {axis.positions.size()}, {{}}};
  if (axis.positions.empty()) {
    const std::string& path = axis.dataset;
    const Shape shape = stored_shape(file, path);
    given = {fmt::format("\"{}\"", path), {}, shape, dimension_names(file, path)};
    std::erase(given.shape, 1);
    if (element_count(shape) < 2 || given.shape.size() > (is_time ? 1 : 2)) {
      throw InputError(file.name(), fmt::format("{} has the shape {}, but an axis is a list of at "
                                                "least two values",
                                                given.name, in_brackets(shape)));
    }
    const std::string unit = stored_unit(file, path);
    if (!axis.scale && !unit.empty() && !is_time && !unit_factor(Dimension::length, unit))
      throw InputError(
          file.name(),
          fmt::format(
              R"({0} is in {1}; give that unit in metres, as in "{2}": {{"name": {0}, "scale": 0.001}})",
              given.name, in_quotes(unit), axis.key));
    const auto dimension =
        axis.scale ? std::nullopt : std::optional(is_time ? Dimension::time : Dimension::length);
    given.values = given.shape.size() == 1 ? stored_positions(file, path, dimension)
                   : dimension             ? stored_quantity(file, path, *dimension)
                                           : stored_numbers(file, path);
    if (given.shape.size() == 1)
      given.dimension_names.front().push_back(lower_case(path.substr(path.rfind('/') + 1)));
  } else {
    // A range stands for the dimension that is called like its key.
    given.dimension_names = {{axis.key.substr(0, axis.key.find('_')), axis.key.substr(0, 1)}};
  }
  for (std::size_t i = 0; i < given.values.size(); ++i) {
    double& value = given.values[i];
    value = value * axis.scale.value_or(1) + axis.offset;
    if (axis.key == "r_m") value = antenna.distance_to(value);
    if (axis.key == "z_m") value -= antenna.z;
    if (std::isfinite(value)) continue;
    throw InputError(file.name(), fmt::format("{} is missing or not finite at index {}; an axis "
                                              "needs all its values",
                                              given.name, i));
  }
  return given;
}

FrameAxis ascending(const Reader& file, const std::string& name, std::vector<double> values) {
  if (values.size() < 2) throw InputError(name, "has one position; an axis needs at least two");
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] != values[i - 1] && (values[i] > values[i - 1]) == (values[1] > values[0]))
      continue;
    throw InputError(file.name(), fmt::format("{} repeats or turns back at index {}; an axis must "
                                              "rise or fall throughout. A range can take its "
                                              "place, and a mesh must have rows and columns",
                                              name, i));
  }
  const bool is_reversed = values[1] < values[0];
  if (is_reversed) std::ranges::reverse(values);
  return {name, values.size(), {}, is_reversed, std::move(values)};
}

/// The values of a 2-D array along one of its dimensions, if it does not vary along the other.
std::optional<std::vector<double>> only_along(const GivenAxis& array, std::size_t dimension) {
  const std::size_t width = array.shape[1];
  std::vector<double> line(array.shape[dimension]);
  for (std::size_t k = 0; k < line.size(); ++k)
    line[k] = array.values[dimension == 0 ? k * width : k];
  for (std::size_t k = 0; k < array.values.size(); ++k) {
    if (array.values[k] != line[dimension == 0 ? k / width : k % width]) return std::nullopt;
  }
  return line;
}

/// The rows and the columns of two 2-D arrays, which may also be a rectangle in either order.
/// Returns whether the rows are their second dimension.
bool take_arrays(const Reader& file, GivenAxis& x, GivenAxis& y, FrameAxes& found) {
  if (x.shape != y.shape) {
    const GivenAxis& array = x.shape.size() == 2 ? x : y;
    throw InputError(file.name(),
                     fmt::format("{} has the shape {}; give a list for each axis, or for a curved "
                                 "mesh two arrays of the same shape",
                                 array.name, in_brackets(array.shape)));
  }
  for (const std::size_t rows : {0, 1}) {
    const auto along_x = only_along(x, rows);
    const auto along_y = only_along(y, 1 - rows);
    if (!along_x || !along_y) continue;
    found.axes[1] = ascending(file, x.name, *along_x);
    found.axes[2] = ascending(file, y.name, *along_y);
    return rows == 1;
  }
  for (const std::size_t k : {0, 1})
    found.axes[k + 1] = {k == 0 ? x.name : y.name,
                         x.shape[k],
                         {},
                         false,
                         evenly_spaced(0, static_cast<double>(x.shape[k] - 1), x.shape[k])};
  found.x = std::move(x.values);
  found.y = std::move(y.values);
  return false;
}

/// Finds the dimension of each axis of the values: from the config, or from their lengths and
/// names.
class DimensionFinder {
 public:
  DimensionFinder(const Reader& file, const ReplayRequest& request)
      : file_(file), request_(request), shape_(stored_shape(file, request.values_dataset)) {}

  void add(FrameAxis& axis, const std::string& key, std::vector<std::string> names) {
    wanted_.push_back({&axis, key, std::move(names)});
  }

  /// With `ends_in_order`, the last two axes come from arrays that are laid out as the values are.
  void place(bool ends_in_order) {
    const std::vector<std::size_t> dimensions = long_dimensions(shape_);
    const auto names = dimension_names(file_, request_.values_dataset);
    std::vector<std::size_t> order(dimensions.size());
    std::iota(order.begin(), order.end(), 0);
    std::vector<std::vector<std::size_t>> best;
    int best_score = -1;
    for (bool more = order.size() == wanted_.size(); more;
         more = std::ranges::next_permutation(order).found) {
      int score = ends_in_order && order[order.size() - 2] < order.back() ? 1 : 0;
      bool fits = true;
      for (std::size_t k = 0; k < order.size(); ++k) {
        const auto& [axis, key, own_names] = wanted_[k];
        fits = fits && shape_[dimensions[order[k]]] == axis->length &&
               (request_.order.empty() || request_.order[order[k]] == key);
        if (std::ranges::find_first_of(own_names, names[order[k]]) != own_names.end()) score += 2;
      }
      if (!fits || score < best_score) continue;
      if (score > std::exchange(best_score, score)) best.clear();
      best.push_back(order);
    }
    if (best.empty()) refuse_shape();
    // A line is (time, x), unless the file shows that it is not.
    if (best.size() > 1 && !request_.axes[2].key.empty()) refuse_doubt();
    for (std::size_t k = 0; k < wanted_.size(); ++k)
      wanted_[k].axis->dimension = dimensions[best.front()[k]];
  }

 private:
  struct Wanted {
    FrameAxis* axis;
    std::string key;
    std::vector<std::string> names;
  };

  [[nodiscard]] std::vector<std::string> keys() const {
    std::vector<std::string> all(wanted_.size());
    std::ranges::transform(wanted_, all.begin(), &Wanted::key);
    return all;
  }

  [[noreturn]] void refuse_shape() const {
    Shape lengths(wanted_.size());
    std::ranges::transform(wanted_, lengths.begin(),
                           [](const Wanted& one) { return one.axis->length; });
    const bool has_more = long_dimensions(shape_).size() > lengths.size();
    throw InputError(
        file_.name(),
        fmt::format("\"{}\" has the shape {}, but the axes ({}) have the lengths {}; {}",
                    request_.values_dataset, in_brackets(shape_), fmt::join(keys(), ", "),
                    in_brackets(lengths),
                    !has_more ? "give axes that fit it"
                    : lengths.size() < 3
                        ? "give each of its axes as time_s, x_m or y_m, by a name or by a range"
                        : "write one plane of it to a dataset of its own"));
  }

  [[noreturn]] void refuse_doubt() const {
    throw InputError(
        file_.name(),
        fmt::format(
            R"(the axes of "{}" cannot be told apart, since it has the shape {} and does not name them; give the order in which the file has them, which may differ from "axes": ["{}"])",
            request_.values_dataset, in_brackets(shape_), fmt::join(keys(), R"(", ")")));
  }

  const Reader& file_;
  const ReplayRequest& request_;
  Shape shape_;
  std::vector<Wanted> wanted_;
};

}  // namespace

FrameAxes read_frame_axes(const Reader& file, const ReplayRequest& request) {
  std::array<GivenAxis, 3> given;
  FrameAxes found;
  for (std::size_t k = 0; k < given.size(); ++k) {
    if (!request.axes[k].key.empty())
      given[k] = read_given_axis(file, request.axes[k], request.antenna);
  }
  const bool has_arrays = given[1].shape.size() == 2 || given[2].shape.size() == 2;
  const bool is_turned = has_arrays && take_arrays(file, given[1], given[2], found);
  DimensionFinder finder(file, request);
  for (std::size_t place = 0; place < given.size(); ++place) {
    const std::size_t k = is_turned && place > 0 ? 3 - place : place;
    if (request.axes[k].key.empty()) continue;
    const bool is_list = given[k].shape.size() == 1;
    if (is_list) found.axes[k] = ascending(file, given[k].name, given[k].values);
    finder.add(found.axes[k], request.axes[k].key,
               given[k].dimension_names[is_list ? 0 : place - 1]);
  }
  finder.place(has_arrays);
  return found;
}

}  // namespace yeecho::importing
