#include "solver/analysis/echoes.hpp"

#include <algorithm>
#include <span>

#include "solver/core/constants.hpp"

namespace yeecho {
namespace {

/// The delay rises to a peak, and falls from it, by at least this many times 1 / width,
constexpr double least_height = 3;
/// each within this many windows.
constexpr double peak_reach = 2;
/// The delays within this fraction of a window from the peak are blurred.
constexpr double blurred_window_fraction = 0.75;
/// The delay has returned if it is within this fraction of what it was.
constexpr double returned_fraction = 0.2;

/// A bare wall's delays lie between these multiples of that of empty space,
constexpr double earliest_wall = 0.98;
constexpr double latest_wall = 1.1;
/// at this fraction of the frequencies.
constexpr double wall_frequencies_fraction = 0.9;

}  // namespace

void flag_delay_peaks(Echoes& echoes, double width, bool may_hide) {
  const std::vector<double>& frequency = echoes.frequency;
  const auto place_of = [&](double value) -> std::size_t {
    return std::ranges::lower_bound(frequency, value) - frequency.begin();
  };
  const auto range_between = [&](std::size_t first, std::size_t end) {
    std::pair<double, double> range{NAN, NAN};
    for (std::size_t k = first; k < end; ++k) {
      if (echoes.flag[k] == Flag::good)
        range = {std::fmin(range.first, echoes.delay[k]), std::fmax(range.second, echoes.delay[k])};
    }
    return range;
  };
  for (std::size_t k = 0; k < frequency.size(); ++k) {
    if (echoes.flag[k] != Flag::good) continue;
    const double delay = echoes.delay[k];
    const auto [before, most_before] =
        range_between(place_of(frequency[k] - peak_reach * width), k);
    const auto [after, most_after] =
        range_between(k + 1, place_of(frequency[k] + peak_reach * width));
    if (!(delay >= std::max(most_before, most_after) &&
          std::min(delay - before, delay - after) > least_height / width) ||
        std::isnan(before + after))
      continue;
    const bool returns = after < (1 + returned_fraction) * before + echoes.chance_step();
    if (!returns && !may_hide) continue;
    const std::size_t end = place_of(frequency[k] + blurred_window_fraction * width);
    for (std::size_t i = place_of(frequency[k] - blurred_window_fraction * width); i < end; ++i)
      echoes.flag[i] = Flag::no_echo;
    if (returns) continue;
    std::ranges::replace(std::span(echoes.flag).subspan(end), Flag::good, Flag::hidden);
  }
}

void flag_bare_wall(Echoes& echoes, double distance) {
  double heard = 0;
  double at_wall = 0;
  for (std::size_t k = 0; k < echoes.flag.size(); ++k) {
    if (echoes.flag[k] != Flag::good) continue;
    const double fraction = echoes.delay[k] * speed_of_light / (2 * distance);
    ++heard;
    if (fraction > earliest_wall && fraction < latest_wall) ++at_wall;
  }
  if (at_wall > wall_frequencies_fraction * heard)
    std::ranges::replace(echoes.flag, Flag::good, Flag::no_cutoff);
}

}  // namespace yeecho
