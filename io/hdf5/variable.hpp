#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <variant>
#include <vector>

#include "solver/core/summary.hpp"

namespace yeecho {

using Shape = std::vector<std::size_t>;

inline std::size_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

/// What a dataset means. A dimension scale is a variable whose only axis is itself.
struct Label {
  std::string path;               ///< Such as "/reflection/phase".
  std::vector<std::string> axes;  ///< The path of each axis's scale, slowest first.
  std::string units;              ///< "1" for a pure number or a text.
  std::string long_name;
  std::string coordinates = {};  ///< Other variables of its group that label it, between blanks.

  [[nodiscard]] bool is_scale() const { return axes.size() == 1 && axes.front() == path; }
};

/// Values with the last axis fastest.
using Values =
    std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::string>>;

struct Variable {
  Label label;
  Shape shape;
  Values values;
};

/// A variable of one axis.
template <class T>
Variable series(Label label, std::vector<T> values) {
  Shape shape{values.size()};
  return {std::move(label), std::move(shape), std::move(values)};
}

/// A scale that only counts: 0, 1, 2 ...
inline Variable index_scale(const std::string& path, std::string long_name, std::size_t count) {
  std::vector<std::int64_t> index(count);
  std::iota(index.begin(), index.end(), 0);
  return series({path, {path}, "1", std::move(long_name)}, std::move(index));
}

/// A block of a dataset: its first index and its length along each axis.
struct Slab {
  Shape start;
  Shape count;
};

}  // namespace yeecho
