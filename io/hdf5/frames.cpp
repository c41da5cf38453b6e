#include "io/hdf5/frames.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>

#include "io/hdf5/reader.hpp"
#include "io/hdf5/sha256.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

/// All frames are held in memory, at 8 bytes a value.
constexpr double most_values = 5e8;

/// netCDF marks values never written with 9.97e36, unless the file names another mark.
constexpr double netcdf_fill = 9.9e36;

std::string describe(const Shape& shape) { return fmt::format("({})", fmt::join(shape, ", ")); }

Shape require_dataset(const Reader& file, const std::string& path) {
  if (path.empty() || !file.has(path)) {
    constexpr std::size_t most_listed = 20;
    auto present = file.datasets();
    if (present.size() > most_listed) {
      present.resize(most_listed);
      present.emplace_back("...");
    }
    throw InputError(
        file.name(),
        fmt::format("has no dataset \"{}\"; it has {}", path,
                    present.empty() ? "none" : fmt::to_string(fmt::join(present, ", "))));
  }
  const Shape shape = file.shape(path);
  double count = 1;
  for (const std::size_t length : shape) count *= static_cast<double>(length);
  if (count > most_values) {
    throw InputError(file.name(), fmt::format("\"{}\" has {:.3g} values and the limit is {:.3g}; "
                                              "keep only the times and places that the run needs",
                                              path, count, most_values));
  }
  if (file.fill_value(path).value_or(0) == 0 && !file.is_written(path)) {
    throw InputError(
        file.name(),
        fmt::format("a part of \"{}\" was never written, as when its writer was stopped; write it "
                    "again, or cut it down to the frames that are whole",
                    path));
  }
  return shape;
}

/// The values as their writer meant them, with NaN for each that is marked as missing.
std::vector<double> unpack(const Reader& file, const std::string& path) {
  if (file.text_attribute(path, "_Unsigned").value_or("false") != "false") {
    throw InputError(
        file.name(),
        fmt::format("\"{}\" is marked _Unsigned; store it in an unsigned or a floating type",
                    path));
  }
  std::vector<double> marks = file.number_attributes(path, "missing_value");
  if (const auto fill = file.number_attribute(path, "_FillValue")) marks.push_back(*fill);
  if (const auto fill = file.fill_value(path); fill && *fill != 0) marks.push_back(*fill);
  std::vector<double> valid = file.number_attributes(path, "valid_range");
  if (valid.size() != 2) {
    valid = {file.number_attribute(path, "valid_min").value_or(-netcdf_fill),
             file.number_attribute(path, "valid_max").value_or(netcdf_fill)};
  }
  const double scale = file.number_attribute(path, "scale_factor").value_or(1);
  const double offset = file.number_attribute(path, "add_offset").value_or(0);
  std::vector<double> values = file.numbers(path);
  for (double& value : values) {
    // A mark may have been given in double for values stored in single.
    const auto marks_it = [value](double mark) {
      return value == mark || value == static_cast<float>(mark);
    };
    const bool missing =
        value < valid[0] || value > valid[1] || std::ranges::any_of(marks, marks_it);
    value = missing ? std::nan("") : value * scale + offset;
  }
  return values;
}

/// Refuses a `units` attribute that is not a spelling of `unit`, which is "m", "s", "m-3" or "1".
void require_unit(const Reader& file, const std::string& path, const std::string& unit) {
  static const std::map<std::string, std::regex> spellings{
      {"m", std::regex("m|met(er|re)s?", std::regex::icase)},
      {"s", std::regex("(s|secs?|seconds?)(since.*)?", std::regex::icase)},
      {"m-3", std::regex("m-3|m⁻³|1?/m(3|³)", std::regex::icase)},
      {"1", std::regex("1|-|none|dimensionless|dn/n", std::regex::icase)}};
  constexpr std::size_t longest = 80;
  std::string stated;
  for (const char* key : {"Unit", "unit", "UNITS", "Units", "units"})
    stated = file.text_attribute(path, key).value_or(stated).substr(0, longest);
  std::string bare = stated;
  std::erase_if(
      bare, [](char c) { return std::string_view(" []{}()^*").find(c) != std::string_view::npos; });
  if (bare.empty() || std::regex_match(bare, spellings.at(unit))) return;
  throw InputError(file.name(),
                   fmt::format("\"{}\" is in {}; convert it, and set its units attribute to \"{}\"",
                               path, stated, unit));
}

/// An axis in the file's order. A row or a column, as MATLAB and IDL write them, is an axis too.
std::vector<double> read_axis(const Reader& file, const std::string& path,
                              const std::string& unit) {
  const Shape shape = require_dataset(file, path);
  if (element_count(shape) < 2 || std::ranges::max(shape) != element_count(shape)) {
    throw InputError(file.name(), fmt::format("\"{}\" has the shape {}, but an axis is a list of "
                                              "at least two values",
                                              path, describe(shape)));
  }
  require_unit(file, path, unit);
  std::vector<double> axis = unpack(file, path);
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
  const Shape shape = require_dataset(file, path);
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
  frames.time = read_axis(file, request.time_dataset, "s");
  frames.x = read_axis(file, request.x_dataset, "m");
  require_shape(file, request, {frames.time.size(), frames.x.size()});
  require_unit(file, request.values_dataset, request.values_unit);
  frames.values = unpack(file, request.values_dataset);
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
