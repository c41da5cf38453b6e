#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "solver/experiment/instrument.hpp"
#include "solver/experiment/waveform.hpp"
#include "solver/plasma/plasma.hpp"

namespace yeecho {

/// What lies behind x = length: the last plasma, for ever, or metal, or empty space.
enum class FarEnd { absorber, wall, vacuum };

/// O has E along the transverse static field, and X across it.
enum class Mode { o, x };

inline const char* name_of(Mode mode) { return mode == Mode::o ? "O" : "X"; }

/// Where a wave goes in vacuum: the y and z components of a unit vector. A slab conserves them.
struct Direction {
  double ny = 0;
  double nz = 0;

  [[nodiscard]] double nx() const { return std::sqrt(1 - ny * ny - nz * nz); }
  [[nodiscard]] bool is_tilted() const { return ny != 0 || nz != 0; }
};

/// An antenna at x = 0 with a Gaussian beam, in two dimensions.
struct Beam {
  double y = 0;          ///< Where its axis crosses x = 0.
  double elevation = 0;  ///< Of the direction in which it launches, in radians.
  double waist = 0;      ///< The 1/e field radius at the focus.
  double focus = 0;      ///< The distance along the axis to the waist, in vacuum.
};

struct Source {
  std::shared_ptr<const Waveform> waveform;
  std::variant<Mode, double> polarization = Mode::o;  ///< A mode, or the angle a in degrees.
  double aligned_at = 0;                              ///< The x whose field defines the modes.
  Direction direction = {};
  std::optional<double> waist = {};  ///< A Gaussian beam's 1/e field radius at its focus.
  double y = 0;                      ///< These two are as for a Beam.
  double focus = 0;
  int dimensions = 1;  ///< Of the plasma. In front of a slab, a beam spreads along z too.

  [[nodiscard]] Beam beam() const { return {y, std::asin(direction.ny), waist.value_or(0), focus}; }
};

/// What to record.
struct Output {
  std::vector<double> frequencies;  ///< Pulse only: not empty, inside the band, in any order.
  std::optional<double> sample_rate;
  std::variant<std::size_t, std::vector<double>> snapshots = std::size_t{0};  ///< Count or times.
  bool plasma = true;
  bool echo = true;
  bool wave = false;  ///< The field inside the plasma, and the weighting function.
};

enum class Side { outboard, inboard };

/// Where x = 0 lies in the machine. It only labels results.
struct Antenna {
  double r = 0;
  double z = 0;
  Side side = Side::outboard;

  auto operator<=>(const Antenna&) const = default;

  /// At a distance x from the antenna.
  [[nodiscard]] double major_radius(double x) const {
    return side == Side::inboard ? r + x : r - x;
  }
  /// The x of a major radius.
  [[nodiscard]] double distance_to(double radius) const {
    return side == Side::inboard ? radius - r : r - radius;
  }
};

/// A plasma, a source and what to record, in SI units. It says nothing of how to solve for them.
struct Experiment {
  std::string description;
  std::optional<Antenna> antenna;
  double length = 1.0601;  ///< The line of sight runs from x = 0 to here.
  FarEnd far_end = FarEnd::absorber;
  Plasma plasma;
  Source source;
  std::optional<double> duration;  ///< As the user gave it. A steady source always has one.
  Output output;
  std::optional<Instrument> instrument = {};
  /// In two dimensions, the plasma is given within half of this from y = 0. If not, at every y.
  std::optional<double> height = {};
  std::vector<Beam> receivers = {};  ///< Besides the source's own antenna.

  [[nodiscard]] const Waveform& waveform() const { return *source.waveform; }
  [[nodiscard]] Band band() const { return waveform().band(); }

  /// When the record ends. There is no such time for a pulse that runs until its echo is over.
  [[nodiscard]] std::optional<double> end_time() const {
    return duration ? duration : waveform().duration();
  }

  /// The plasma's time when the last chirp of a burst starts; otherwise 0.
  [[nodiscard]] double last_start() const { return waveform().start_times().back(); }

  /// The plasma's time when the last record ends.
  [[nodiscard]] std::optional<double> plasma_end_time() const {
    const std::optional<double> end = end_time();
    return end ? std::optional(last_start() + *end) : std::nullopt;
  }

  /// The start times that need a solution of their own. In a static plasma all chirps are alike.
  [[nodiscard]] std::vector<double> distinct_starts() const {
    return changes(plasma) ? waveform().start_times() : std::vector{0.0};
  }

  /// The plasma at t = 0 on evenly spaced nodes. Throws InputError where it is not valid.
  [[nodiscard]] PlasmaSamples sample_plasma(std::size_t nodes) const {
    return sample(plasma, evenly_spaced(0, length, nodes));
  }
};

/// Those of each turbulence, and then that of the instrument.
std::vector<std::uint64_t> seeds_of(const Experiment& experiment);
void set_seeds(Experiment& experiment, std::span<const std::uint64_t> seeds);

/// For a solver of one dimension. Throws InputError if the antennas need a second one.
void require_one_dimension(const Experiment& experiment);

/// For two dimensions. Throws InputError unless the source launches one mode, in the plane.
void require_one_mode(const Experiment& experiment);

/// The frequencies of /wave: a pulse's `output.frequencies`, a comb's channels, or 201 across a
/// chirp.
std::vector<double> wave_frequencies(const Experiment& experiment);

}  // namespace yeecho
