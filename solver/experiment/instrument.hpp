#pragma once
// What lies between the antenna and the digitiser of a real reflectometer.

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "solver/core/complex.hpp"

namespace yeecho {

/// An echo that is there without a plasma, such as that of a window.
struct FixedReflection {
  double delay = 0;  ///< Counted from the antenna.
  double amplitude = 0;
};

struct Instrument {
  std::optional<double> snr_db;  ///< Of each sample, for a total reflection.
  std::uint64_t seed = 0;
  double guide_length = 0;  ///< There and back.
  double guide_cutoff = 0;
  double reference_delay = 0;
  std::vector<FixedReflection> reflections;
  bool has_q = true;

  /// What the waveguide and the reference arm multiply every echo by.
  [[nodiscard]] Complex line(double frequency) const {
    const double delay = guide_length * guide_index(frequency) / speed_of_light - reference_delay;
    return std::polar(1.0, 2 * pi * frequency * delay);
  }

  /// The group delay that they add.
  [[nodiscard]] double line_delay(double frequency) const {
    return guide_length / (guide_index(frequency) * speed_of_light) - reference_delay;
  }

  /// The sum of the fixed reflections, at the antenna.
  [[nodiscard]] Complex fixed_echo(double frequency) const {
    Complex sum;
    for (const auto& [delay, amplitude] : reflections)
      sum += amplitude * std::polar(1.0, 2 * pi * frequency * delay);
    return sum;
  }

 private:
  [[nodiscard]] double guide_index(double frequency) const {
    return std::sqrt(1 - std::pow(guide_cutoff / frequency, 2));
  }
};

}  // namespace yeecho
