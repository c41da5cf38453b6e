#include "io/config/file_kind.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

namespace yeecho {

std::optional<std::string_view> file_kind(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (std::filesystem::is_directory(path, unreadable)) return "a folder";
  if (!std::filesystem::is_regular_file(path, unreadable))
    return std::nullopt;  // A pipe is read once.
  constexpr auto kinds = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"CDF\x01", classic_netcdf_kind},
      {"CDF\x02", classic_netcdf_kind},
      {"CDF\x05", classic_netcdf_kind},
      {"MATLAB 5.0 MAT", "a MATLAB file"},
      {"MATLAB 7.3 MAT", "a MATLAB file"},
      {{"SR\0", 3}, "an IDL save file"},
      {"\x93NUMPY", "a NumPy file"},
      {"PK\x03\x04", "a zip archive, such as a spreadsheet or a NumPy file"},
      {"\xD0\xCF\x11\xE0", "an Excel file"},
      {"\x1F\x8B", "a compressed file (gzip)"},
      {"%PDF", "a PDF file"},
      {"<?xml", "an XML file"},
      {"{\"", json_kind},
      {"{\n", json_kind},
      {"{\r", json_kind},
      {"{ \"", json_kind},
  });
  std::string head(16, '\0');
  std::ifstream stream(path, std::ios::binary);
  stream.read(head.data(), std::ssize(head));
  for (const auto& [start, kind] : kinds) {
    if (head.starts_with(start)) return kind;
  }
  // HDF5 may start after a block of its writer's own, whose size is a power of two.
  for (std::streamoff start = 0; stream.seekg(start).read(head.data(), 4);
       start = std::max<std::streamoff>(512, 2 * start)) {
    if (head.starts_with("\x89HDF")) return "an HDF5 or netCDF-4 file";
  }
  return std::nullopt;
}

}  // namespace yeecho
