#pragma once
// Files for the tests to read, and a way to see them refused.

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "io/import/equilibrium.hpp"
#include "io/import/equilibrium_data.hpp"

namespace yeecho::importing {

/// Solov'ev's equilibrium: psi_n = ((R² - R0²)² / 4 + R² (Z - Z0)² / elongation²) / size.
struct Solovev {
  static constexpr double r0 = 1.7;
  static constexpr double z0 = 0.05;
  static constexpr double elongation = 1.5;
  static constexpr double size = 0.7;
  static constexpr double flux = 0.3;  ///< From axis to boundary, in Wb/rad.

  double psi_sign = 1;
  double current_sign = 1;
  double field_sign = 1;
  double psi_factor = 1;  ///< 2 pi writes the whole flux.
  bool fixed_boundary = false;
  int r_count = 41;
  int z_count = 57;
  std::string number_format = "{:16.9E}";

  static double psi_n(double r, double z);
  /// The R of the separatrix at that height.
  static double separatrix(double z, Side side);
  [[nodiscard]] Field field(double r, double z) const;
  [[nodiscard]] std::string geqdsk() const;
};

inline Equilibrium equilibrium_of(const std::string& text) {
  return {parse_geqdsk({"g", text}), "g"};
}

/// Each has a density of 5, 4 and 1 times 1e19 m^-3 at psi_n = 0, 0.5 and 1.
extern const char* const pfile_sample;
extern const char* const gacode_sample;

std::string replaced(std::string text, std::string_view from, std::string_view to);

/// Whether `action` throws an InputError whose message holds `words`.
testing::AssertionResult refuses(const std::function<void()>& action, std::string_view words);

}  // namespace yeecho::importing
