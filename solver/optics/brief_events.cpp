#include "solver/optics/fluctuation_rates.hpp"

#include <algorithm>
#include <cmath>

namespace yeecho {
namespace {

/// The scan takes one moment in this many wave periods, as often as the density is updated at
/// least,
constexpr double periods_per_moment = 100;
/// but within these numbers of moments. The most take about a tenth of a second.
constexpr double fewest_moments = 64;
constexpr double most_moments = 8192;
/// A fluctuation is watched at this many places.
constexpr std::size_t places = 128;
/// An event is brief if its fastest change is this many times
constexpr double brief_ratio = 3;
/// the change that this fraction of the run stays below.
constexpr double usual_quantile = 7.0 / 8;

void scan(const Formula& formula, const std::vector<double>& x, const std::vector<double>& times,
          std::vector<double>& events) {
  std::vector<double> changes;
  std::vector<double> heights;
  std::vector<double> before = formula.sample(x, times.front());
  for (std::size_t k = 1; k < times.size(); ++k) {
    std::vector<double> now = formula.sample(x, times[k]);
    double change = 0;
    double height = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!std::isfinite(now[i] - before[i])) continue;  // The run reports it.
      change = std::max(change, std::abs(now[i] - before[i]));
      height = std::max(height, now[i]);
    }
    changes.push_back(change);
    heights.push_back(height);
    before = std::move(now);
  }
  const auto fastest = std::ranges::max_element(changes) - changes.begin();
  const auto highest = std::ranges::max_element(heights) - heights.begin();
  std::ranges::sort(changes);
  const auto usual = static_cast<std::size_t>(usual_quantile * static_cast<double>(changes.size()));
  if (changes.back() > brief_ratio * changes[usual])
    events.insert(events.end(), {(times[fastest] + times[fastest + 1]) / 2, times[highest + 1]});
}

}  // namespace

std::vector<double> brief_events(const Experiment& experiment, double duration) {
  const double moments = std::clamp(duration * experiment.band().high / periods_per_moment,
                                    fewest_moments, most_moments);
  const std::vector<double> times = evenly_spaced(0, duration, static_cast<std::size_t>(moments));
  const Plasma& plasma = experiment.plasma;
  std::vector<double> events;
  if (plasma.displacement && plasma.displacement->uses_time())
    scan(*plasma.displacement, {0.0}, times, events);
  for (const Fluctuation& term : plasma.fluctuations) {
    const auto* given = std::get_if<FormulaFluctuation>(&term);
    if (given != nullptr && given->formula.uses_time())
      scan(given->formula, evenly_spaced(0, experiment.length, places), times, events);
  }
  return events;
}

}  // namespace yeecho
