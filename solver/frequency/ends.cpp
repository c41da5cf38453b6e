#include "solver/frequency/ends.hpp"

#include <bit>
#include <utility>

#include "solver/frequency/kernel/models.hpp"

namespace yeecho::frequency {
namespace {

/// A frequency with this fraction of imaginary part makes each wave decay the way its power goes.
constexpr double least_damping = 1e-10;
/// So many doublings of a layer make it opaque even to a wave with that damping alone.
constexpr int most_doublings = 60;
/// A layer is opaque when the square of what crosses it, there and back, is below this.
constexpr double opaque = 1e-28;

/// In vacuum, the Jones vectors a inward and b outward give e = to_e (a + b) and g = to_g (a - b).
struct VacuumFields {
  double nx;
  Matrix2 to_e;
  Matrix2 to_g;

  VacuumFields(double nz, double ny) : nx(Direction{ny, nz}.nx()) {
    const Matrix2 outer = (1 / (1 + nx)) * Matrix2{nz * nz, nz * ny, nz * ny, ny * ny};
    to_e = 1.0 - outer;
    to_g = nx + outer;
  }
};

double squared_size(const Matrix2& m) { return norm(m.zz) + norm(m.zy) + norm(m.yz) + norm(m.yy); }

/// The principal square root. That of the library also guards against overflow, which takes most of
/// its time.
Complex quick_root(Complex z) {
  const double larger = std::sqrt((std::sqrt(norm(z)) + std::abs(z.real())) / 2);
  if (larger == 0) return 0;
  const double smaller = z.imag() / (2 * larger);
  return z.real() >= 0 ? Complex(larger, smaller)
                       : Complex(std::abs(smaller), std::copysign(larger, z.imag()));
}

/// The refractive index of the wave that goes on.
Complex onward_root(Complex square, Complex omega) {
  const Complex root = quick_root(square);
  return (omega * root).real() + (omega * root).imag() < 0 ? -root : root;
}

/// In a uniform plasma at normal incidence, the waves that go on have g = sqrt(eps) e.
Matrix2 half_space(const Matrix2& eps, Complex omega) {
  const Complex mean = 0.5 * (eps.zz + eps.yy);
  const Complex half_gap = 0.5 * (eps.zz - eps.yy);
  const Complex split = quick_root(half_gap * half_gap + eps.zy * eps.yz);
  const Complex first = onward_root(mean + split, omega);
  const Complex second = onward_root(mean - split, omega);
  const Matrix2 index = inverse(first + second) * (first * second + eps);
  return inverse(1.0 + index) * (1.0 - index);
}

/// The same with a tilt, where the modes have no closed form and may coincide. A thin layer is
/// stacked on itself until it is opaque. The midpoint rule that crosses that layer has the modes of
/// the exact equations, so its thickness does not enter the result.
Matrix2 half_space(const Tilted<double>::Medium& medium, Complex omega) {
  const auto& slope = medium.slope;
  const Complex s = Complex(0, 0.5) * omega /
                    (std::abs(omega) * (1 + std::sqrt(Tilted<double>::index_squared(medium))));
  const Matrix2 ee = s * to_matrix(slope.ee);
  const Matrix2 eg = s * to_matrix(slope.eg);
  const Matrix2 ge = s * to_matrix(slope.ge);
  const Matrix2 gg = s * to_matrix(slope.gg);
  // The layer's scattering matrix, for the parts (e + g)/2 and (e - g)/2, is 2 K^-1 - 1.
  const Matrix2 per_k11 = inverse(1.0 - (ee + eg + ge + gg));
  const Matrix2 minus_k12 = (ee + ge) - (eg + gg);
  const Matrix2 k21 = (ee + eg) - (ge + gg);
  const Matrix2 k22 = 1.0 + ((ee + gg) - (eg + ge));
  const Matrix2 twice_schur = 2.0 * inverse(k22 + k21 * per_k11 * minus_k12);
  Matrix2 outward = -1.0 + twice_schur;
  Matrix2 front = -1.0 * (twice_schur * k21 * per_k11);
  Matrix2 back = per_k11 * minus_k12 * twice_schur;
  Matrix2 inward = -1.0 + (2.0 * per_k11 + per_k11 * minus_k12 * front);
  for (int k = 0; k < most_doublings && squared_size(inward) * squared_size(outward) > opaque;
       ++k) {
    const Matrix2 bounces = inverse(1.0 - back * front);
    const Matrix2 entered = bounces * inward;
    const Matrix2 returned = bounces * back * outward;
    const Matrix2 next_outward = outward * (outward + front * returned);
    front = front + outward * front * entered;
    back = back + inward * returned;
    inward = inward * entered;
    outward = next_outward;
  }
  return front;
}

Matrix2 far_reflection(const Slab& slab, double density, FarEnd far_end, PlaneWave wave) {
  if (far_end == FarEnd::wall) return -1.0 + Matrix2{};
  if (far_end == FarEnd::vacuum || density == 0) {
    if (slab.model != Model::tilted) return {};
    const VacuumFields vacuum(wave.nz, wave.ny);
    return (vacuum.to_e - vacuum.to_g) * inverse(vacuum.to_e + vacuum.to_g);
  }
  const MeshPoint& last = slab.points.back();
  const PlasmaAt<double> plasma{last.wp_squared_per_density * density, last.wc[0], last.wc[1],
                                last.wc[2], last.nu};
  const auto omega = [&] { return Complex(wave.omega.re, wave.omega.im); };
  if (slab.model == Model::tilted) {
    wave.omega.im += least_damping * wave.omega.re;
    return half_space(Tilted<double>::medium(plasma, WaveFactors(wave)), omega());
  }
  if (slab.model == Model::o_mode) {
    const Complex eps =
        1.0 - plasma.wp_squared /
                  (omega() * (omega() * Complex(1, least_collisions) + Complex(0, last.nu)));
    const Complex index = onward_root(eps, omega());
    return {(1.0 - index) / (1.0 + index), 0, 0, 0};
  }
  return half_space(to_matrix(BothModes<double>::medium(plasma, WaveFactors(wave)).eps), omega());
}

}  // namespace

Matrix2 to_matrix(const MatrixOf<double>& matrix) { return std::bit_cast<Matrix2>(matrix); }

PlaneWave plane_wave(const Slab& slab, double last_density, FarEnd far_end, Complex omega,
                     const Direction& direction) {
  PlaneWave wave{{omega.real(), omega.imag()}, direction.nz, direction.ny, {}};
  wave.far_reflection =
      std::bit_cast<MatrixOf<double>>(far_reflection(slab, last_density, far_end, wave));
  return wave;
}

Scattered scattered(const PlaneWave& wave, const Outcome& outcome) {
  const Matrix2 reflection = to_matrix(outcome.reflection);
  const auto behind = [&](const Transverse& last) {
    const Transverse back = to_matrix(wave.far_reflection) * last;
    return std::pair(Transverse{last.z + back.z, last.y + back.y},
                     norm(last.z) + norm(last.y) - (norm(back.z) + norm(back.y)));
  };
  const Matrix2 through = to_matrix(outcome.through);
  // Along x, the fields in vacuum are the Jones vectors themselves.
  if (wave.nz == 0 && wave.ny == 0) {
    const auto [e, power] = behind({through.zz, through.yz});
    return {{1, 0}, {reflection.zz, reflection.yz}, e, power};
  }
  const VacuumFields vacuum(wave.nz, wave.ny);
  // to_e and to_g multiply to Nx, so each inverts the other.
  const Matrix2 sum = (0.5 / vacuum.nx) * (vacuum.to_g * (1.0 + reflection));
  const Matrix2 difference = (0.5 / vacuum.nx) * (vacuum.to_e * (1.0 - reflection));
  const Transverse entering = inverse(sum + difference) * Transverse{1, 0};
  const auto [e, power] = behind(through * entering);
  return {entering, (sum - difference) * entering, ((1 / vacuum.nx) * vacuum.to_g) * e,
          power / vacuum.nx};
}

}  // namespace yeecho::frequency
