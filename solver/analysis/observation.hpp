#pragma once
// What a fit takes from one analysis.

#include "solver/analysis/echo_model.hpp"
#include "solver/analysis/inversion.hpp"

namespace yeecho {

struct Observation {
  std::string name;  ///< For messages.
  Viewpoint viewpoint;
  std::vector<double> frequency;                ///< Rising.
  std::vector<double> delay;                    ///< NaN where it is not to be fitted.
  std::vector<std::vector<double>> replicates;  ///< The jackknife's delays, if there is noise.
  double window = 0;                            ///< The width over which the delays are averaged.
  /// The layers that were found, and their frequencies.
  Inversion peeled = {};
  std::vector<double> peeled_frequency = {};
  std::optional<double> edge =
      {};  ///< Where the inversion took the plasma to begin, unless it knew the density.
  Profile known_density = 0.0;  ///< What it knew.
};

/// An observation's delays as a fit compares them: averaged over a window, and a quarter of one
/// apart.
class DelayPoints {
 public:
  explicit DelayPoints(const Observation& observation);

  /// The frequencies at which a model is to be solved.
  [[nodiscard]] const std::vector<double>& nodes() const { return nodes_; }

  /// Averages a model's delays between the nodes, as the measured ones were.
  [[nodiscard]] std::vector<double> averaged(const std::vector<double>& between_nodes) const;

  std::vector<double> frequency;
  std::vector<double> delay;
  std::vector<double> error;
  std::vector<std::vector<double>> replicates;

  /// No error is taken to be below this many seconds, which stands for the limits of the method.
  static constexpr double least_error = 3e-12;
  /// About this many neighbours share their noise.
  static constexpr double oversampling = 3;

 private:
  std::vector<double> nodes_;
  std::vector<std::size_t> steps_;  ///< The steps between nodes that were measured throughout.
};

}  // namespace yeecho
