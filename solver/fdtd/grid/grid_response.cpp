#include "solver/fdtd/grid/grid_response.hpp"

#include <cmath>
#include <type_traits>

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

  /// A `Value` is a matrix, or a number where Ez is alone.
  template <class Value>
  [[nodiscard]] Value reflection() const {
    const double s2 = problem_.stencil.courant_squared;
    const double per_s2 = 1 / s2;
    Value impedance = series(problem_.nodes() - 2) + Value{};
    for (std::size_t node = problem_.nodes() - 2; node > 0; --node) {
      const Value shunt = per_s2 * load<Value>(node);
      impedance = series(node - 1) + impedance * inverse(1.0 + shunt * impedance);
    }
    // On the port, load E = 2 S² h' - leak (E - 2 launched).
    const Complex leak =
        vacuum_admittance(problem_.stencil, problem_.wp_dt_squared[0]) * std::sqrt(s2) * (1.0 + z_);
    const Value port = leak + (load<Value>(0) + 2 * s2 * inverse(impedance));
    return -1.0 + 2.0 * leak * inverse(port);
  }

 private:
  [[nodiscard]] Complex series(std::size_t node) const {
    return (node < problem_.cells ? 1 : 1 / problem_.b_damping[node - problem_.cells]) - per_z_;
  }

  /// What a node draws: S² times the curl of h is `load` E, with Ex eliminated.
  template <class Value>
  [[nodiscard]] Value load(std::size_t node) const {
    const TimeFactors time = node < problem_.cells
                                 ? in_cells_
                                 : TimeFactors(z_, problem_.e_damping[node - problem_.cells]);
    const NodePlasma plasma = problem_.at(node, problem_.wp_dt_squared[node]);
    const Terms terms = terms_of(problem_.stencil, plasma);
    // With both sides of the update over z: v' (a - b r ×) = E.
    const Complex a = time.difference_per_z + plasma.nu * time.mean_per_z;
    if constexpr (std::is_same_v<Value, Complex>) {
      return terms.eps * time.difference + terms.big_w / a;
    } else {
      return magnetised_load(plasma, terms, time, a);
    }
  }

  /// It is p + q r × + s r r·.
  static Matrix2 magnetised_load(const NodePlasma& plasma, const Terms& terms,
                                 const TimeFactors& time, Complex a) {
    const auto [x, y, r_z] = plasma.r;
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
  if (problem.equations == Equations::o_mode) return {ladder.reflection<Complex>(), 0};
  return response_of(ladder.reflection<Matrix2>());
}

}  // namespace yeecho::fdtd
