#include "solver/frequency/launch.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "solver/core/errors.hpp"
#include "solver/experiment/polarization.hpp"

namespace yeecho::frequency {
namespace {

/// The parts that are left out have this fraction of the tolerance.
constexpr double left_out_fraction = 0.01;
/// The rule of order 0 has this many rings, and one more for each few radians of the integrand.
constexpr double fewest_rings = 3;
constexpr double radians_per_ring = 3.6;
constexpr double ring_growth = 1.3;  ///< From one order to the next.
/// One frequency then takes a core a minute.
constexpr double most_rings = 1500;
/// The power that grazes the antenna is at most exp(-this) of that on the axis.
constexpr double least_grazing_exponent = 4;
/// An odd number of azimuths integrates twice as many even harmonics.
constexpr int fewest_azimuths = 5;

struct Node {
  double place;
  double weight;
};

/// Gauss and Legendre's rule from 0 to 1.
const std::vector<Node>& gauss_legendre(unsigned count) {
  thread_local std::map<unsigned, std::vector<Node>> rules;
  std::vector<Node>& rule = rules[count];
  while (rule.size() < count) {
    double x = std::cos(pi * (static_cast<double>(rule.size()) + 0.75) / (count + 0.5));
    double slope = 0;
    for (int round = 0; round < 5; ++round) {  // Newton's method has converged after four.
      const double value = std::legendre(count, x);
      slope = count * (x * value - std::legendre(count - 1, x)) / (x * x - 1);
      x -= value / slope;
    }
    rule.push_back({(1 - x) / 2, 1 / ((1 - x * x) * slope * slope)});
  }
  return rule;
}

/// Calls `use(direction, weight, drop)` for directions on rings round the x axis, where the weights
/// integrate beta exp(-beta drop) over the solid angle over 2 pi, and drop = 1 - Nx.
template <class Use>
void for_rings(double beta, double reach, double phase_slope, int order, const Use& use) {
  const double range = std::min(reach, beta);
  const double rings = fewest_rings + range * std::hypot(1, phase_slope) / radians_per_ring;
  if (rings > most_rings) {
    throw InputError("source.waist_m",
                     "a beam this narrow, on a path this long or this tilted, is a sum of too many "
                     "plane waves; widen it, tilt it less, or leave it out for one plane wave");
  }
  const int azimuths = fewest_azimuths + 2 * (order * (order + 1) / 2);
  for (const auto& [place, weight] :
       gauss_legendre(static_cast<unsigned>(std::ceil(rings * std::pow(ring_growth, order))))) {
    const double drop = range * place / beta;
    for (int k = 0; k < azimuths; ++k) {
      const Complex across = std::polar(std::sqrt(drop * (2 - drop)), 2 * pi * k / azimuths);
      use(Direction{across.imag(), across.real()},
          range * weight * std::exp(-range * place) / azimuths, drop);
    }
  }
}

}  // namespace

Launch::Launch(const Experiment& experiment, double angle, double delay, double tolerance,
               bool with_power)
    : waist_(experiment.source.waist),
      length_(experiment.length),
      depth_(speed_of_light * delay / 2),
      reach_(-std::log(left_out_fraction * std::min(tolerance, 0.01))),
      with_power_(with_power) {
  const Direction& given = experiment.source.direction;
  std::tie(axis_.ny, axis_.nz) = AntennaFrame(angle).from_user(given.ny, given.nz);
  if (!waist_) return;
  const double k_w0 = 2 * pi * experiment.band().low / speed_of_light * *waist_;
  if (k_w0 * k_w0 * (1 - std::hypot(given.ny, given.nz)) < least_grazing_exponent) {
    throw InputError("source.waist_m",
                     "a beam this narrow spreads so far that, at this tilt, part of it never "
                     "leaves the antenna; widen it, or tilt it less");
  }
}

std::vector<Partial> Launch::partials(double frequency, int order) const {
  if (!waist_) return {{axis_, 1, 1}};
  const double k_w0 = 2 * pi * frequency / speed_of_light * *waist_;
  const double beta = k_w0 * k_w0;
  const double rayleigh_length = k_w0 * *waist_ / 2;
  const double cosine = axis_.nx();
  std::vector<Partial> parts;

  // A slab sends each direction back as its mirror image, so what the antenna receives is centred
  // on the normal, however the beam is tilted.
  const double overlap = std::exp(-beta * (1 - cosine)) / cosine;
  for_rings(beta * cosine, reach_, depth_ / (rayleigh_length * cosine), order,
            [&](const Direction& direction, double weight, double drop) {
              parts.push_back({direction, overlap * weight, axis_.is_tilted() ? 0 : weight,
                               2 - 2 * beta * (1 - cosine * (1 - drop))});
            });
  if (!axis_.is_tilted() || !with_power_) return parts;

  for_rings(
      beta, reach_, depth_ / (rayleigh_length * cosine * cosine), order,
      [&](const Direction& about_x, double weight, double drop) {
        // The shortest rotation from x to the axis.
        const double along = about_x.ny * axis_.ny + about_x.nz * axis_.nz;
        if ((1 - drop) * cosine <= along) return;  // It does not leave the antenna.
        const double fraction = 1 - drop - along / (1 + cosine);
        const Direction turned{about_x.ny + fraction * axis_.ny, about_x.nz + fraction * axis_.nz};
        const double aside = (turned.ny - axis_.ny) * axis_.ny + (turned.nz - axis_.nz) * axis_.nz;
        parts.push_back({turned, 0, weight, 2 - 2 * beta * drop, aside * length_ / cosine});
      });
  return parts;
}

}  // namespace yeecho::frequency
