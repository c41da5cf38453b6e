#include "io/import/frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/hdf5/sha256.hpp"
#include "io/import/plane_frames.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

using importing::FrameAxis;
using importing::FrameReader;

/// The cubics take their slopes from neighbours. So two of them that nearly coincide, but do not
/// fit each other, would make the field overshoot. `slice(k)` gives the values at one position.
void refuse_jumps(const Reader& file, const FrameAxis& given, const char* unit,
                  const std::function<std::vector<double>(std::size_t)>& slice) {
  constexpr double close = 0.05;  // Of the intervals next to it.
  // The slope between them may differ from their neighbours' by this fraction of the steepest.
  constexpr double most_misfit = 0.75;
  const std::vector<double>& axis = given.positions;
  const auto width = [&](std::size_t k) { return axis[k + 1] - axis[k]; };
  const auto slopes = [&](std::size_t k) {
    std::vector<double> values = slice(k + 1);
    std::ranges::transform(values, slice(k), values.begin(),
                           [&](double b, double a) { return (b - a) / width(k); });
    return values;
  };
  for (std::size_t k = 0; axis.size() > 2 && k + 1 < axis.size(); ++k) {
    const std::size_t before = k == 0 ? 1 : k - 1;
    const std::size_t after = k + 2 == axis.size() ? before : k + 1;
    if (width(k) >= close * std::min(width(before), width(after))) continue;
    const std::vector<double> left = slopes(before), middle = slopes(k), right = slopes(after);
    double steepest = 0;
    double misfit = 0;
    for (std::size_t i = 0; i < middle.size(); ++i) {
      steepest = std::max({steepest, std::abs(left[i]), std::abs(right[i])});
      misfit = std::max(misfit, std::abs(middle[i] - (left[i] + right[i]) / 2));
    }
    if (misfit <= most_misfit * steepest) continue;
    const std::size_t index = given.is_reversed ? axis.size() - 2 - k : k;
    throw InputError(
        file.name(),
        fmt::format("{} has the indices {} and {} only {:.3g} {} apart, and the values "
                    "do not run smoothly through them, as after a restart; remove one "
                    "of the two",
                    given.name, index, index + 1, width(k), unit));
  }
}

/// The same for the rows and the columns of some frames.
void refuse_jumps_in_space(const FrameReader& reader, const std::vector<double>& values) {
  for (const std::size_t axis : {1, 2}) {
    const FrameAxis& given = reader.found.axes[axis];
    const std::size_t stride = axis == 1 ? reader.found.axes[2].length : 1;
    refuse_jumps(reader.file, given, "m", [&](std::size_t k) {
      std::vector<double> slice;
      for (std::size_t first = k * stride; first < values.size(); first += given.length * stride)
        std::copy_n(&values[first], stride, std::back_inserter(slice));
      return slice;
    });
  }
}

}  // namespace

ReplayFile read_frames(const ReplayRequest& request) {
  auto reader = std::make_unique<FrameReader>(request);
  const FrameAxis& time = reader->found.axes[0];
  const bool is_plane = !request.axes[2].key.empty();
  Frames frames{time.positions, reader->found.axes[1].positions,
                reader->read(0, is_plane ? 1 : time.length)};
  refuse_jumps(reader->file, time, "s", [&](std::size_t k) { return reader->read(k, 1); });
  refuse_jumps_in_space(*reader, frames.values);
  if (is_plane) {
    const bool is_curved = !reader->found.x.empty();
    frames.values = {};
    frames.plane = plane_frames(std::move(reader), request.is_periodic);
    const auto [left, right] = frames.plane->mesh.x_range;
    if (is_curved) frames.x = evenly_spaced(left, right, 4 * frames.x.size());
  }
  return {std::make_shared<const Frames>(std::move(frames)), sha256_of_file(request.path)};
}

}  // namespace yeecho
