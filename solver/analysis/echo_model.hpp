#pragma once
// The delays that the frequency-domain solver gives for a trial plasma, and how they change with
// it.

#include <span>

#include "solver/optics/hot_line.hpp"

namespace yeecho {

/// An antenna on the line of sight of an experiment, which may be another than its own.
struct Viewpoint {
  Source source;
  double x = 0;           ///< It may lie off the grid, in vacuum.
  bool reversed = false;  ///< Whether it looks towards lower x.

  /// From its own distance to the experiment's x.
  [[nodiscard]] double place(double distance) const {
    return reversed ? x - distance : x + distance;
  }
};

/// A plasma as one antenna sees it.
class EchoModel {
 public:
  /// `frequencies` rise, and must outlive the model. Throws InputError where the plasma is not
  /// valid.
  EchoModel(Experiment experiment, const Viewpoint& viewpoint, std::span<const double> frequencies);

  /// The mean delay between each frequency and the next.
  [[nodiscard]] std::vector<double> delays() const;

  /// How far each of these models' delays are from this one's, to first order. For those that
  /// differ only in the density, one weighting function serves all. The others are solved.
  [[nodiscard]] std::vector<std::vector<double>> changes(std::span<const EchoModel> others) const;

  /// The mean distance of the cutoffs of these frequencies from the antenna, by geometrical optics.
  [[nodiscard]] double mean_cutoff(std::span<const double> frequencies) const;

  [[nodiscard]] double density_at(double distance) const;

  /// How much the plasma of `other` differs at most, as a fraction of each profile's peak.
  [[nodiscard]] double distance_to(const EchoModel& other) const;

 private:
  [[nodiscard]] bool differs_only_in_density(const EchoModel& other) const;
  /// Nothing if the fluid is the whole model.
  [[nodiscard]] std::optional<HotLine> hot_line() const;
  /// What hot electrons add to the phase of each frequency.
  [[nodiscard]] std::vector<double> hot_phases() const;

  Experiment experiment_;  ///< Its x counts from where the line of sight enters the grid.
  double gap_;             ///< From the antenna to there.
  std::span<const double> frequencies_;
  PlasmaSamples plasma_;
};

}  // namespace yeecho
