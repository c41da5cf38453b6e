#include "io/import/text.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <utility>

#include "io/hdf5/reader.hpp"

namespace yeecho::importing {

std::optional<std::string_view> foreign_kind(const std::string& path) {
  std::error_code unreadable;
  if (std::filesystem::is_directory(path, unreadable)) return "a folder";
  if (!std::filesystem::is_regular_file(path, unreadable))
    return std::nullopt;  // A pipe is read once.
  if (is_hdf5(path)) return "an HDF5 or netCDF-4 file";
  constexpr auto kinds = std::to_array<std::pair<std::string_view, std::string_view>>({

      {"CDF\x01", "a classic netCDF file"},
      {"CDF\x02", "a classic netCDF file"},
      {"CDF\x05", "a classic netCDF file"},
      {"MATLAB 5.0 MAT", "a MATLAB file"},

      {{"SR\0", 3}, "an IDL save file"},
      {"\x93NUMPY", "a NumPy file"},
      {"PK\x03\x04", "a zip archive, such as a spreadsheet or a NumPy file"},
      {"\xD0\xCF\x11\xE0", "an Excel file"},
      {"\x1F\x8B", "a compressed file (gzip)"},
      {"%PDF", "a PDF file"},
      {"<?xml", "an XML file"},
      {"{\"", "a JSON file"},
      {"{\n", "a JSON file"},
      {"{\r", "a JSON file"},
      {"{ \"", "a JSON file"},
  });
  std::string head(16, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  for (const auto& [start, kind] : kinds) {
    if (head.starts_with(start)) return kind;
  }
  return std::nullopt;
}

}  // namespace yeecho::importing
