#pragma once

#include <filesystem>
#include <iosfwd>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace yeecho::config {

/// Keeps the order of keys, on which the order of a sweep's cases depends.
using Json = nlohmann::ordered_json;

/// The text of a stream or a file, or an InputError once it passes the limit.
std::string read_text(std::istream& stream);
std::string read_text(const std::filesystem::path& path);

/// Reads JSON with comments. Throws InputError for broken text, with the line and column, for keys
/// that are equal but for letter case, and past a limit.
Json parse_json(std::string_view text);

/// The value of an override: JSON, or else a string.
Json parse_json_or_string(std::string_view text);

/// ASCII on one line.
std::string compact(const Json& value);

/// ASCII with a line for each key; a list of numbers stays on one line.
std::string indented(const Json& value);

/// The member of this name in any letter case, or nullptr, as also when `object` is no object.
Json* find_member(Json& object, std::string_view name);
const Json* find_member(const Json& object, std::string_view name);

/// Removes every member that is null, at any depth.
void drop_nulls(Json& value);

}  // namespace yeecho::config
