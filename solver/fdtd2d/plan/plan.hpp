#pragma once

#include "solver/fdtd2d/plan/questions.hpp"
#include "solver/fdtd2d/plan/settings.hpp"
#include "solver/signal/frozen/record.hpp"

namespace yeecho::fdtd2d {

/// An experiment that has been checked and made ready for the solver of two dimensions. Its parts
/// refer to each other, so it stays in its place.
struct Plan {
  /// Throws InputError, naming the key, for a case that cannot run.
  Plan(const Experiment& of, const Numerics& given, Precision asked);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  [[nodiscard]] Mode mode() const { return std::get<Mode>(experiment.source.polarization); }
  [[nodiscard]] std::size_t antennas() const { return 1 + experiment.receivers.size(); }
  [[nodiscard]] frozen::Request request() const {
    return {numerics.tolerance, sample_rate, samples, shift};
  }
  /// The two frames of a slope lie this far from their frequency, in rad/s.
  [[nodiscard]] double slope_step() const;
  /// How many of the first questions are solved at two levels.
  [[nodiscard]] std::size_t checks() const;
  /// If all frames are solved at two levels, the finer one gives the result, unless the user set
  /// the cells. `settings` are then those of the finer level.
  [[nodiscard]] bool keeps_finer() const {
    return checks() == questions.size() && !numerics.cells_per_wavelength;
  }
  /// The frames of the first questions.
  [[nodiscard]] double frames() const;
  [[nodiscard]] const FrameCost& largest_frame() const {
    return keeps_finer() ? frame : other_frame;
  }
  /// The first questions of a time segment run from this one to that of the next.
  [[nodiscard]] std::size_t start_of(std::size_t segment) const {
    return segment * questions.size() / segments;
  }

  const Experiment experiment;
  const Numerics numerics;
  const Precision precision;
  Band band;  ///< All that is solved. A chirp's record needs a little more than its own.
  std::optional<Survey> survey;
  Box box;                           ///< At the top of the band.
  Preview preview;                   ///< Along the line of sight.
  Table delays{"", {0, 1}, {0, 0}};  ///< Of the source's central ray, by frequency.
  double longest_delay = 0;
  double sample_rate = 0;  ///< These three are for tones.
  std::size_t samples = 0;
  double shift = 0;  ///< About how far the plasma's changes move the echo, in Hz.
  std::vector<Question> questions;
  std::size_t segments = 1;
  Settings settings;
  FrameCost frame;
  FrameCost other_frame;  ///< Of the level that it is compared with.
  std::size_t nodes = 0;  ///< Of /plasma.
  PlasmaSamples plasma;
  PlasmaMap map;
  Warnings warnings;
};

}  // namespace yeecho::fdtd2d
