#pragma once
// A frame is one frequency in one frozen plasma. It is stepped until its echo has settled.
//
// The leapfrog turns w into (2/dt) sin(w dt/2). So a frame is driven at the frequency for which
// that is the true one, and the time step adds no error to what it settles to.

#include <cstdint>
#include <memory>

#include "solver/fdtd2d/scheme/antennas.hpp"

namespace yeecho::fdtd2d {

/// The periods in which the source fades in.
inline constexpr double fade_periods = 24;

/// The plasma on a grid's nodes, as [row][column], in the ratios of Appleton and Hartree.
struct Medium {
  std::vector<double> x;  ///< (wp/w)²
  std::vector<double> y;  ///< wc/w, with the sign of Bz. It is empty in O mode.
  std::vector<double> z;  ///< nu/w. It is empty if there are no collisions.
};

struct Frame {
  /// It takes the longest stable time step. The grid must outlive it.
  Frame(const Grid& on, std::shared_ptr<const Antennas> through, const Medium& medium,
        int steps_of_round);

  /// Shortens the step until a round is an odd number of quarter periods. The fields at the ends of
  /// two rounds are then the two parts of the complex one.
  void put_rounds_in_quadrature();

  /// The factors of the steps of some rounds. In each round, the sum of `listen` times a steady
  /// field is that field's complex amplitude.
  template <class Real>
  void beats(std::int64_t first_round, std::span<Beat<Real>> steps) const;

  [[nodiscard]] double periods_in_round() const { return round_steps * angle / (2 * pi); }

  const Grid* grid;
  std::shared_ptr<const Antennas> antennas;
  int round_steps;  ///< The antennas give one value for this many steps.
  double dt = 0;
  double angle = 0;  ///< By which the drive's phase turns in one step.
};

/// A frame as the cpu and cuda backends step it.
template <class Real>
struct Coefficients {
  Coefficients(const Frame& frame, const Medium& medium);

  Layout layout;
  Weights<Real> weights;
  std::vector<Real> values;
};

}  // namespace yeecho::fdtd2d
