#pragma once

#include <filesystem>
#include <vector>

namespace yeecho {

/// The places where HDF5 may find data that a file holds by external links or as virtual datasets.
/// There are none for a file that is not HDF5, or that cannot be read.
std::vector<std::filesystem::path> linked_files(const std::filesystem::path& file);

}  // namespace yeecho
