#include "solver/analysis/full_wave.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <span>

#include "solver/model/constants.hpp"

namespace yeecho {
namespace {

using Point = FullWave::Point;
constexpr Complex i{0, 1};

/// The transverse permittivity, with Ex eliminated, and the denominator whose zero is a resonance.
template <class Map>
struct Medium {
  Map permittivity;
  Complex denominator;
};

// With X = wp²/w², Y = wc/w and U = 1 + i nu/w, the permittivity is 1 - X (U - i Y ×)^-1.

struct OMode {
  using Map = Complex;
  static Medium<Map> medium(const Point& p, Complex per_omega) {
    const Complex x = p.plasma_squared * (per_omega * per_omega);
    return {1.0 - (p.collisions == 0 ? x : x / (1.0 + i * p.collisions * per_omega)), 1};
  }
};

struct XMode {
  using Map = Complex;
  static Medium<Map> medium(const Point& p, Complex per_omega) {
    const Complex square = per_omega * per_omega;
    const Complex x = p.plasma_squared * square;
    const Complex u = 1.0 + i * p.collisions * per_omega;
    const Complex denominator = (u - x) * u - p.y * p.y * square;
    return {1.0 - x * (u - x) / denominator, denominator};
  }
};

struct BothModes {
  using Map = Matrix2;
  static Medium<Map> medium(const Point& p, Complex per_omega) {
    const Complex square = per_omega * per_omega;
    const Complex x = p.plasma_squared * square;
    const Complex u = 1.0 + i * p.collisions * per_omega;
    const Complex a = u - x;
    const Complex denominator =
        a * (u * u - p.x * p.x * square) - u * square * (p.y * p.y + p.z * p.z);
    const Complex faraday = i * a * p.x * per_omega;
    const Complex mixed = p.y * p.z * square;
    const Matrix2 cofactors{a * u - p.z * p.z * square, faraday - mixed, -faraday - mixed,
                            a * u - p.y * p.y * square};
    return {1.0 + (-x / denominator) * cofactors, denominator};
  }
};

double size_squared(Complex a) { return a.real() * a.real() + a.imag() * a.imag(); }
double size_squared(const Matrix2& a) {
  return size_squared(a.zz) + size_squared(a.zy) + size_squared(a.yz) + size_squared(a.yy);
}

/// At most the -N² of the mode that decays most slowly; not positive if one propagates.
double least_decay(Complex permittivity) { return -permittivity.real(); }
double least_decay(const Matrix2& permittivity) {
  const double trace = (permittivity.zz + permittivity.yy).real();
  return trace < 0 ? -determinant(permittivity).real() / trace : 0;
}

/// The refractive index of the waves that leave: k N has a positive imaginary part.
Complex outgoing_index(Complex permittivity, Complex k) {
  const Complex index = std::sqrt(permittivity);
  return (k * index).imag() < 0 ? -index : index;
}
Matrix2 outgoing_index(const Matrix2& permittivity, Complex k) {
  const Complex mean = (permittivity.zz + permittivity.yy) / 2.0;
  const Complex half_gap = permittivity.zz - mean;
  const Complex split = std::sqrt(half_gap * half_gap + permittivity.zy * permittivity.yz);
  const Complex first = outgoing_index(mean + split, k);
  const Complex second = outgoing_index(mean - split, k);
  return inverse(first + second) * (first * second + permittivity);
}

/// The parabola through three points, halfway between the first two.
Point quarter(const Point& near, const Point& middle, const Point& far) {
  const auto mix = [&](double Point::* part) {
    return 0.375 * near.*part + 0.75 * middle.*part - 0.125 * far.*part;
  };
  return {std::max(mix(&Point::plasma_squared), 0.0), std::max(mix(&Point::collisions), 0.0),
          mix(&Point::x), mix(&Point::y), mix(&Point::z)};
}

/// Carries the solutions that satisfy the far end toward the antenna.
template <class Modes>
class Integrator {
  using Map = typename Modes::Map;

 public:
  explicit Integrator(Complex omega) : k_(omega / speed_of_light), per_omega_(1.0 / omega) {}

  Response solve(std::span<const Point> points, double step, FarEnd far_end) {
    const std::size_t last = last_heard_of(points, step);
    Sample far = sample(points[last]);
    const bool wall = far_end == FarEnd::wall && last + 1 == points.size();
    field_ = Complex(wall ? 0 : 1) + Map{};
    slope_ = wall ? Complex(1) + Map{} : i * outgoing_index(far.medium.permittivity, k_);
    for (std::size_t at = last; at > 0; at -= 2) {
      const Sample near = sample(points[at - 2]);
      cross(far, sample(points[at - 1]), near, step, 0);
      far = near;
    }
    normalise();
    return response_of(-1.0 + field_);
  }

