#pragma once
// What the source launches: its frequencies, its polarization, and the modes that those excite.

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "solver/model/case.hpp"

namespace yeecho {

struct Band {
  double low = 0;
  double high = 0;
};

Band band_of(const Source& source);

/// The cheapest update that is exact for a case, in the antenna's frame.
enum class CellType {
  o,    ///< Ez alone: the static field is along z, or there is none.
  x,    ///< Ex and Ez: the static field is along y.
  full  ///< Anything else.
};

CellType cell_type_of(const PlasmaSamples& plasma, double angle);

/// The user's axes, turned about x until z is the launched polarization.
class AntennaFrame {
 public:
  explicit AntennaFrame(double angle)
      : sin_(exact(std::sin(angle))), cos_(exact(std::cos(angle))) {}

  /// Each takes and gives (y, z).
  [[nodiscard]] std::pair<double, double> from_user(double y, double z) const {
    return {cos_ * y - sin_ * z, sin_ * y + cos_ * z};
  }
  [[nodiscard]] std::pair<double, double> to_user(double y, double z) const {
    return {cos_ * y + sin_ * z, cos_ * z - sin_ * y};
  }

 private:
  /// A right angle leaves nothing in the other component.
  static double exact(double value) { return std::abs(value) < 1e-15 ? 0 : value; }

  double sin_;
  double cos_;
};

struct Launch {
  double angle = 0;     ///< E is along (0, sin angle, cos angle).
  Mode mode = Mode::o;  ///< The mode that carries most of it.
  std::vector<std::string> warnings;
};

Launch launch_of(const Case& spec, const PlasmaSamples& plasma);

}  // namespace yeecho
