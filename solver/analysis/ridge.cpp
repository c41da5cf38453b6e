#include "solver/analysis/ridge.hpp"

#include <algorithm>
#include <bit>

#include "solver/core/fft.hpp"

namespace yeecho {
namespace {

/// The window is padded to this many times its length, so that its spectrum can be interpolated.
constexpr double padding = 3;

// These two delays are in units of 1 / width.
/// From one column to the next, the ridge moves by no more than this.
constexpr double longest_jump = 8;
/// The noise is the median of the power within this distance of the ridge.
constexpr double noise_reach = 16;

/// An echo exceeds the noise by this many times its scatter,
constexpr double echo_margin = 8;
/// and has at least this fraction of the strongest echo's power.
constexpr double faintest_ridge = 3e-4;

void add_column(const Chirps& band, const Window& window, double width, const Axis& delay,
                std::span<double> column) {
  const std::size_t bins =
      std::bit_ceil(static_cast<std::size_t>(padding * width / band.frequency.step) + 2);
  std::vector<double> power(bins);
  std::vector<Complex> piece(bins);
  for (const std::vector<Complex>& row : band.rows) {
    for (std::size_t k = 0; k < window.weights.size(); ++k)
      piece[k] = row[window.first + k] * window.weights[k];
    const std::vector<Complex> lines = fft(piece, Exponent::minus);
    for (std::size_t bin = 0; bin < bins; ++bin) power[bin] += norm(lines[bin]);
  }
  for (std::size_t d = 0; d < delay.count; ++d) {
    const double cycles = delay.at(d) * band.frequency.step;
    const double place = (cycles - std::floor(cycles)) * static_cast<double>(bins);
    const auto bin = static_cast<std::size_t>(place);
    column[d] += std::lerp(power[bin % bins], power[(bin + 1) % bins], place - std::floor(place));
  }
}

double median_near(std::span<const double> column, std::size_t middle, std::size_t reach) {
  const std::size_t count = std::min(2 * reach + 1, column.size());
  const auto part =
      column.subspan(std::min(middle - std::min(middle, reach), column.size() - count), count);
  std::vector<double> near(part.begin(), part.end());
  const auto median = near.begin() + std::ssize(near) / 2;
  std::ranges::nth_element(near, median);
  return *median;
}

/// Where the peak lies beside a row, in rows, by a parabola through the logarithms.
double peak_offset(std::span<const double> column, std::size_t row) {
  if (row == 0 || row + 1 == column.size()) return 0;
  const double before = std::log(column[row - 1] / column[row]);
  const double after = std::log(column[row + 1] / column[row]);
  const double offset = (before - after) / (2 * (before + after));
  return before + after < 0 && std::isfinite(offset) ? std::clamp(offset, -1.0, 1.0) : 0;
}

/// The row in each column that maximises Σ ln P - (width × jump)² / 2, by dynamic programming.
std::vector<std::size_t> best_path(const Spectrogram& spectrogram, double width,
                                   std::size_t first) {
  const std::size_t columns = spectrogram.frequency.count;
  const std::size_t rows = spectrogram.delay.count;
  const double per_row = width * spectrogram.delay.step;
  const auto reach = static_cast<std::size_t>(longest_jump / per_row);
  // Below this, power tells nothing, and so it must not steer the path.
  const double least = 1e-9 * std::ranges::max(spectrogram.power) + 1e-300;
  std::vector<double> score(rows);
  std::vector<std::uint32_t> came_from(columns * rows);
  for (std::size_t k = first; k < columns; ++k) {
    std::vector<double> next(rows, -HUGE_VAL);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t from = row - std::min(row, reach); from <= std::min(row + reach, rows - 1);
           ++from) {
        const double jump = per_row * (static_cast<double>(from) - static_cast<double>(row));
        if (const double total = score[from] - jump * jump / 2; total > next[row]) {
          next[row] = total;
          came_from[k * rows + row] = static_cast<std::uint32_t>(from);
        }
      }
      next[row] += std::log(spectrogram.column(k)[row] + least);
    }
    score = std::move(next);
  }
  std::vector<std::size_t> path(columns, std::ranges::max_element(score) - score.begin());
  for (std::size_t k = columns - 1; k > 0; --k)
    path[k - 1] = k > first ? came_from[k * rows + path[k]] : path[k];
  return path;
}

}  // namespace

Window::Window(const Axis& samples, double centre, double width)
    : first(samples.first_from(centre - width / 2)) {
  for (std::size_t k = first; k < samples.first_from(centre + width / 2); ++k)
    sum += weights.emplace_back((1 + std::cos(2 * pi * (samples.at(k) - centre) / width)) / 2);
}

Spectrogram spectrogram_of(std::span<const Chirps> bands, const Axis& frequency, const Axis& delay,
                           double width) {
  Spectrogram all{frequency, delay, std::vector<double>(frequency.count * delay.count),
                  std::vector<double>(frequency.count)};
  for (std::size_t k = 0; k < frequency.count; ++k) {
    const auto column = std::span(all.power).subspan(k * delay.count, delay.count);
    const double centre = frequency.at(k);
    double weight = 0;
    for (const Chirps& band : bands) {
      const Axis& own = band.frequency;
      if (centre < own.low - own.step || centre > own.high() + own.step) continue;
      const Window window(own, centre, width);
      add_column(band, window, width, delay, column);
      const auto chirps = static_cast<double>(band.rows.size());
      all.chirps[k] = std::max(all.chirps[k], chirps);
      weight += chirps * window.sum * window.sum;
    }
    for (double& power : column) power = weight > 0 ? power / weight : 0;
  }
  return all;
}

Ridge follow_ridge(const Spectrogram& spectrogram, double width, std::size_t first) {
  const std::vector<std::size_t> path = best_path(spectrogram, width, first);
  double strongest = 0;
  for (std::size_t k = first; k < path.size(); ++k)
    strongest = std::max(strongest, spectrogram.column(k)[path[k]]);
  const auto reach = static_cast<std::size_t>(noise_reach / (width * spectrogram.delay.step));
  Ridge ridge{std::vector<double>(path.size()), std::vector<bool>(path.size())};
  for (std::size_t k = 0; k < path.size(); ++k) {
    ridge.delay[k] = spectrogram.delay.at(path[k]);
    if (k < first || spectrogram.chirps[k] == 0) continue;
    const std::span<const double> column = spectrogram.column(k);
    ridge.delay[k] += spectrogram.delay.step * peak_offset(column, path[k]);
    const double noise =
        median_near(column, path[k], reach) * (1 + echo_margin / std::sqrt(spectrogram.chirps[k]));
    ridge.is_echo[k] = column[path[k]] > std::max(noise, faintest_ridge * strongest);
  }
  return ridge;
}

}  // namespace yeecho
