#pragma once
// An estimate of cyclotron absorption, which the cold dielectric tensor of the solvers lacks.

#include <vector>

#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

/// A round trip that loses more than this many dB gets a warning.
inline constexpr double large_cyclotron_loss = 3;

/// Whether some place has both a temperature and a field.
bool is_hot_and_magnetised(const PlasmaSamples& plasma);

/// The dB that a mode loses on its way from x = 0 to `end` and back. The samples are evenly spaced.
/// It is NaN where the estimate does not hold: at the X mode's fundamental, and where an absorbing
/// layer's field is more than 30 degrees from perpendicular to the line of sight.
double cyclotron_loss(const PlasmaSamples& plasma, Mode mode, double frequency, double end);

/// It is empty for a plasma that is cold or has no field.
struct CyclotronLoss {
  std::vector<double> frequency;
  std::vector<double> loss;  ///< In dB. It is NaN if the launch is tilted or is no single mode.
  std::vector<double> of_main_mode = {};  ///< For such a launch: the loss of its main mode along x.
};

/// The loss of a source, as far as its wave gets.
CyclotronLoss cyclotron_loss(const Experiment& experiment, const PlasmaSamples& plasma,
                             std::vector<double> frequencies);

/// Across an experiment's band, at t = 0. It leaves out the turbulence, so that all seeds share it.
CyclotronLoss estimate_cyclotron_loss(Experiment experiment);

/// Where the loss is large, in words, such as "84 to 88 GHz"; empty if it is so nowhere.
std::string absorbed_frequencies(const CyclotronLoss& estimate);

/// The largest loss, in words.
std::string largest_loss(const CyclotronLoss& estimate);

/// A warning if the loss is large. `advice` ends it.
Warnings cyclotron_warnings(const CyclotronLoss& estimate, const std::string& key,
                            const char* advice);

}  // namespace yeecho
