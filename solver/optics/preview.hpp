#pragma once
// What geometrical optics foresees of an experiment. A solver is planned from this.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "solver/experiment/polarization.hpp"
#include "solver/optics/rays.hpp"

namespace yeecho {

/// An experiment at t = 0, on evenly spaced nodes.
struct Preview {
  PlasmaSamples plasma;
  Polarization polarization;
  Equations equations = Equations::full;
  std::vector<Ray> rays;           ///< Of the main mode across the band, by rising frequency.
  double longest_delay = 0;        ///< Of any mode that is excited.
  bool reaches_resonance = false;  ///< Whether any of the wave may.

  /// The delay of each ray's echo, or 0 where nothing stops the ray.
  [[nodiscard]] std::vector<double> delays() const;

  /// The frequency of the first ray after the cutoff has leapt towards the antenna, if it may do so
  /// within this band. The X mode does so from its left-hand cutoff to its right-hand one.
  [[nodiscard]] std::optional<double> forward_leap(const Band& band) const;
};

/// Its rays are traced on about a thousand of the nodes, which is quick and good enough to plan by.
Preview preview(const Experiment& experiment, std::size_t nodes);

/// The same with rays that are accurate enough to show to a user. It chooses its own nodes.
Preview fine_preview(const Experiment& experiment);

/// The frequencies of the rays for which `holds` is true, in words; empty if there are none.
std::string frequencies_where(const std::vector<Ray>& rays,
                              const std::function<bool(const Ray&)>& holds);

/// What a solver records of the wave.
enum class Recorded { echo, echo_and_transmission };

/// What the user may not expect: a launch that is not the mode named, frequencies that meet no
/// cutoff, and an antenna that sits in plasma. A wave needs no cutoff if it leaves through a vacuum
/// far end and its transmission is recorded.
Warnings optics_warnings(const Experiment& experiment, const Preview& preview,
                         Recorded recorded = Recorded::echo);

}  // namespace yeecho
