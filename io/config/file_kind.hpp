#pragma once
// What a file is by its first bytes, for the refusal of a command that cannot read it.

#include <filesystem>
#include <optional>
#include <string_view>

namespace yeecho {

inline constexpr std::string_view json_kind = "a JSON file";
inline constexpr std::string_view classic_netcdf_kind = "a classic netCDF file";

/// Such as "a MATLAB file". There is none for plain text, and for what is not known.
std::optional<std::string_view> file_kind(const std::filesystem::path& path);

}  // namespace yeecho
