#include "solver/fdtd/grid/grid_response.hpp"

#include <cmath>

namespace yeecho::fdtd {
namespace {

/// What the time differences and means become at z = exp(-i w dt), on a node with this damping.
struct TimeFactors {
  Complex difference;
  Complex mean;
  Complex difference_per_z;
  Complex mean_per_z;

  TimeFactors(Complex z, double damping)
      : difference(z / damping - 1.0),
        mean((z / damping + 1.0) / 2.0),
        difference_per_z(difference / z),
        mean_per_z(mean / z) {}
};

/// A problem at one frequency is a ladder. From the metal back to the port, an impedance takes h'
/// after a node to -E on it.
class Ladder {
 public:
  Ladder(const Problem& problem, Complex omega_dt)
      : problem_(problem),
        z_(std::exp(Complex(0, -1) * omega_dt)),
        per_z_(1.0 / z_),
        in_cells_(z_, 1) {}

  /// The impedance on the node before `metal`.
  [[nodiscard]] Matrix2 before_metal(std::size_t metal) const {
    return series(metal - 1) + Matrix2{};
  }

  /// Takes each impedance from node `from` back to node `to`.
  template <class... Impedances>
  void climb(std::size_t from, std::size_t to, Impedances&... impedances) const {
    const double per_s2 = 1 / problem_.stencil.courant_squared;
    for (std::size_t node = from; node > to; --node) {
      const Matrix2 shunt = per_s2 * load(node);
      const Complex link = series(node - 1);
      ((impedances = link + impedances * inverse(1.0 + shunt * impedances)), ...);
    }
  }

  /// From the impedance on the port, where load E = 2 S² h' - leak (E - 2 launched).
  [[nodiscard]] Response reflection(const Matrix2& impedance) const {
    const double s2 = problem_.stencil.courant_squared;
    const Complex leak =
        vacuum_admittance(problem_.stencil, problem_.wp_dt_squared[0]) * std::sqrt(s2) * (1.0 + z_);
    const Matrix2 port = leak + (load(0) + 2 * s2 * inverse(impedance));
    return response_of(-1.0 + 2.0 * leak * inverse(port));
  }

 private:
  [[nodiscard]] Complex series(std::size_t node) const {
    return (node < problem_.cells ? 1 : 1 / problem_.b_damping[node - problem_.cells]) - per_z_;
  }

  /// What a node draws: S² times the curl of h is `load` E, with Ex eliminated.
  [[nodiscard]] Matrix2 load(std::size_t node) const {
    const TimeFactors time = node < problem_.cells
                                 ? in_cells_
                                 : TimeFactors(z_, problem_.e_damping[node - problem_.cells]);
    const NodePlasma plasma = problem_.at(node, problem_.wp_dt_squared[node]);
    const Terms terms = terms_of(problem_.stencil, plasma);
    const auto [x, y, r_z] = plasma.r;
    // With both sides of the update over z: v' (a - b r ×) = E, and the load is p + q r × + s r r·.
    const Complex a = time.difference_per_z + plasma.nu * time.mean_per_z;
    const Complex b = terms.r_factor * time.mean_per_z;
    const Complex b_squared = b * b;
    const Complex current_per_a =
        terms.big_w / (a * (a * a + b_squared * (x * x + y * y + r_z * r_z)));
    const Complex current = current_per_a * a;
    const Complex p = terms.eps * time.difference + current * a;
    const Complex q = current * b - terms.g_factor * time.mean;
    const Complex s = current_per_a * b_squared;

    const Complex per_xx = 1.0 / (p + s * (x * x));
    const Complex ex_per_ez = -(s * (x * r_z) + q * y) * per_xx;
    const Complex ex_per_ey = -(s * (x * y) - q * r_z) * per_xx;
    const Complex zx = s * (x * r_z) - q * y;
    const Complex yx = s * (x * y) + q * r_z;
    return {p + s * (r_z * r_z) + zx * ex_per_ez, s * (y * r_z) + q * x + zx * ex_per_ey,
            s * (y * r_z) - q * x + yx * ex_per_ez, p + s * (y * y) + yx * ex_per_ey};
  }

  const Problem& problem_;
  Complex z_;
  Complex per_z_;
  TimeFactors in_cells_;
};

}  // namespace

Response grid_response(const Problem& problem, Complex omega_dt) {
  const Ladder ladder(problem, omega_dt);
  Matrix2 impedance = ladder.before_metal(problem.nodes() - 1);
  ladder.climb(problem.nodes() - 2, 0, impedance);
  return ladder.reflection(impedance);
}

}  // namespace yeecho::fdtd
