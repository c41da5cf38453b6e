#pragma once
// The errors of a profile that its own echo cannot show: those of noise, and of what was assumed.

#include "solver/analysis/tested_profile.hpp"

namespace yeecho {

/// The jackknife's standard deviation of each of the smoother's knots.
std::vector<double> scatter_of(const LayerPass& pass, const Smoother& smoother, std::size_t count);

/// Each list has a standard deviation for each knot.
struct ErrorBars {
  std::vector<double> scatter;      ///< What differs from one measurement to the next.
  std::vector<double> assumed;      ///< The rest.
  std::vector<double> field_shift;  ///< How far 1% more field moves it. This has a sign.
  double start_shift = 0;           ///< By how much the first echoes contradict the known density.
  /// The field is too high by at least this fraction, as the fringe shows.
  double field_excess = 0;
  double drift = 0;  ///< The most that a cutoff moves during the burst, as an rms.
};

/// `x` is the tested profile at those knots, and `scatter` is from scatter_of().
ErrorBars error_bars(const LayerPass& pass, std::span<const Knot> knots, const Smoother& smoother,
                     const std::vector<double>& x, std::vector<double> scatter, double field_error);

}  // namespace yeecho
