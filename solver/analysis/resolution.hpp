#pragma once
// A wave does not resolve what is finer than the Airy length at its cutoff. Geometrical optics
// turns every ripple of the phase into such detail, so the profile is smoothed over that length.

#include <span>

#include "solver/analysis/peeling.hpp"

namespace yeecho {

class Smoother {
 public:
  /// The knots have their cutoffs. `blur` is how far the analysis of their phase reaches, in Hz.
  Smoother(std::span<const Knot> knots, double blur);

  /// A local parabola through a value at each knot. It keeps the first one.
  [[nodiscard]] std::vector<double> smoothed(std::span<const double> values) const;

  /// The root mean square over the neighbours that a knot cannot be told from.
  [[nodiscard]] std::vector<double> envelope(std::span<const double> values) const;

 private:
  struct Row {
    std::size_t first;
    std::vector<double> weights;
  };
  static std::vector<double> applied(const std::vector<Row>& rows, std::span<const double> values);

  std::vector<Row> parabolas_;
  std::vector<Row> means_;
};

/// The knots at their smoothed places, apart from those around a lone peak of the delay. A kink's
/// echo makes the delay ripple again and again, but a valley of the density makes it peak once.
std::vector<Knot> without_ripples(const std::vector<Knot>& knots, std::span<const double> smoothed);

/// The sequence that never falls, halfway between the highest so far and the lowest still to come.
std::vector<double> never_falling(std::span<const double> values);

}  // namespace yeecho
