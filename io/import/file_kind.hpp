#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace yeecho::importing {

/// What a file is, such as "an HDF5 or netCDF-4 file", if it is none of the text files that are
/// read.
std::optional<std::string_view> foreign_kind(const std::string& path);

}  // namespace yeecho::importing
