#pragma once

#include <stdexcept>
#include <string>

namespace yeecho {

/// A message for the user, which may start with the place that it concerns.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// `place` is a config key, a flag or a file; `problem` gives the value found and the way out.
  Error(const std::string& place, const std::string& problem)
      : std::runtime_error(place + ": " + problem), place_length_(place.size()) {}

  [[nodiscard]] std::string place() const { return {what(), place_length_}; }
  [[nodiscard]] std::string problem() const {
    return what() + (place_length_ == 0 ? 0 : place_length_ + 2);
  }

 private:
  std::size_t place_length_ = 0;
};

/// A mistake in what the user gave, found before any work: exit status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A number of cells that does not suit the wavelength.
class ResolutionError : public InputError {
 public:
  using InputError::InputError;
};

/// A failure while working: exit status 1.
class RunError : public Error {
 public:
  using Error::Error;
};

/// A failure of the GPU, and not of the case.
class DeviceError : public RunError {
 public:
  using RunError::RunError;
};

/// Runs `work`, and puts `place` before the message of an InputError.
template <class Work>
auto naming(const std::string& place, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(place, error.what());
  }
}

}  // namespace yeecho
