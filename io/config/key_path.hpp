#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/config/json.hpp"

namespace yeecho::config {

/// KEY.PATH in parts. A list element is its index.
using KeyPath = std::vector<std::string>;

/// Splits at the dots, but everything after "sweep." is one part. The config's own keys get their
/// proper letter case. Throws InputError for an empty part.
KeyPath split_key(std::string_view text);
std::string join_key(const KeyPath& path);

/// Whether `path` is `start` or lies within it.
bool starts_with(const KeyPath& path, const KeyPath& start);

/// The list index that a part stands for, if it is one.
std::optional<std::size_t> index_in(std::string_view part);

/// The value at `path`, or nullptr.
const Json* find_value(const Json& root, const KeyPath& path);

/// Sets the value at `path`, making objects and lists on the way. Null removes it, and the index
/// after a list's last element adds one. Throws InputError where there can be no such place.
void assign(Json& root, const KeyPath& path, Json value);

}  // namespace yeecho::config
