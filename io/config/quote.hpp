#pragma once

#include <string>
#include <string_view>

namespace yeecho {

/// `text` as a JSON string: in quotes, in ASCII and on one line.
std::string json_string(std::string_view text);

/// `text` with the replacement character for each byte that is not UTF-8.
std::string as_utf8(std::string_view text);

}  // namespace yeecho
