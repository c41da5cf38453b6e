#include "io/import/frames.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/hdf5/sha256.hpp"
#include "io/import/stored_numbers.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

using importing::Dimension;

std::string describe(const Shape& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

/// An axis in the file's order. A row or a column, as MATLAB and IDL write them, is an axis too.
std::vector<double> read_axis(const Reader& file, const std::string& path, Dimension dimension) {
  const Shape shape = importing::stored_shape(file, path);
  if (element_count(shape) < 2 || std::ranges::max(shape) != element_count(shape)) {
    throw InputError(file.name(), fmt::format("\"{}\" has the shape {}, but an axis is a list of "
                                              "at least two values",
                                              path, describe(shape)));
  }
  std::vector<double> axis = importing::stored_positions(file, path, dimension);
  for (std::size_t i = 0; i < axis.size(); ++i) {
    if (!std::isfinite(axis[i])) {
      throw InputError(file.name(), fmt::format("\"{}\" is missing or not finite at index {}; an "
                                                "axis needs all its values",
                                                path, i));
    }
    if (i > 0 && (axis[i] == axis[i - 1] || (axis[i] > axis[i - 1]) != (axis[1] > axis[0]))) {
      throw InputError(file.name(), fmt::format("\"{}\" has {} after {} at index {}; an axis must "
                                                "rise or fall throughout",
                                                path, axis[i], axis[i - 1], i));
    }
  }
  return axis;
}

void require_shape(const Reader& file, const ReplayRequest& request, const Shape& wanted) {
  const std::string& path = request.values_dataset;
  const Shape shape = importing::stored_shape(file, path);
  // Of a square, only the dimension scales can tell.
  const bool transposed = shape == wanted
                              ? file.label(path).axes.front() == file.label(request.x_dataset).path
                              : shape == Shape{wanted[1], wanted[0]};
  if (transposed) {
    throw InputError(file.name(), fmt::format("\"{}\" has the shape {} with the axes (x, time); "
                                              "transpose it to (time, x)",
                                              path, describe(shape)));
  }
  if (shape != wanted) {
    throw InputError(
        file.name(),
        fmt::format("\"{}\" has the shape {}, but \"{}\" and \"{}\" need (time, x) = {}", path,
                    describe(shape), request.time_dataset, request.x_dataset, describe(wanted)));
  }
}

/// The cubics take their slopes from neighbours. So two of them that nearly coincide, but do
/// not fit each other, would make the field overshoot. `stride` leads to the next one's value.
void refuse_jumps(const Reader& file, const std::string& path, const char* unit,
                  const std::vector<double>& axis, const std::vector<double>& values,
                  std::size_t stride) {
  constexpr double close = 0.05;  // Of the intervals next to it.
  // The slope between them may differ from their neighbours' by this fraction of the steepest.
  constexpr double most_misfit = 0.75;
  const auto width = [&](std::size_t k) { return std::abs(axis[k + 1] - axis[k]); };
  for (std::size_t k = 0; axis.size() > 2 && k + 1 < axis.size(); ++k) {
    const std::size_t before = k == 0 ? 1 : k - 1;
    const std::size_t after = k + 2 == axis.size() ? before : k + 1;
    if (width(k) >= close * std::min(width(before), width(after))) continue;
    double steepest = 0;
    double misfit = 0;
    for (std::size_t first = 0; first < values.size(); first += axis.size() * stride) {
      for (std::size_t i = first; i < first + stride; ++i) {
        const auto slope = [&](std::size_t at) {
          return (values[i + (at + 1) * stride] - values[i + at * stride]) / width(at);
        };
        steepest = std::max({steepest, std::abs(slope(before)), std::abs(slope(after))});
        misfit = std::max(misfit, std::abs(slope(k) - (slope(before) + slope(after)) / 2));
      }
    }
    if (misfit <= most_misfit * steepest) continue;
    throw InputError(file.name(),
                     fmt::format("\"{0}\" has {1:.9g} and {2:.9g} {3} at the indices {4} and {5}, "
                                 "which are only {6:.3g} {3} apart, and the values do not run "
                                 "smoothly through them, as after a restart; remove one of the two",
                                 path, axis[k], axis[k + 1], unit, k, k + 1, width(k)));
  }
}

void make_ascending(Frames& frames) {
  const bool falling_time = frames.time.front() > frames.time.back();
  const bool falling_x = frames.x.front() > frames.x.back();
  if (falling_x) std::ranges::reverse(frames.x);
  if (falling_time) {
    std::ranges::reverse(frames.time);
    std::ranges::reverse(frames.values);  // This turns each frame round as well.
  }
  if (falling_x == falling_time) return;
  for (std::size_t frame = 0; frame < frames.time.size(); ++frame) {
    double* const first = &frames.values[frame * frames.x.size()];
    std::reverse(first, first + frames.x.size());
  }
}

}  // namespace

ReplayFile read_frames(const ReplayRequest& request) {
  const Reader file(request.path);
  Frames frames;
  frames.time = read_axis(file, request.time_dataset, Dimension::time);
  frames.x = read_axis(file, request.x_dataset, Dimension::length);
  require_shape(file, request, {frames.time.size(), frames.x.size()});
  frames.values =
      importing::stored_quantity(file, request.values_dataset,
                                 request.values_unit == "1" ? Dimension::none : Dimension::density);
  for (std::size_t i = 0; i < frames.values.size(); ++i) {
    if (std::isfinite(frames.values[i])) continue;
    throw InputError(file.name(),
                     fmt::format("\"{}\" is missing or not finite at t = {:g} s, x = {:g} m; "
                                 "replace such values, with 0 if nothing is known",
                                 request.values_dataset, frames.time[i / frames.x.size()],
                                 frames.x[i % frames.x.size()]));
  }
  refuse_jumps(file, request.time_dataset, "s", frames.time, frames.values, frames.x.size());
  refuse_jumps(file, request.x_dataset, "m", frames.x, frames.values, 1);
  if (const auto& antenna = request.antenna) {
    for (double& place : frames.x) place = antenna->distance_to(place);
  }
  make_ascending(frames);
  return {std::make_shared<const Frames>(std::move(frames)), sha256_of_file(request.path)};
}

}  // namespace yeecho
