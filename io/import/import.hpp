#pragma once
// A machine's files, or a table, to a config that runs as it is.

#include <optional>
#include <string>
#include <vector>

#include "io/import/cut.hpp"

namespace yeecho::importing {

struct Request {
  std::optional<std::string> equilibrium;  ///< Paths.
  std::string profiles;
  Sight sight;
  Mode mode = Mode::o;
  std::optional<Pulse> band;
};

struct Imported {
  Cut cut;
  Case spec;  ///< Its description says where it came from.
  std::vector<std::string> warnings;
};

/// Throws InputError, naming the file and line or the flag.
Imported import_case(const Request& request);

/// The config, as JSON with comments.
std::string config_text(const Imported& imported, const Request& request);

}  // namespace yeecho::importing
