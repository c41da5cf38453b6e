#include "io/import/frame_reader.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/limits.hpp"
#include "solver/core/errors.hpp"

namespace yeecho::importing {
namespace {

/// A line is held in memory as a whole, and a plane a few frames at a time.
FrameAxes axes_that_fit(const Reader& file, const ReplayRequest& request) {
  FrameAxes found = read_frame_axes(file, request);
  if (request.axes[2].key.empty()) require_room(file, request.values_dataset);
  const double nodes =
      static_cast<double>(found.axes[1].length) * static_cast<double>(found.axes[2].length);
  if (nodes > limits::replay_nodes) {
    throw InputError(file.name(),
                     fmt::format("a frame of \"{}\" has {:.3g} nodes, and the limit is {:g}; keep "
                                 "only the part that the beam needs",
                                 request.values_dataset, nodes, limits::replay_nodes));
  }
  return found;
}

double values_factor(const Reader& file, const ReplayRequest& request) {
  const std::string& path = request.values_dataset;
  const Dimension dimension =
      request.scale == Scale::relative ? Dimension::none : Dimension::density;
  if (request.has_factor && !unit_factor(dimension, stored_unit(file, path))) return 1;
  return factor_to_si(file, path, dimension);
}

}  // namespace

FrameReader::FrameReader(const ReplayRequest& request)
    : file(request.path),
      found(axes_that_fit(file, request)),
      path_(request.values_dataset),
      shape_(file.shape(path_)),
      numbers_(file, path_),
      factor_(values_factor(file, request)) {}

std::size_t FrameReader::frames_stored_together() const {
  const std::optional<std::size_t> time = found.axes[0].dimension;
  if (!time) return 1;
  if (const Shape chunk = file.chunk(path_); !chunk.empty()) return chunk[*time];
  return *time < found.axes[1].dimension && *time < found.axes[2].dimension ? 1 : shape_[*time];
}

std::vector<double> FrameReader::read(std::size_t first, std::size_t count) const {
  const auto& [time, rows, columns] = found.axes;
  Slab slab{Shape(shape_.size(), 0), shape_};
  if (time.dimension) {
    slab.start[*time.dimension] = time.is_reversed ? time.length - first - count : first;
    slab.count[*time.dimension] = count;
  }
  const std::vector<double> stored = numbers_.read(slab);
  // Where each step along an axis lies in the slab.
  const auto offsets = [&](const FrameAxis& axis) {
    if (!axis.dimension) return std::vector<std::size_t>{0};
    std::vector<std::size_t> all(slab.count[*axis.dimension]);
    std::size_t stride = 1;
    for (std::size_t k = *axis.dimension + 1; k < shape_.size(); ++k) stride *= slab.count[k];
    for (std::size_t k = 0; k < all.size(); ++k)
      all[k] = stride * (axis.is_reversed ? all.size() - 1 - k : k);
    return all;
  };
  const auto of_frame = offsets(time), of_row = offsets(rows), of_column = offsets(columns);
  std::vector<double> values;
  values.reserve(count * frame_size());
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t i = 0; i < rows.length; ++i) {
      for (std::size_t j = 0; j < columns.length; ++j) {
        values.push_back(factor_ * stored[of_frame[k] + of_row[i] + of_column[j]]);
        if (!std::isfinite(values.back())) refuse_value(first + k, i, j);
      }
    }
  }
  return values;
}

void FrameReader::refuse_value(std::size_t frame, std::size_t row, std::size_t column) const {
  const auto& [time, rows, columns] = found.axes;
  const bool is_curved = !found.x.empty();
  const std::size_t node = row * columns.length + column;
  throw InputError(
      file.name(),
      fmt::format(
          "\"{}\" is missing or not finite at t = {:g} s, x = {:g} m{}; replace such values, "
          "with 0 if nothing is known",
          path_, time.positions[frame], is_curved ? found.x[node] : rows.positions[row],
          columns.dimension
              ? fmt::format(", y = {:g} m", is_curved ? found.y[node] : columns.positions[column])
              : ""));
}

}  // namespace yeecho::importing