 private:
  struct Sample {
    Point point;
    Medium<Map> medium;
  };

  [[nodiscard]] Sample sample(const Point& point) const {
    return {point, Modes::medium(point, per_omega_)};
  }

  /// The even index beyond which every wave has decayed by exp(-15) on its way in alone.
  [[nodiscard]] std::size_t last_heard_of(std::span<const Point> points, double step) const {
    constexpr std::size_t stride = 16;
    double depth = 0;
    double before = 0;
    for (std::size_t at = 0; at < points.size(); at += stride) {
      const double decay = least_decay(sample(points[at]).medium.permittivity);
      depth +=
          k_.real() * step * (stride / 2.0) * std::sqrt(std::max(std::min(before, decay), 0.0));
      if (depth > 15) return at;
      before = decay;
    }
    return points.size() - 1;
  }

  /// One fourth-order Magnus step, halved until it resolves both the wave and any resonance.
  void cross(const Sample& from, const Sample& middle, const Sample& to, double step,
             int halvings) {
    const Complex kh = k_ * step;
    const Map mean = (1.0 / 6) * (from.medium.permittivity + 4.0 * middle.medium.permittivity +
                                  to.medium.permittivity);
    const Map turn = (kh * kh) * mean;
    const Complex pole = middle.medium.denominator;
    const double approach =
        size_squared(from.medium.denominator - pole) + size_squared(to.medium.denominator - pole);
    if ((size_squared(turn) > 0.04 || approach > 0.005 * size_squared(pole)) && halvings < 40) {
      cross(from, sample(quarter(from.point, middle.point, to.point)), middle, step / 2,
            halvings + 1);
      cross(middle, sample(quarter(to.point, middle.point, from.point)), to, step / 2,
            halvings + 1);
      return;
    }
    const Map squared = turn * turn;
    const Map cubed = squared * turn;
    const Map cosine = 1.0 + (-0.5 * turn + (1.0 / 24) * squared - (1.0 / 720) * cubed);
    const Map sinc = 1.0 + ((-1.0 / 6) * turn + (1.0 / 120) * squared - (1.0 / 5040) * cubed);
    const Map tilt = (kh * kh / 12.0) * (to.medium.permittivity - from.medium.permittivity);
    const Map field = (cosine + tilt) * field_ - kh * (sinc * slope_);
    slope_ = (cosine - tilt) * slope_ + kh * ((mean * sinc) * field_);
    field_ = field;
    if (++steps_ % 8 == 0) normalise();
  }

  /// Recombines the solutions so that in vacuum each would be one unit wave coming in. That keeps a
  /// growing solution from swamping the other.
  void normalise() {
    const Map per_incoming = inverse(0.5 * (field_ - i * slope_));
    field_ = field_ * per_incoming;
    slope_ = slope_ * per_incoming;
  }

  Complex k_;
  Complex per_omega_;
  Map field_;
  Map slope_;  ///< E' / k
  unsigned steps_ = 0;
};

}  // namespace

FullWave::FullWave(const PlasmaSamples& plasma, double angle, FarEnd far_end)
    : step_(2 * plasma.x.back() / static_cast<double>(plasma.x.size() - 1)),
      far_end_(far_end),
      cell_type_(cell_type_of(plasma, angle)) {
  assert(plasma.x.size() % 2 == 1);
  const AntennaFrame frame(angle);
  const auto& [bx, by, bz] = plasma.magnetic_field;
  points_.reserve(plasma.x.size());
  for (std::size_t at = 0; at < plasma.x.size(); ++at) {
    const double mass = effective_mass(plasma.temperature[at]);
    const double per_tesla = cyclotron_frequency(1, mass);
    const auto [y, z] = frame.from_user(per_tesla * by[at], per_tesla * bz[at]);
    points_.push_back({plasma_frequency_squared(plasma.density[at], mass),
                       plasma.collision_rate[at], per_tesla * bx[at], y, z});
  }
}

Response FullWave::reflection(Complex frequency) const {
  // Without collisions a resonance is a pole on the path. This much damping moves it to the causal
  // side, and changes the reflection by a millionth.
  const Complex omega = 2 * pi * frequency * Complex(1, 1e-10);
  if (cell_type_ == CellType::o) return Integrator<OMode>(omega).solve(points_, step_, far_end_);
  if (cell_type_ == CellType::x) return Integrator<XMode>(omega).solve(points_, step_, far_end_);
  return Integrator<BothModes>(omega).solve(points_, step_, far_end_);
}

}  // namespace yeecho
