#pragma once
// From the Doppler peak of a tilted beam to the flow where it turns.

#include "solver/analysis/doppler_peak.hpp"
#include "solver/optics/beam_ray.hpp"

namespace yeecho {

/// The power that an antenna gets of the mirror reflection, at most.
double mirror_power(const BeamRay& ray, const Resolution& resolution);

/// Along the flux surfaces, and positive towards +y on the line of sight.
struct Flow {
  double velocity = NAN;
  double error = NAN;
};

/// Whether the beam is tilted enough for its range of wavenumbers.
bool can_tell_flow(const BeamRay& ray, const Resolution& resolution, const Plasma& plasma);

/// A beam takes a range of wavenumbers, in which the lower ones are stronger. The error allows for
/// that: with the spectrum of the plasma's turbulence, or with k^-4 if that gives more. It is NaN
/// if the range is too wide.
Flow flow_of(const DopplerPeak& peak, const BeamRay& ray, const Resolution& resolution,
             const Plasma& plasma);

/// A channel sees the flow of a layer that lies mostly outside its turning point. This adds to its
/// error what the flow changes over that layer, by the turbulence's own flow, or without one by the
/// slope to the next channels. It takes the x of each channel's flux surface, and its radial width.
void allow_for_shear(std::span<Flow> flows, std::span<const double> surfaces,
                     std::span<const double> widths, const Plasma& plasma);

/// The first turbulence that varies along the flux surfaces; null if there is none.
const Turbulence* flowing_turbulence(const Plasma& plasma);

/// The x at which the flux surface of each ray's turning point crosses the line of sight, or NaN.
std::vector<double> surfaces_of(std::span<const BeamRay> rays, const Plasma& plasma);

}  // namespace yeecho
