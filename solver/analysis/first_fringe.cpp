#include "solver/analysis/first_fringe.hpp"

#include <algorithm>

#include "solver/analysis/echoes.hpp"
#include "solver/analysis/ridge.hpp"

namespace yeecho {
namespace {

// As fractions of the spectrogram's window:
/// the width of the shorter window that shows the dip,
constexpr double dip_width = 0.29;
/// the distance between its columns,
constexpr double column_spacing = 0.025;
/// and how far behind a dip the power is compared with it.
constexpr double climb_reach = 1.35;

// The density at a fringe is not quite zero, whatever the window. In Hz, these are
/// the least error of a fringe,
constexpr double least_error = 1e8;
/// that of a single chirp, which has none to compare with,
constexpr double lone_error = 2.5e8;
/// and that of one that the user gives.
constexpr double given_error = 2e7;
/// The slow echoes next to it scatter the profile as much as this shift would. A jackknife misses
/// that, since it keeps the ridge.
constexpr double unseen_scatter = 1.4e7;
/// A window wider than this many Hz makes the first two errors grow with it.
constexpr double widest_sharp_window = 2e9;

/// The fringe lies where the power has climbed this fraction of the way out of the dip. With the
/// widths above, that leaves the least bias in full-wave bursts, from quiet to turbulent.
constexpr double climbed_fraction = 0.225;
/// A dip that keeps more than this fraction of the power after it is only fading.
constexpr double shallowest_dip = 0.5;
/// The jackknife leaves out each of at most so many parts of the chirps.
constexpr std::size_t most_fringe_parts = 8;

/// The highest power in each column, from all parts but one.
std::vector<double> peak_power(const std::vector<Spectrogram>& parts, std::size_t left_out) {
  std::vector<double> peaks;
  for (std::size_t k = 0; k < parts.front().frequency.count; ++k) {
    std::vector<double> sum(parts.front().delay.count);
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const std::span<const double> column = parts[part].column(k);
      const double weight = part == left_out ? 0 : parts[part].chirps[k];
#pragma omp simd
      for (std::size_t row = 0; row < column.size(); ++row) sum[row] += weight * column[row];
    }
    peaks.push_back(std::ranges::max(sum));
  }
  return peaks;
}

std::optional<double> end_of_dip(const std::vector<double>& power, const Axis& columns,
                                 const Band& search, double width) {
  // The dip is the column that lies farthest below those just after it.
  std::size_t bottom = 0;
  double upper = 0;
  for (std::size_t k = 0; k < std::max<std::size_t>(columns.first_from(search.high), 1); ++k) {
    std::vector<double> after(
        &power[k], power.data() + columns.first_from(columns.at(k) + climb_reach * width));
    const auto quartile = after.begin() + std::ssize(after) * 3 / 4;
    std::ranges::nth_element(after, quartile);
    if (k > 0 && *quartile * power[bottom] <= upper * power[k]) continue;
    bottom = k;
    upper = *quartile;
  }
  if (!(power[bottom] < shallowest_dip * upper)) return std::nullopt;
  const double level = std::lerp(power[bottom], upper, climbed_fraction);
  std::size_t above = bottom + 1;
  while (power[above] < level) ++above;
  return columns.at(above) -
         columns.step * (power[above] - level) / (power[above] - power[above - 1]);
}

/// Every `stride`-th chirp from `first` on.
std::vector<Chirps> part_of(std::span<const Chirps> bands, std::size_t first, std::size_t stride) {
  std::vector<Chirps> part;
  for (const Chirps& band : bands) {
    Chirps& own = part.emplace_back(Chirps{band.name, band.frequency, {}});
    for (std::size_t k = std::min(first, band.rows.size() - 1); k < band.rows.size(); k += stride)
      own.rows.push_back(band.rows[k]);
  }
  return part;
}

}  // namespace

Fringe given_fringe(double frequency) { return {frequency, given_error, unseen_scatter}; }

std::optional<Fringe> find_first_fringe(std::span<const Chirps> bands, const Band& search,
                                        const Axis& delays, double width) {
  const Band within{std::max(search.low, bands.front().frequency.low),
                    std::min(search.high, bands.back().frequency.high() - width)};
  if (within.high <= within.low) return std::nullopt;
  // The columns go on past the search, to show the power that the dip climbs to.
  const double last = std::min(within.high + width / 2, bands.back().frequency.high());
  const Axis columns = Axis::spanning(within.low, last, column_spacing * width);
  const Axis rows = Axis::spanning(delays.low, delays.high(), delays.step / dip_width / 2);
  const std::size_t count = std::min(bands.front().rows.size(), most_fringe_parts);
  std::vector<Spectrogram> parts(count);
  for (std::size_t part = 0; part < count; ++part)
    parts[part] = spectrogram_of(part_of(bands, part, count), columns, rows, dip_width * width);
  const auto without = [&](std::size_t part) {
    return end_of_dip(peak_power(parts, part), columns, within, width);
  };
  const std::optional<double> frequency = without(count);
  if (!frequency) return std::nullopt;
  const double blur = std::max(width / widest_sharp_window, 1.0);
  if (count == 1) return Fringe{*frequency, lone_error * blur, lone_error * blur};
  std::vector<std::vector<double>> replicates(count);
  for (std::size_t part = 0; part < count; ++part)
    replicates[part] = {without(part).value_or(within.low)};
  const double scatter = std::hypot(jackknife_errors(replicates, 1).front(), unseen_scatter);
  return Fringe{*frequency, std::max(least_error * blur, scatter), scatter};
}

}  // namespace yeecho
