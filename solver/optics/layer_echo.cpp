// Solves the wave equation of a HotMedium in uniform slices. Where a harmonic lies near the cutoff,
// the X mode turns into the Bernstein wave and no local index describes it, so both are kept.

#include "solver/optics/layer_echo.hpp"

#include <ranges>

namespace yeecho {
namespace {

/// A layer reflects about as much as it absorbs, unless it is more than so many radians wide.
constexpr double thin_layer = 10;
/// Its echo is left out below this fraction of the cutoff's, and is whole from twice that.
constexpr double faint_layer = 0.01;
/// The vacuum phase across a step.
constexpr double step_phase = 0.7;
/// Nothing comes back from behind this many nepers.
constexpr double opaque_depth = 8;
/// Where there is no Bernstein wave, this stiffness gives it a very short length of decay.
constexpr double least_stiffness = 1e-9;
/// A Bernstein wave with a larger N² does not come back. The slices would reflect it, so it is
/// damped.
constexpr double short_wave = 30;

double layer_weight(const HotRay& ray) {
  if (!ray.is_known) return 0;
  const double width = 2 * pi * ray.frequency / speed_of_light * ray.layer_width;
  const double fraction =
      std::expm1(ray.value.imag()) * thin_layer / std::max(width, thin_layer) + ray.cutoff_error;
  const double u = std::clamp(fraction / faint_layer - 1, 0.0, 1.0);
  return u * u * (3 - 2 * u);
}

/// A slice, for its two waves that go inwards.
struct Slice {
  Slice(HotMedium medium, double vacuum_phase) {
    const Matrix2& permittivity = medium.permittivity;
    Matrix2& stiffness = medium.stiffness;
    stiffness.zz -= Complex(0, least_stiffness);
    const Matrix2 squared = inverse(stiffness) * permittivity;
    const Complex product = determinant(permittivity) / determinant(stiffness);
    const Complex mean = (squared.zz + squared.yy) / 2.0;
    const Complex larger = mean * (1.0 + std::sqrt(1.0 - product / (mean * mean)));
    const Complex smaller = product / larger;
    // A function of the matrix N², by Sylvester's formula.
    const auto of_both = [&](Complex of_smaller, Complex of_larger) {
      return of_smaller + (of_larger - of_smaller) / (larger - smaller) * (-smaller + squared);
    };
    const auto index = [](Complex root) {
      root = std::sqrt(root);
      return root.imag() < -1e-6 ? -root : root;  // Rounding must not turn a wave without loss.
    };
    const Complex main = index(smaller);
    const Complex other = index(larger);
    const double damping =
        std::abs(other) * norm(larger) / (norm(larger) + short_wave * short_wave);
    const Complex across(0, vacuum_phase);
    admittance = stiffness * of_both(main, other);
    passage = of_both(std::exp(across * main), std::exp(across * other - vacuum_phase * damping));
    depth = vacuum_phase * std::min(main.imag(), other.imag() + damping);
  }

  Matrix2 admittance;  ///< stiffness E' / (i k), over E.
  Matrix2 passage;     ///< From its near face to its far one.
  double depth;        ///< In nepers, of the wave that decays less.
};

/// The reflection of a stack of slices, whose HotMedium `medium(point)` gives.
template <class Medium>
Complex stack_reflection(const HotLine& line, double omega, const Medium& medium) {
  const double k = omega / speed_of_light;
  const double from = line.course(omega).from;
  const std::vector<HotLine::Harmonic> harmonics = line.harmonics(omega, line.length());
  std::vector<Slice> slices;
  double x = 0;
  for (double depth = 0; x < line.length() && depth < opaque_depth;) {
    double step = std::min(step_phase / k, line.length() - x);
    for (const auto& [place, width] : harmonics)
      step = std::min(step, (std::abs(x - place) + width) / 6);
    const HotLine::Point point = x < from ? HotLine::Point() : line.at(x + step / 2);
    depth += slices.emplace_back(medium(point), k * step).depth;
    if (line.fluid(point, omega) < -1) break;  // The series in N² ends here, before any resonance.
    x += step;
  }
  const bool meets_wall = line.has_wall() && x >= line.length();
  constexpr double of_wall = 1e12;
  Matrix2 behind = meets_wall ? Matrix2{0, 0, 0, of_wall} : slices.back().admittance;
  for (const Slice& slice : slices | std::views::reverse) {
    const Matrix2& own = slice.admittance;
    const Matrix2 back = slice.passage * inverse(own + behind) * (own - behind) * slice.passage;
    behind = own * (1 - back) * inverse(1 + back);
  }
  // No flux of Ex leaves the plasma.
  const Complex admittance = determinant(behind) / behind.zz;
  const double vacuum = std::sqrt(1 - line.tilt_squared());
  return (vacuum - admittance) / (vacuum + admittance);
}

}  // namespace

bool may_reflect(const HotRay& ray) { return layer_weight(ray) > 0; }

LayerEcho layer_echo(const HotLine& line, double frequency, const Sloped& applied) {
  constexpr double nudge = 1e-8;
  const HotRay ray = trace_hot(line, frequency, WithDelay::no);
  const double weight = layer_weight(ray);
  LayerEcho echo;
  echo.frequency = frequency;
  echo.loss = loss_of(ray.value);
  if (weight == 0) return echo;
  const auto added_at = [&](double shift) {
    const double omega = 2 * pi * frequency + shift;
    const Complex of_cutoff = std::exp(Complex(0, 1) * (applied.value + shift * applied.slope)) *
                              stack_reflection(line, omega, [&](const auto& point) {
                                return plain_medium(line.fluid(point, omega));
                              });
    const Complex whole =
        stack_reflection(line, omega, [&](const auto& point) { return line.medium(point, omega); });
    return std::pair(weight * (whole - of_cutoff), of_cutoff);
  };
  const auto [added, of_cutoff] = added_at(0);
  const double shift = 2 * pi * frequency * nudge;
  echo.value = added;
  echo.slope = (added_at(shift).first - added) / shift;
  if (line.course(2 * pi * frequency).slope != 0)
    echo.loss = -20 * std::log10(std::abs(added + of_cutoff));
  return echo;
}

}  // namespace yeecho
