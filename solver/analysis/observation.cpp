#include "solver/analysis/observation.hpp"

#include "solver/analysis/ridge.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

constexpr double nodes_per_window = 4;
/// A jackknife's variance is itself noisy, so it is averaged over this many windows.
constexpr double variance_windows = 3;

/// The reduction of a measurement blurs its delays by about this fraction of their second
/// difference.
constexpr double blurred_fraction = 0.25;

}  // namespace

DelayPoints::DelayPoints(const Observation& observation) {
  const Numbers& all = observation.frequency;
  std::vector<std::size_t> places;
  bool is_whole = false;  // Whether every delay since the last node is known.
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (std::isnan(observation.delay[k])) {
      is_whole = false;
    } else if (!is_whole || all[k] - nodes_.back() > 0.99 * observation.window / nodes_per_window) {
      if (is_whole) steps_.push_back(nodes_.size() - 1);
      nodes_.push_back(all[k]);
      places.push_back(k);
      is_whole = true;
    }
  }
  const auto at_points = [&](const Numbers& values) {
    Numbers means(nodes_.size());
    for (const std::size_t step : steps_) {
      for (std::size_t k = places[step]; k < places[step + 1]; ++k)
        means[step] += (values[k] + values[k + 1]) / 2 * (all[k + 1] - all[k]) /
                       (nodes_[step + 1] - nodes_[step]);
    }
    return averaged(means);
  };
  frequency = at_points(all);
  delay = at_points(observation.delay);
  for (const Numbers& one : observation.replicates) replicates.push_back(at_points(one));
  error = jackknife_errors(replicates, delay.size());
  for (double& value : error) value *= value;
  error = smoothed(error, variance_windows * nodes_per_window);
  for (std::size_t k = 0; k < error.size(); ++k) {
    const bool is_inner =
        !replicates.empty() && k > 0 && k + 1 < error.size() && steps_[k - 1] + 2 == steps_[k + 1];
    const double blur =
        is_inner ? blurred_fraction * (delay[k - 1] - 2 * delay[k] + delay[k + 1]) : 0;
    error[k] = std::hypot(std::sqrt(error[k]), least_error, blur);
  }
}

Numbers DelayPoints::averaged(const Numbers& between_nodes) const {
  Numbers points(steps_.size());
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const std::size_t step = steps_[i];
    const bool has_lower = i > 0 && steps_[i - 1] + 1 == step;
    const bool has_upper = i + 1 < steps_.size() && steps_[i + 1] == step + 1;
    points[i] = (between_nodes[has_lower ? step - 1 : step] + 2 * between_nodes[step] +
                 between_nodes[has_upper ? step + 1 : step]) /
                4;
  }
  return points;
}

}  // namespace yeecho
