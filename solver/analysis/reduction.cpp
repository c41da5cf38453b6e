#include "solver/analysis/reduction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/analysis/demodulation.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

constexpr double usual_width = 2e9;
/// All bands together are between these numbers of windows wide.
constexpr double fewest_windows = 5;
constexpr double most_windows = 100;
/// A window holds at least this many samples.
constexpr double fewest_window_samples = 24;

// As multiples of the window's width:
/// the step of the results,
constexpr double result_step = 1.0 / 20;
/// the distance between the spectrogram's columns,
constexpr double column_step = 1.0 / 8;
/// the least echo that is not refused,
constexpr double shortest_echo = 2;
/// and the top of the band that is dropped, because the window is cut short there.
constexpr double dropped_top = 0.25;

/// Echoes are looked for up to this many round trips of light along the line of sight,
constexpr double most_round_trips = 6;
/// but over at least this many times 1 / width, so that most of the spectrogram shows the noise.
constexpr double least_delays = 32;

/// Bridges the gaps that are shorter than a window, and then drops the echoes that are.
std::vector<bool> tidied(std::vector<bool> is_echo) {
  const auto window = static_cast<std::size_t>(1 / column_step);
  for (const bool kind : {false, true}) {
    for (std::size_t first = 0, end = 0; first < is_echo.size(); first = end) {
      while (end < is_echo.size() && is_echo[end] == is_echo[first]) ++end;
      const bool is_inner = first > 0 && end < is_echo.size();
      if (is_echo[first] != kind || end - first >= window || !(kind || is_inner)) continue;
      for (std::size_t k = first; k < end; ++k) is_echo[k] = !kind;
    }
  }
  return is_echo;
}

/// While f is being launched, f - rate × delay arrives, and the beat's phase exceeds that echo's by
/// pi rate delay². This gives the phase against the frequency that arrives.
Numbers as_arriving(const Numbers& phase, const Axis& frequency, std::span<const Chirps> bands) {
  const Numbers delay = delay_of(phase, frequency);
  Numbers arriving = phase;
  for (const Chirps& band : bands) {
    for (std::size_t k = frequency.first_from(band.frequency.low); k < frequency.count; ++k) {
      double late = delay[k];
      for (int pass = 0; pass < 2; ++pass)
        late = frequency.interpolate(
            delay, std::clamp(frequency.at(k) + band.rate * late, frequency.low, frequency.high()));
      arriving[k] = frequency.interpolate(phase, frequency.at(k) + band.rate * late) -
                    pi * band.rate * late * late;
    }
  }
  return arriving;
}

/// A jackknife's variance is itself noisy. Where it is below its mean over a window, that mean
/// counts.
Numbers steadied(Numbers errors) {
  Numbers variance(errors.size());
  for (std::size_t k = 0; k < errors.size(); ++k)
    variance[k] = std::isnan(errors[k]) ? 0 : errors[k] * errors[k];
  variance = smoothed(variance, 1 / result_step);
  for (std::size_t k = 0; k < errors.size(); ++k)
    errors[k] = std::max(errors[k], std::sqrt(variance[k]));
  return errors;
}

Spectrogram up_to(const Spectrogram& all, double longest) {
  Spectrogram part{all.frequency, all.delay, {}, all.chirps};
  part.delay.count = all.delay.first_from(longest);
  for (std::size_t k = 0; k < all.frequency.count; ++k)
    std::ranges::copy(all.column(k).first(part.delay.count), std::back_inserter(part.power));
  return part;
}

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

Reduction reduce(std::span<const Chirps> bands, double depth,
                 const std::optional<Band>& fringe_search) {
  const double width = window_width(bands);
  const double low = bands.front().frequency.low;
  const double high = bands.back().frequency.high();
  double longest = std::max(most_round_trips * 2 * depth / speed_of_light, least_delays / width);
  for (const Chirps& band : bands) longest = std::min(longest, band.longest_delay());
  const Axis delays = Axis::spanning(0, longest, 1 / (4 * width));
  const Axis columns = Axis::spanning(low, high, column_step * width);
  const Spectrogram spectrogram = spectrogram_of(bands, columns, delays, width);

  Echoes echoes;
  if (fringe_search) echoes.fringe = find_first_fringe(bands, *fringe_search, delays, width);
  const double start = echoes.fringe ? echoes.fringe->frequency : low;
  const std::size_t first_column = columns.first_from(start);
  const Ridge ridge = follow_ridge(spectrogram, width, first_column);
  const std::vector<bool> is_echo = tidied(ridge.is_echo);
  std::size_t clear = 0;
  for (std::size_t k = 0; k < columns.count; ++k) clear += is_echo[k] && ridge.is_echo[k] ? 1 : 0;
  if (static_cast<double>(clear) * column_step < shortest_echo) {
    throw InputError(
        bands.front().name,
        fmt::format("shows no echo above its noise, at delays from 0 to {:.3g} ns; check the "
                    "columns, --q-sign and {}",
                    longest * 1e9,
                    bands.front().wall
                        ? "--reference-distance"
                        : "whether a waveguide adds its delay, which needs a --reference"));
  }

  const Axis frequency = Axis::spanning(low, high, result_step * width);
  const Numbers smooth = smoothed(ridge.delay, 1 / column_step);
  Numbers rough(frequency.count);
  for (std::size_t k = 0; k < frequency.count; ++k)
    rough[k] = columns.interpolate(smooth, frequency.at(k));
  rough = phase_of(rough, frequency);
  const Demodulator demodulator(bands, frequency, width);
  const auto finished = [&](const Numbers& phase) {
    Numbers kept = as_arriving(phase, frequency, bands);
    for (std::size_t k = 0; k < frequency.count; ++k) {
      if (frequency.at(k) < start || frequency.at(k) > high - dropped_top * width) kept[k] = NAN;
    }
    return kept;
  };
  Demodulator::Echo echo = demodulator.refine(rough);
  echoes.frequency = frequency.values();
  echoes.phase = finished(echo.phase);
  echoes.delay = delay_of(echoes.phase, frequency);
  std::vector<Numbers> other_delays;
  for (std::size_t part = 0; part < demodulator.jackknife().parts(); ++part) {
    echoes.replicates.push_back(finished(demodulator.refine(rough, part).phase));
    other_delays.push_back(delay_of(echoes.replicates.back(), frequency));
  }
  for (std::size_t k = 0; k < frequency.count; ++k) {
    const std::size_t column = std::clamp(columns.first_from(frequency.at(k) - columns.step / 2),
                                          first_column, columns.count - 1);
    echoes.flag.push_back(is_echo[column] && std::isfinite(echoes.delay[k]) ? Flag::good
                                                                            : Flag::no_echo);
  }
  flag_delay_peaks(echoes, width);
  if (bands.front().wall) flag_bare_wall(echoes, *bands.front().wall);
  Numbers delay_error = steadied(jackknife_errors(other_delays, frequency.count));
  // At the first fringe the delay peaks, and the window blurs that peak.
  for (std::size_t k = 0;
       k < frequency.count && echoes.fringe && frequency.at(k) < start + width / 2; ++k)
    delay_error[k] =
        std::hypot(delay_error[k],
                   echoes.delay[k] * std::pow(1 - 2 * (frequency.at(k) - start) / width, 2) / 2);
  const double shown =
      std::max(1.2 * std::ranges::max(ridge.delay), 4 * depth / speed_of_light) + 4 / width;
  return {std::move(echoes), std::move(other_delays), std::move(delay_error),
          std::move(echo.amplitude), up_to(spectrogram, shown)};
}

}  // namespace yeecho
