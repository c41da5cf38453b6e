#include "app/sweep/stack.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace yeecho {
namespace {

/// Copies a case's variable into its place, which has the `padded` shape.
void copy_padded(const Variable& variable, double* place, const Shape& padded) {
  const std::size_t length = variable.shape.back();
  const auto copy_rows = [&](const auto& values) {
    for (std::size_t row = 0; row * length < values.size(); ++row) {
      std::size_t offset = 0;
      for (std::size_t axis = padded.size() - 1, left = row, stride = 1; axis-- > 0;) {
        stride *= padded[axis + 1];
        offset += left % variable.shape[axis] * stride;
        left /= variable.shape[axis];
      }
      std::copy_n(&values[row * length], length, place + offset);
    }
  };
  if (const auto* whole = std::get_if<std::vector<std::int64_t>>(&variable.values)) {
    copy_rows(*whole);
  } else {
    copy_rows(std::get<std::vector<double>>(variable.values));
  }
}

Shape with_cases(std::size_t cases, Shape shape) {
  shape.insert(shape.begin(), cases);
  return shape;
}

void add_word(std::string& words, const std::string& word) {
  words += words.empty() ? word : " " + word;
}

}  // namespace

void Stack::measure(const std::vector<Variable>& variables) {
  for (const Variable& variable : variables) {
    const auto [entry, is_new] = extents_.try_emplace(variable.label.path);
    Extent& extent = entry->second;
    if (is_new) {
      extent = {variable.label, variable.shape,
                variable.label.is_scale() ? variable.values : Values{}};
    }
    if (extent.is_shared_scale()) extent.differs = variable.values != extent.scale;
    for (std::size_t axis = 0; axis < extent.shape.size(); ++axis) {
      extent.shape[axis] = std::max(extent.shape[axis], variable.shape[axis]);
    }
  }
}

Shape Stack::padded_shape(const Extent& extent) const {
  Shape shape;
  for (const std::string& axis : extent.label.axes) shape.push_back(extents_.at(axis).shape[0]);
  return shape;
}

void Stack::declare(Writer& writer, std::size_t cases, const std::string& swept_keys) const {
  for (const auto& [path, extent] : extents_) {
    if (extent.is_shared_scale()) {
      writer.write({extent.label, extent.shape, extent.scale});
      continue;
    }
    Label label = extent.label;
    if (label.is_scale()) {
      writer.write(index_scale(path, "index of " + label.long_name, extent.shape[0]));
    } else {
      for (const std::string& axis : label.axes) {
        if (!extents_.at(axis).differs) continue;
        add_word(label.coordinates, extents_.at(axis).stacked_path().substr(axis.rfind('/') + 1));
      }
    }
    add_word(label.coordinates, swept_keys);
    label.path = extent.stacked_path();
    label.axes.insert(label.axes.begin(), "/case");
    writer.declare(label, with_cases(cases, padded_shape(extent)));
  }
}

std::vector<Stack::Piece> Stack::gather(Range block,
                                        const std::map<std::size_t, CaseRecord>& records) const {
  std::vector<Piece> pieces;
  for (const auto& [path, extent] : extents_) {
    if (extent.is_shared_scale()) continue;
    const Shape shape = padded_shape(extent);
    const Slab slab{with_cases(block.first, Shape(shape.size(), 0)),
                    with_cases(block.end - block.first, shape)};
    std::vector<double> values(element_count(slab.count), std::numeric_limits<double>::quiet_NaN());
    for (const auto& [index, record] : records) {
      for (const Variable& variable : record.variables) {
        if (variable.label.path != path) continue;
        copy_padded(variable, &values[(index - block.first) * element_count(shape)], shape);
      }
    }
    pieces.push_back({extent.stacked_path(), slab, std::move(values)});
  }
  return pieces;
}

void Stack::write(Writer& writer, std::vector<Piece> pieces) {
  for (auto& [path, slab, values] : pieces) writer.write_slab(path, slab, std::move(values));
}

std::vector<std::string> Stack::groups() const {
  std::set<std::string> groups;
  for (const auto& [path, extent] : extents_) groups.insert(path.substr(0, path.rfind('/')));
  return {groups.begin(), groups.end()};
}

}  // namespace yeecho
