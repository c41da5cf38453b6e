#include "solver/analysis/beam.hpp"

#include <algorithm>
#include <cmath>

#include "solver/core/constants.hpp"

namespace yeecho {

double tilt_factor(const Source& source, double frequency) {
  const double k_w0 = 2 * pi * frequency / speed_of_light * source.waist.value_or(0);
  return std::exp(-k_w0 * k_w0 * (1 - source.direction.nx()));
}

Reflection as_plane_wave(Reflection reflection, const Source& source) {
  if (!source.waist) return reflection;
  for (std::size_t k = 0; k < reflection.frequency.size(); ++k) {
    const double frequency = reflection.frequency[k];
    const double rayleigh_length = pi * frequency / speed_of_light * *source.waist * *source.waist;
    const double depth = speed_of_light * std::fmax(reflection.group_delay[k], 0.0) / 2;
    const Complex in_both(source.direction.nx(), (depth - source.focus) / rayleigh_length);
    const Complex spreading = source.dimensions == 1 ? in_both : std::sqrt(in_both);
    // A magnetised plasma spreads a beam less than its delay suggests, but returns no more than 1.
    const double expected =
        std::max(tilt_factor(source, frequency) / std::abs(spreading),
                 std::hypot(std::abs(reflection.co[k]), std::abs(reflection.cross[k])));
    if (expected == 0) continue;
    const Complex mirror = std::polar(expected, -std::arg(spreading));
    reflection.co[k] /= mirror;
    reflection.cross[k] /= mirror;
    reflection.phase[k] += std::arg(spreading);
  }
  return reflection;
}

}  // namespace yeecho
