#pragma once
// An equilibrium's flux and field along horizontal lines, in right-handed (R, phi, Z).

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "io/import/equilibrium_data.hpp"
#include "io/import/spline.hpp"
#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"
#include "solver/plasma/table.hpp"

namespace yeecho::importing {

/// +1 if the way out of the plasma on that side is towards larger R, else -1.
inline double outwards(Side side) { return side == Side::outboard ? 1 : -1; }

/// The normalised flux along one horizontal line.
struct FluxLine {
  Axis r;
  Spline psi_n;
  Spline psi_n_by_z;   ///< d psi_n / dZ
  double deepest = 0;  ///< The R at which psi_n is least.

  /// The R on that side at which psi_n reaches `level`; or where the grid ends or, outside the
  /// plasma, psi_n turns back, if that comes first.
  [[nodiscard]] double reach(double level, Side side) const;
};

struct Field {
  double r = 0;
  double phi = 0;
  double z = 0;
};

/// A horizontal line through the plasma.
struct Chord {
  FluxLine flux;
  double inner = 0;  ///< The R of the separatrix on each side.
  double outer = 0;
  double known_from = 0;  ///< Outside this range of R the poloidal field is held.
  double known_to = 0;
  Table f;                ///< R B_phi against psi_n.
  double flux_range = 0;  ///< From axis to boundary in Wb/rad, with the sign of the current.

  [[nodiscard]] Field field(double r) const;
  /// Where psi is not known, it goes on as a straight line.
  [[nodiscard]] double psi_n(double r) const;
};

class Equilibrium {
 public:
  /// Throws InputError, naming the file, if psi has no closed surfaces round the stated axis, or
  /// is not constant on the stated boundary, or if it fits the file only once it is transposed.
  Equilibrium(EquilibriumData file, std::string name);

  [[nodiscard]] double axis_r() const { return file_.axis_r; }
  [[nodiscard]] double axis_z() const { return file_.axis_z; }
  [[nodiscard]] const Warnings& warnings() const { return file_.warnings; }
  [[nodiscard]] const EquilibriumData& data() const { return file_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// The bottom and the top of the plasma.
  [[nodiscard]] std::pair<double, double> z_range() const {
    return {valley_.front().z, valley_.back().z};
  }

  /// Throws InputError if the line at this height misses the plasma.
  [[nodiscard]] Chord chord(double z) const;

  /// The R of the first wall outside the plasma, on one side at this height.
  [[nodiscard]] std::optional<double> wall_r(double z, Side side) const;

  /// The largest R of the flux surface at each psi_n up to 1.
  [[nodiscard]] std::vector<double> outermost_r(const std::vector<double>& psi_n) const;

  /// The toroidal flux inside the surface at each psi_n up to 1, from F and psi alone.
  [[nodiscard]] std::vector<double> toroidal_flux(const std::vector<double>& psi_n) const;

 private:
  struct Unchecked {};
  Equilibrium(EquilibriumData file, std::string name, Unchecked);

  /// The line at `z`, with the minimum of psi_n that lies downhill from `near_r`.
  [[nodiscard]] FluxLine line(double z, double near_r) const;
  void trace_valley();
  void check_well() const;
  void check_axis();
  void check_boundary();
  void check_known_inside() const;
  void check_toroidal_field();
  void check_not_transposed() const;
  void settle_unit();
  /// From the extremum of psi to the stated axis, in metres.
  [[nodiscard]] double axis_offset() const;
  /// How far psi is from the stated axis, current and q, each as a fraction. NaN if it is not
  /// stated.
  [[nodiscard]] std::array<double, 3> misfits() const;
  /// The R up to which psi is given at this height, from `start` outwards.
  [[nodiscard]] double known_up_to(double z, double start, Side side) const;
  [[nodiscard]] double enclosed_current() const;

  /// Where psi_n is least at one height.
  struct Valley {
    double z;
    double r;
  };

  EquilibriumData file_;
  std::string name_;
  std::vector<bool> is_known_;   ///< At each node of psi.
  std::vector<Spline> columns_;  ///< psi_n against Z, at each R of the grid.
  std::vector<Valley> valley_;   ///< From the bottom of the plasma to its top.
  double flux_range_ = 0;
  bool fixed_boundary_ = false;
};

}  // namespace yeecho::importing
