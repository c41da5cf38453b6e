#pragma once

#include <stdexcept>
#include <string>

namespace yeecho {

/// A mistake in what the user gave, found before any work: exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// `place` is a config key, a flag or a file; `problem` gives the value found and the way out.
  InputError(const std::string& place, const std::string& problem)
      : std::runtime_error(place + ": " + problem) {}
};

/// A failure while working: exit status 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace yeecho
