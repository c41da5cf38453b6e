#include "io/config/quote.hpp"

#include <nlohmann/json.hpp>

#include "io/config/json.hpp"

namespace yeecho {

std::string json_string(std::string_view text) { return config::compact(config::Json(text)); }

}  // namespace yeecho
