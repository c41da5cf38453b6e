#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace yeecho {

/// In lower-case hexadecimal.
std::string sha256_of_text(std::string_view text);

/// Throws InputError if the file cannot be read.
std::string sha256_of_file(const std::filesystem::path& file);

}  // namespace yeecho
