#include "solver/analysis/ridge.hpp"

#include <algorithm>
#include <bit>

#include "solver/core/fft.hpp"

namespace yeecho {
namespace {

/// The window is padded to this many times its length, so that its spectrum can be interpolated.
constexpr double padding = 2;

// These delays are in units of 1 / width.
/// A steady echo's power lies within this distance of the ridge.
constexpr double ridge_reach = 2;
/// From one column to the next, the ridge moves by no more than this.
constexpr double longest_jump = 8;
/// The noise is the median of the power within this distance of the ridge.
constexpr double noise_reach = 16;

/// An echo exceeds the noise by this many times its scatter,
constexpr double echo_margin = 8;
/// and has at least this fraction of the strongest echo's power.
constexpr double faintest_ridge = 3e-4;
/// Power that comes after the ridge counts from this fraction of all power on.
constexpr double least_later = 0.05;
/// From so many times the ridge's delay on it may be a second bounce, so it must be this fraction.
constexpr double second_bounce = 1.5;
constexpr double least_beyond_bounce = 0.25;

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
    const auto at = [&](std::size_t next) { return power[(bin + next - 1) & (bins - 1)]; };
    // A cubic through four bins. Next to a zero of the power it could fall below that.
    const double u = place - std::floor(place);
    const double bend =
        (2 - u) * (at(0) - 2 * at(1) + at(2)) + (1 + u) * (at(1) - 2 * at(2) + at(3));
    const double line = at(1) + u * (at(2) - at(1));
    column[d] += std::max(line - u * (1 - u) * bend / 6, line / 2);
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

/// Turbulence and a flat profile spread a late echo thinly, so that an earlier one can outshine it.
double lateness_of(std::span<const double> column, const Axis& delays, double ridge, double width,
                   double chirps, double latest) {
  std::vector<double> sorted(column.begin(), column.end());
  const auto quartile = sorted.begin() + std::ssize(sorted) / 4;
  std::ranges::nth_element(sorted, quartile);
  const double noise = *quartile * (1 + echo_margin / std::sqrt(chirps)) * (1 + 2 / chirps);
  const auto lateness_until = [&](double end, double least) {
    double all = 0, later = 0, moment = 0;
    for (std::size_t row = delays.first_from(ridge / 3),
                     last = delays.first_from(std::min(end, latest));
         row < last; ++row) {
      const double power = std::max(column[row] - noise, 0.0);
      all += power;
      moment += power * (delays.at(row) - ridge);
      if (delays.at(row) > ridge + ridge_reach / width) later += power;
    }
    return later == 0 ? 0
                      : std::clamp(later / all / least - 1, 0.0, 1.0) * std::max(moment / all, 0.0);
  };
  return std::max(lateness_until(second_bounce * ridge + ridge_reach / width, least_later),
                  lateness_until(latest, least_beyond_bounce));
}

/// The row in each column that maximises Σ ln P - (width × jump)² / 2, by dynamic programming.
std::vector<std::size_t> best_path(const Spectrogram& spectrogram, double width, std::size_t first,
                                   std::size_t lowest, std::size_t rows) {
  const std::size_t columns = spectrogram.frequency.count;

  const double per_row = width * spectrogram.delay.step;
  const auto reach = static_cast<std::size_t>(longest_jump / per_row);
  // Below this, power tells nothing, and so it must not steer the path.
  const double least = 1e-9 * std::ranges::max(spectrogram.power) + 1e-300;
  std::vector<double> penalty(2 * reach + 1);
  for (std::size_t j = 0; j < penalty.size(); ++j)
    penalty[j] = std::pow(per_row * (static_cast<double>(j) - static_cast<double>(reach)), 2) / 2;
  // The scores of each column, with `reach` rows on each side that no path takes.
  const std::size_t padded = rows + 2 * reach;
  std::vector<double> scores((columns + 1) * padded, -HUGE_VAL);
  std::fill_n(&scores[first * padded + reach], rows, 0.0);
  for (std::size_t k = first; k < columns; ++k) {
    const double* score = &scores[k * padded];
    double* next = &scores[(k + 1) * padded + reach];
    for (std::size_t j = 0; j < penalty.size(); ++j) {
#pragma omp simd
      for (std::size_t row = lowest; row < rows; ++row) {
        const double total = score[row + j] - penalty[j];
        next[row] = total > next[row] ? total : next[row];
      }
    }
    for (std::size_t row = lowest; row < rows; ++row)
      next[row] += std::log(spectrogram.column(k)[row] + least);
  }
  const auto last = std::span(scores).subspan(columns * padded + reach, rows);
  std::vector<std::size_t> path(columns, std::ranges::max_element(last) - last.begin());
  for (std::size_t k = columns - 1; k > 0; --k) {
    const auto total = [&](std::size_t j) { return scores[k * padded + path[k] + j] - penalty[j]; };
    std::size_t best = reach;
    for (std::size_t j = 0; k > first && j < penalty.size(); ++j)
      best = total(j) > total(best) ? j : best;
    path[k - 1] = path[k] + best - reach;
  }
  return path;
}

}  // namespace

Window::Window(const Axis& samples, double centre, double width)
    : first(samples.first_from(centre - width / 2)) {
  const std::size_t end = samples.first_from(centre + width / 2);
  weights.reserve(end - first);
  // Turning a phasor costs less than a cosine at each sample.
  const Complex turn = std::polar(1.0, 2 * pi * samples.step / width);
  Complex phasor = std::polar(1.0, 2 * pi * (samples.at(first) - centre) / width);
  for (std::size_t k = first; k < end; ++k, phasor *= turn)
    sum += weights.emplace_back((1 + phasor.real()) / 2);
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

Ridge follow_ridge(const Spectrogram& spectrogram, double width, std::size_t first,
                   const std::optional<std::pair<double, double>>& delays) {
  const Axis& rows = spectrogram.delay;
  const std::vector<std::size_t> path =
      best_path(spectrogram, width, std::min(first, spectrogram.frequency.count),
                delays ? rows.first_from(delays->first) : 0,
                delays ? rows.first_from(delays->second) : rows.count);
  double strongest = 0;
  for (std::size_t k = first; k < path.size(); ++k)
    strongest = std::max(strongest, spectrogram.column(k)[path[k]]);
  const auto reach = static_cast<std::size_t>(noise_reach / (width * spectrogram.delay.step));
  Ridge ridge{std::vector<double>(path.size()), std::vector<bool>(path.size()),
              std::vector<double>(path.size())};
  for (std::size_t k = 0; k < path.size(); ++k) {
    ridge.delay[k] = spectrogram.delay.at(path[k]);
    if (k < first || spectrogram.chirps[k] == 0) continue;
    const std::span<const double> column = spectrogram.column(k);
    ridge.delay[k] += spectrogram.delay.step * peak_offset(column, path[k]);
    const double noise =
        median_near(column, path[k], reach) * (1 + echo_margin / std::sqrt(spectrogram.chirps[k]));
    ridge.is_echo[k] = column[path[k]] > std::max(noise, faintest_ridge * strongest);
    ridge.lateness[k] = lateness_of(column, spectrogram.delay, ridge.delay[k], width,
                                    spectrogram.chirps[k], delays ? delays->second : HUGE_VAL);
  }
  return ridge;
}

}  // namespace yeecho
