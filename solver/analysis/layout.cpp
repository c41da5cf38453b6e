#include "solver/analysis/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/core/constants.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

constexpr double usual_width = 2e9;
/// All bands together are between these numbers of windows wide.
constexpr double fewest_windows = 5;
constexpr double most_windows = 100;
/// A window holds at least this many samples.
constexpr double fewest_window_samples = 24;

/// Echoes are looked for up to this many round trips of light along the line of sight,
constexpr double most_round_trips = 6;
/// but over at least this many times 1 / width, so that most of the spectrogram shows the noise.
constexpr double least_delays = 32;

/// A window that the user sets holds at least this many samples, and fits so many times into the
/// band.
constexpr double least_set_samples = 8;
constexpr double fewest_set_windows = 3;

}  // namespace

double window_width(std::span<const Chirps> bands) {
  double widest_step = bands.front().frequency.step;
  for (std::size_t k = 1; k < bands.size(); ++k) {
    const Axis& before = bands[k - 1].frequency;
    const Axis& own = bands[k].frequency;
    widest_step = std::max(widest_step, own.step);
    if (own.low > before.low && own.high() > before.high()) continue;
    throw InputError(bands[k].name,
                     fmt::format("covers {:.5g} to {:.5g} GHz, which is not above the {:.5g} to "
                                 "{:.5g} GHz of {}; give one file a band, in rising order",
                                 own.low / 1e9, own.high() / 1e9, before.low / 1e9,
                                 before.high() / 1e9, bands[k - 1].name));
  }
  const double whole = bands.back().frequency.high() - bands.front().frequency.low;
  return std::clamp(std::max(usual_width, fewest_window_samples * widest_step),
                    whole / most_windows, whole / fewest_windows);
}

std::vector<Chirps> within(std::vector<Chirps> bands, const Band& band) {
  constexpr std::size_t fewest_left = 64;
  const Band whole{bands.front().frequency.low, bands.back().frequency.high()};
  for (Chirps& chirps : bands) {
    Axis& axis = chirps.frequency;
    const auto first = static_cast<std::ptrdiff_t>(axis.first_from(band.low));
    const auto end = static_cast<std::ptrdiff_t>(axis.first_from(band.high + 1e-3 * axis.step));
    for (std::vector<Complex>& row : chirps.rows) row = {row.begin() + first, row.begin() + end};
    axis = {axis.at(first), axis.step, static_cast<std::size_t>(end - first)};
  }
  std::erase_if(bands, [](const Chirps& chirps) { return chirps.frequency.count < fewest_left; });
  if (!bands.empty()) return bands;
  throw InputError("--band", fmt::format("{:g} to {:g} Hz holds fewer than {} samples of the "
                                         "chirps, which cover {}; give a wider part of that, in Hz",
                                         band.low, band.high, fewest_left, in_gigahertz(whole)));
}

Layout::Layout(std::span<const Chirps> bands, double depth, const Search& search)
    : width(search.window.value_or(window_width(bands))) {
  const double low = bands.front().frequency.low;
  const double high = bands.back().frequency.high();
  double unaliased = HUGE_VAL;
  for (const Chirps& band : bands) unaliased = std::min(unaliased, band.longest_delay());
  const double narrowest =
      std::max(least_set_samples / (2 * unaliased), (high - low) / (10 * most_windows));
  if (search.window && !(width >= narrowest && width <= (high - low) / fewest_set_windows))
    throw InputError(
        "--window",
        fmt::format("is {:g} Hz, which does not suit these chirps; give {:.3g} to {:.3g} Hz", width,
                    1.01 * narrowest, 0.99 * (high - low) / fewest_set_windows));
  const auto [earliest, latest] = search.delays.value_or(
      std::pair(0.0, std::min(unaliased, std::max(most_round_trips * 2 * depth / speed_of_light,
                                                  least_delays / width))));
  if (search.delays &&
      !(earliest >= 0 && latest <= 2 * unaliased && latest - earliest >= 1 / width))
    throw InputError("--delays", fmt::format("{:g} to {:g} s does not suit these chirps; give a "
                                             "range of at least {:.3g} s between 0 and {:.3g} s",
                                             earliest, latest, 1.01 / width, 1.98 * unaliased));
  if (const auto fringe = search.first_fringe;
      fringe && !(*fringe > low - width && *fringe < high - 2 * width))
    throw InputError("--first-fringe",
                     fmt::format("{:g} Hz is not in the lower part of the chirps' band; give "
                                 "{:.4g} to {:.4g} Hz, or leave it out",
                                 *fringe, low, high - 2.01 * width));
  // The spectrogram goes on past a range that the user set, since the noise is found there.
  delays = Axis::spanning(0, std::max(latest, std::min(unaliased, least_delays / width)),
                          1 / (4 * width));
  columns = Axis::spanning(low, high, column_step * width);
  frequency = Axis::spanning(low, high, result_step * width);
}

}  // namespace yeecho
