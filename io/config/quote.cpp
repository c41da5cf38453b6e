#include "io/config/quote.hpp"

#include <nlohmann/json.hpp>

#include "io/config/json.hpp"

namespace yeecho {

std::string json_string(std::string_view text) { return config::compact(config::Json(text)); }

std::string as_utf8(std::string_view text) { return config::Json::parse(json_string(text)); }

}  // namespace yeecho
