#include "solver/analysis/first_fringe.hpp"

#include <algorithm>

#include "solver/analysis/ridge.hpp"

namespace yeecho {
namespace {

// As fractions of the spectrogram's window:
/// the width of the shorter window that shows the dip,
constexpr double dip_width = 0.25;
/// the distance between its columns,
constexpr double column_spacing = 0.025;
/// and the least error of a fringe.
constexpr double least_error = 0.05;
/// A single chirp has no second half to compare with, and gets this one.
constexpr double lone_error = 0.125;

/// The fringe lies where the power has climbed this fraction of the way out of the dip.
constexpr double climbed_fraction = 0.25;
/// A dip that keeps more than this fraction of the power after it is only fading.
constexpr double shallowest_dip = 0.5;

std::optional<double> end_of_dip(std::span<const Chirps> bands, const Band& search,
                                 const Axis& delays, double width) {
  // The columns go on past the search, to show the power that the dip climbs to.
  const double last = std::min(search.high + width / 2, bands.back().frequency.high());
  const Axis columns = Axis::spanning(search.low, last, column_spacing * width);
  const Spectrogram spectrogram = spectrogram_of(bands, columns, delays, dip_width * width);
  std::vector<double> power(columns.count);
  for (std::size_t k = 0; k < columns.count; ++k)
    power[k] = std::ranges::max(spectrogram.column(k));

  const auto dip = std::ranges::min_element(
      std::span(power).first(std::max<std::size_t>(columns.first_from(search.high), 1)));
  const std::size_t bottom = &*dip - power.data();
  std::vector<double> after(&power[bottom], power.data() + power.size());
  const auto upper = after.begin() + std::ssize(after) * 3 / 4;
  std::ranges::nth_element(after, upper);
  if (!(*dip < shallowest_dip * *upper)) return std::nullopt;
  const double level = std::lerp(*dip, *upper, climbed_fraction);
  std::size_t above = bottom + 1;
  while (power[above] < level) ++above;
  return columns.at(above) -
         columns.step * (power[above] - level) / (power[above] - power[above - 1]);
}

/// The even or the odd chirps.
std::vector<Chirps> half_of(std::span<const Chirps> bands, std::size_t first) {
  std::vector<Chirps> half;
  for (const Chirps& band : bands) {
    Chirps& own = half.emplace_back(Chirps{band.name, band.frequency, {}});
    for (std::size_t k = std::min(first, band.rows.size() - 1); k < band.rows.size(); k += 2)
      own.rows.push_back(band.rows[k]);
  }
  return half;
}

}  // namespace

std::optional<Fringe> find_first_fringe(std::span<const Chirps> bands, const Band& search,
                                        const Axis& delays, double width) {
  const Band within{std::max(search.low, bands.front().frequency.low),
                    std::min(search.high, bands.back().frequency.high() - width)};
  if (within.high <= within.low) return std::nullopt;
  const std::optional<double> frequency = end_of_dip(bands, within, delays, width);
  if (!frequency) return std::nullopt;
  if (bands.front().rows.size() == 1) return Fringe{*frequency, lone_error * width};
  const auto from_half = [&](std::size_t first) {
    return end_of_dip(half_of(bands, first), within, delays, width).value_or(within.low);
  };
  return Fringe{*frequency,
                std::max(least_error * width, std::abs(from_half(0) - from_half(1)) / 2)};
}

}  // namespace yeecho
