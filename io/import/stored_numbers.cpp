#include "io/import/stored_numbers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/import/text.hpp"

namespace yeecho::importing {
namespace {

/// A dataset is held in memory, at 8 bytes a value.
constexpr double most_values = 5e8;

/// netCDF marks values never written with 9.97e36, unless the file names another mark.
constexpr double netcdf_fill = 9.9e36;

InputError dataset_error(const Reader& file, const std::string& path, const std::string& problem) {
  return {file.name(), fmt::format("\"{}\" {}", path, problem)};
}

/// What values never written read as, if that tells them from data. A byte has no value to spare.
std::optional<double> unwritten_mark(const Reader& file, const std::string& path) {
  const std::optional<double> fill = file.fill_value(path);
  return fill != 0.0 && file.number_type(path).bytes > 1 ? fill : std::nullopt;
}

/// Some writers store such an attribute as text.
std::vector<double> attribute_values(const Reader& file, const std::string& path,
                                     const char* name) {
  if (const auto number = to_number(trimmed(file.text_attribute(path, name).value_or(""))))
    return {*number};
  return file.number_attributes(path, name);
}

double stated(const Reader& file, const std::string& path, const char* name, double otherwise) {
  const std::vector<double> given = attribute_values(file, path, name);
  return given.empty() ? otherwise : given.front();
}

/// The largest error that storing these values may have made. Fractions that all fit single
/// precision have been rounded to it, whatever their type is now.
double rounding_of(const std::vector<double>& values, NumberType type) {
  double largest = 0;
  bool fit_single = true;
  bool are_whole = true;
  for (const double value : values) {
    if (!(std::abs(value) < netcdf_fill)) continue;
    largest = std::max(largest, std::abs(value));
    fit_single = fit_single && value == static_cast<float>(value);
    are_whole = are_whole && value == std::round(value);
  }
  const bool is_single =
      !type.is_integer && (type.bytes < sizeof(double) || (fit_single && !are_whole));
  const int digits =
      is_single ? std::numeric_limits<float>::digits : std::numeric_limits<double>::digits;
  return largest > 0 ? std::ldexp(1.0, std::ilogb(largest) - digits) : 0;
}

}  // namespace

double factor_to_si(const Reader& file, const std::string& path, Dimension dimension) {
  const std::string unit = stored_unit(file, path);
  if (unit.empty()) return 1;
  if (const auto factor = unit_factor(dimension, unit.substr(0, unit.find(" since"))))
    return *factor;
  throw dataset_error(file, path,
                      fmt::format("is in {}; convert it, and set its units attribute to {}",
                                  in_quotes(unit), known_units(dimension)));
}

Shape stored_shape(const Reader& file, const std::string& path) {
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
  if (file.text_attribute(path, "NAME")
          .value_or("")
          .starts_with("This is a netCDF dimension but not"))
    throw dataset_error(
        file, path,
        "is only a dimension, and has no positions; name the variable that holds them, or add one");
  return file.shape(path);
}

std::string stored_unit(const Reader& file, const std::string& path) {
  std::string unit;
  for (const char* key : {"Unit", "unit", "UNITS", "Units", "units"})
    unit = file.text_attribute(path, key).value_or(unit);
  return unit.find_first_not_of(" []()") == std::string::npos ? "" : unit;
}

StoredNumbers::StoredNumbers(const Reader& file, std::string path)
    : file_(&file),
      path_(std::move(path)),
      marks_(attribute_values(file, path_, "missing_value")),
      valid_(file.number_attributes(path_, "valid_range")),
      scale_(stated(file, path_, "scale_factor", 1)),
      offset_(stated(file, path_, "add_offset", 0)) {
  std::ranges::copy(attribute_values(file, path_, "_FillValue"), std::back_inserter(marks_));
  if (const auto fill = unwritten_mark(file, path_)) {
    marks_.push_back(*fill);
  } else if (!file.is_written(path_)) {
    throw InputError(
        file.name(),
        fmt::format("a part of \"{}\" was never written, as when its writer was stopped; write it "
                    "again, or cut it down to the rows that are whole",
                    path_));
  }
  if (valid_.size() != 2)
    valid_ = {stated(file, path_, "valid_min", -netcdf_fill),
              stated(file, path_, "valid_max", netcdf_fill)};
  if (const NumberType type = file.number_type(path_);
      type.is_integer && same_name(file.text_attribute(path_, "_Unsigned").value_or(""), "true"))
    unsigned_range_ = std::pow(256.0, type.bytes);
  for (std::vector<double>* list : {&marks_, &valid_}) {
    for (double& value : *list) value += value < 0 ? unsigned_range_ : 0;
  }
}

std::vector<double> StoredNumbers::read(const Slab& slab) const {
  std::vector<double> values = file_->numbers(path_, slab);
  for (double& value : values) {
    value += value < 0 ? unsigned_range_ : 0;
    // A mark may have been given in double for values stored in single.
    const auto marks_it = [value](double mark) {
      return value == mark || value == static_cast<float>(mark);
    };
    const bool missing =
        value < valid_[0] || value > valid_[1] || std::ranges::any_of(marks_, marks_it);
    value = missing ? std::nan("") : value * scale_ + offset_;
  }
  return values;
}

void require_room(const Reader& file, const std::string& path) {
  double count = 1;
  for (const std::size_t length : stored_shape(file, path)) count *= static_cast<double>(length);
  if (count <= most_values) return;
  throw dataset_error(
      file, path,
      fmt::format("has {:.3g} values and the limit is {:.3g}; keep only the part that is needed",
                  count, most_values));
}

std::vector<double> stored_numbers(const Reader& file, const std::string& path) {
  require_room(file, path);
  const Shape shape = file.shape(path);
  return StoredNumbers(file, path).read({Shape(shape.size(), 0), shape});
}

std::vector<double> stored_quantity(const Reader& file, const std::string& path,
                                    Dimension dimension) {
  std::vector<double> values = stored_numbers(file, path);
  const double factor = factor_to_si(file, path, dimension);
  for (double& value : values) value *= factor;
  return values;
}

std::vector<double> stored_positions(const Reader& file, const std::string& path,
                                     std::optional<Dimension> dimension) {
  // What changes by up to 1 rad in a step is then moved by less than the default tolerance.
  constexpr double most_rounding = 0.01;
  std::vector<double> positions =
      dimension ? stored_quantity(file, path, *dimension) : stored_numbers(file, path);
  const std::vector<double> stored = file.numbers(path);
  double step = 0;
  for (std::size_t k = 1; k < stored.size(); ++k)
    step += std::abs(stored[k] - stored[k - 1]) / static_cast<double>(stored.size() - 1);
  if (const double rounding = rounding_of(stored, file.number_type(path));
      step > 0 && rounding > most_rounding * step) {
    throw dataset_error(
        file, path,
        fmt::format(
            "is rounded by up to {:.2g}, which is too coarse for its steps of {:.2g}; write "
            "it again in double precision, and count from its start",
            rounding, step));
  }
  return positions;
}

}  // namespace yeecho::importing
