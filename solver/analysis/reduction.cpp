#include "solver/analysis/reduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "solver/analysis/demodulation.hpp"
#include "solver/core/spacing.hpp"
#include "solver/experiment/waveform.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

// As multiples of the window's width:
/// the least echo that is not refused,
constexpr double shortest_echo = 2;
/// and the top of the band that is dropped, because the window is cut short there.
constexpr double dropped_top = 0.25;

// In units of 1 / width:
/// a single detector's echo must be this far from its fold,
constexpr double least_beat = 1;
/// and an echo that fades more than `deepest_fading` must grow later by this much across the band.
constexpr double least_rise = 0.3;
constexpr double deepest_fading = 0.65;

/// Bridges the gaps that are shorter than a window, and then drops the echoes that are.
std::vector<bool> tidied(std::vector<bool> is_echo) {
  const auto window = static_cast<std::size_t>(1 / Layout::column_step);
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

/// A phase between its samples, by a parabola through the nearest three.
double phase_at(const Numbers& phase, const Axis& axis, double frequency) {
  const std::size_t k =
      std::clamp<std::size_t>(axis.first_from(frequency - axis.step / 2), 1, axis.count - 2);
  const double u = (frequency - axis.at(k)) / axis.step;
  const double bend = std::clamp(u, -1.0, 1.0) * (phase[k + 1] - 2 * phase[k] + phase[k - 1]);
  return phase[k] + u * (phase[k + 1] - phase[k - 1] + bend) / 2;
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
      arriving[k] = phase_at(phase, frequency, frequency.at(k) + band.rate * late) -
                    pi * band.rate * late * late;
    }
  }
  return arriving;
}

/// A phase that was summed from its steps slips where two echoes interfere. This gives it back that
/// of the signal, as averaged over `width` samples.
void tie_to(std::vector<Complex> signal, double width, Numbers& phase) {
  for (std::size_t k = 0; k < phase.size(); ++k) signal[k] *= std::polar(1.0, -phase[k]);
  double slip = 0;
  for (std::size_t k = 0; const Complex left : smoothed(signal, width))
    phase[k++] += slip = nearest_branch(std::arg(left), slip);
}

/// A jackknife's variance is itself noisy. Where it is below its mean over a window, that mean
/// counts.
Numbers steadied(Numbers errors) {
  Numbers variance(errors.size());
  for (std::size_t k = 0; k < errors.size(); ++k)
    variance[k] = std::isnan(errors[k]) ? 0 : errors[k] * errors[k];
  variance = smoothed(variance, 1 / Layout::result_step);
  for (std::size_t k = 0; k < errors.size(); ++k)
    errors[k] = std::max(errors[k], std::sqrt(variance[k]));
  return errors;
}

/// From the median of the second differences over half a window, which a few peaks do not change.
double roughness_of(const Echoes& echoes) {
  const Numbers& delay = echoes.delay;
  constexpr auto lag = static_cast<std::size_t>(0.5 / Layout::result_step);
  Numbers bends{0};
  for (std::size_t k = lag; k + lag < delay.size(); ++k) {
    const double bend = std::abs(delay[k - lag] - 2 * delay[k] + delay[k + lag]);
    if (echoes.flag[k] == Flag::good && std::isfinite(bend)) bends.push_back(bend);
  }
  std::ranges::sort(bends);
  constexpr double median_of_normal = 0.674;
  return bends[bends.size() / 2] / (median_of_normal * std::sqrt(6));
}

/// The phase of a delay in each column, on the frequencies of the results.
Numbers rough_phase(const Numbers& delay, const Axis& columns, const Axis& frequency) {
  const Numbers smooth = smoothed(delay, 1 / Layout::column_step);
  Numbers rough(frequency.count);
  for (std::size_t k = 0; k < frequency.count; ++k)
    rough[k] = columns.interpolate(smooth, frequency.at(k));
  return phase_of(rough, frequency);
}

/// Takes a simulated echo at as few samples as its delays allow, and reduces it as the chirps were.
Probe probe_for(Layout layout, double start, double latest_echo) {
  const double longest = 1.3 * latest_echo + 4 / layout.width;
  layout.delays.count = std::max<std::size_t>(layout.delays.first_from(longest), 3);
  const Axis samples =
      Axis::spanning(layout.frequency.low, layout.frequency.high(),
                     layout.frequency.step / std::ceil(longest * layout.frequency.step));
  return {samples.values(), layout.width / 2, [=](std::vector<Complex> echo) {
            const Chirps chirp{"", samples, {std::move(echo)}};
            const Ridge ridge = follow_ridge(
                spectrogram_of({&chirp, 1}, layout.columns, layout.delays, layout.width),
                layout.width, layout.columns.first_from(start));
            return Demodulator({&chirp, 1}, layout.frequency, layout.width)
                .refine(rough_phase(ridge.delay, layout.columns, layout.frequency))
                .phase;
          }};
}

/// A single detector folds negative beats onto positive ones. The delay rises with the frequency,
/// so up to where the ridge last nears a beat of zero, it may be such an image.
double folded_below(std::span<const Chirps> bands, const Layout& layout, const Ridge& ridge) {
  double highest = 0;
  for (const Chirps& band : bands) {
    for (std::size_t k = layout.columns.first_from(band.frequency.low);
         band.fold && k < layout.columns.first_from(band.frequency.high()); ++k) {
      if (ridge.is_echo[k] && ridge.delay[k] - *band.fold < least_beat / layout.width)
        highest = layout.columns.at(k) + layout.width / 2;
    }
  }
  return highest;
}

/// The same power against the frequency that arrives, in a chirp of this rate.
Spectrogram as_arriving(const Spectrogram& launched, double rate) {
  Spectrogram arriving = launched;
  const Axis& columns = launched.frequency;
  Numbers row(columns.count);
  for (std::size_t d = 0; d < launched.delay.count; ++d) {
    for (std::size_t k = 0; k < columns.count; ++k) row[k] = launched.column(k)[d];
    for (std::size_t k = 0; k < columns.count; ++k) {
      const double heard_at = columns.at(k) + rate * launched.delay.at(d);
      arriving.power[k * launched.delay.count + d] =
          heard_at >= columns.low && heard_at <= columns.high() ? columns.interpolate(row, heard_at)
                                                                : 0;
    }
  }
  return arriving;
}

/// Noise in a narrow band of beats fades fully, as few echoes do, and its delay does not rise.
bool is_narrow_noise(const Demodulator::Echo& echo, const Ridge& ridge, double width) {
  const auto third = std::ssize(ridge.delay) / 3;
  const double rise = (std::reduce(ridge.delay.end() - third, ridge.delay.end()) -
                       std::reduce(ridge.delay.begin(), ridge.delay.begin() + third)) /
                      static_cast<double>(third);
  return echo.fading > deepest_fading && rise < least_rise / width;
}

}  // namespace

Spectrogram up_to(const Spectrogram& all, double longest) {
  Spectrogram part{all.frequency, all.delay, {}, all.chirps};
  part.delay.count = std::max<std::size_t>(all.delay.first_from(longest), 1);
  for (std::size_t k = 0; k < all.frequency.count; ++k)
    std::ranges::copy(all.column(k).first(part.delay.count), std::back_inserter(part.power));
  return part;
}

Reduction reduce(std::span<const Chirps> bands, const Layout& layout, const Search& search,
                 const std::optional<Band>& fringe_search) {
  const auto& [width, columns, delays, frequency] = layout;
  Reduction found{
      {frequency.values(), {}, {}, {}}, {}, {}, {}, spectrogram_of(bands, columns, delays, width)};
  Echoes& echoes = found.echoes;
  if (search.first_fringe) {
    echoes.fringe = given_fringe(*search.first_fringe);
  } else if (fringe_search) {
    echoes.fringe = find_first_fringe(bands, *fringe_search, delays, width);
  }
  const double start = echoes.fringe ? echoes.fringe->frequency : frequency.low;
  const std::size_t first_column = columns.first_from(start);
  const Ridge ridge = follow_ridge(found.spectrogram, width, first_column, search.delays);
  const std::vector<bool> is_echo = tidied(ridge.is_echo);
  std::size_t clear = 0;
  for (std::size_t k = 0; k < columns.count; ++k) {
    if (!is_echo[k] || !ridge.is_echo[k]) continue;
    ++clear;
    found.latest_echo = std::max(found.latest_echo, ridge.delay[k]);
  }
  if (static_cast<double>(clear) * Layout::column_step < shortest_echo) {
    const auto [earliest, latest] = search.delays.value_or(std::pair(0.0, delays.high()));
    throw NoEcho(
        bands.front().name,
        fmt::format("shows no echo above its noise, at delays from {:.3g} to {:.3g} ns; check the "
                    "columns, --q-sign and {}",
                    earliest * 1e9, latest * 1e9,
                    search.delays ? "--delays"
                    : bands.front().wall
                        ? "--reference-distance"
                        : "whether a waveguide adds its delay, which needs a --reference"));
  }

  const Numbers rough = rough_phase(ridge.delay, columns, frequency);
  const Demodulator demodulator(bands, frequency, width);
  const double last = bands.back().frequency.high() - dropped_top * width;
  const auto finished = [&](const Numbers& phase) {
    Numbers kept = as_arriving(phase, frequency, bands);
    for (std::size_t k = 0; k < frequency.count; ++k) {
      if (frequency.at(k) < start || frequency.at(k) > last) kept[k] = NAN;
    }
    return kept;
  };
  Demodulator::Echo echo = demodulator.refine(rough);
  if (is_narrow_noise(echo, ridge, width))
    throw NoEcho(bands.front().name,
                 fmt::format("shows no echo above its noise. The strongest signal, at {:.3g} ns, "
                             "looks like noise in a narrow band of beats; check the "
                             "reference and --q-sign, or look for the echo elsewhere with --delays",
                             1e9 * ridge.delay[columns.count / 2]));
  echoes.phase = finished(echo.phase);
  echoes.delay = delay_of(echoes.phase, frequency);
  echoes.probe = probe_for(layout, start, found.latest_echo);
  echoes.late_phase = rough_phase(ridge.lateness, columns, frequency);
  echoes.chirps = bands.front().rows.size();
  for (const Numbers& phase : demodulator.replicates(rough)) {
    echoes.replicates.push_back(finished(phase));
    found.delay_replicates.push_back(delay_of(echoes.replicates.back(), frequency));
  }
  if (demodulator.jackknife().is_by_chirps())
    echoes.with_more_noise = finished(demodulator.from_even_samples(rough));
  found.folded_below = folded_below(bands, layout, ridge);
  for (std::size_t k = 0; k < frequency.count; ++k) {
    const std::size_t column = std::clamp(columns.first_from(frequency.at(k) - columns.step / 2),
                                          first_column, columns.count - 1);
    const bool is_heard =
        is_echo[column] && std::isfinite(echoes.delay[k]) && frequency.at(k) > found.folded_below;
    echoes.flag.push_back(is_heard ? Flag::good : Flag::no_echo);
  }
  echoes.roughness = roughness_of(echoes);
  // In a field that rises inwards, the right-hand cutoff keeps moving in across a plateau.
  flag_delay_peaks(echoes, width, !fringe_search);
  if (bands.front().wall) flag_bare_wall(echoes, *bands.front().wall);
  echoes.drift_phase = phase_of(demodulator.drift(echo.phase, echoes.flag), frequency);
  found.delay_error = steadied(jackknife_errors(found.delay_replicates, frequency.count));
  // At the first fringe the delay peaks, and the window blurs that peak.
  for (std::size_t k = 0;
       k < frequency.count && echoes.fringe && frequency.at(k) < start + width / 2; ++k)
    found.delay_error[k] =
        std::hypot(found.delay_error[k],
                   echoes.delay[k] * std::pow(1 - 2 * (frequency.at(k) - start) / width, 2) / 2);
  found.amplitude = std::move(echo.amplitude);
  return found;
}

std::pair<Reflection, Spectrogram> reduce_clean(std::span<const double> time,
                                                const Channel& channel, double depth,
                                                double full_echo) {
  constexpr std::size_t steps = 200;
  // The receiver's own error is a few times smaller than this fraction of a full echo.
  constexpr double faintest_beat = 1e-3;
  const double span = channel.frequency.back() - channel.frequency.front();
  const Axis samples{std::min(channel.frequency.front(), channel.frequency.back()),
                     std::abs(span) / static_cast<double>(time.size() - 1), time.size()};
  const Axis results{samples.low, std::abs(span) / steps, steps + 1};
  Chirps chirp{"", samples, {channel.co}, true, span / (time.back() - time.front())};
  if (span < 0) std::ranges::reverse(chirp.rows.front());
  const Layout layout({&chirp, 1}, depth, {});
  const Spectrogram spectrogram = spectrogram_of({&chirp, 1}, results, layout.delays, layout.width);
  // Without noise, the window needs to hold only one sample. But a fast receiver also hears earlier
  // frequencies that still ring. So it holds one sample of a usual record, or of the shortest one
  // that has all delays of the spectrogram.
  const double needed_step =
      std::min(std::abs(span) / fewest_chirp_samples, 0.5 / layout.delays.high());
  const double width = 4 * std::max(samples.step, needed_step);
  Demodulator::Echo echo = Demodulator({&chirp, 1}, samples, width).refine(Numbers(samples.count));
  tie_to(chirp.rows.front(), width / samples.step / 2, echo.phase);
  const Numbers phase = as_arriving(echo.phase, samples, {&chirp, 1});

  Reflection reflection{evenly_spaced(samples.low, samples.high(), results.count)};
  for (const double frequency : reflection.frequency) {
    // A slope over one step of the results averages the receiver's error away.
    const double low = std::max(frequency - results.step / 2, samples.low);
    const double high = std::min(frequency + results.step / 2, samples.high());
    const double delay =
        (phase_at(phase, samples, high) - phase_at(phase, samples, low)) / (2 * pi * (high - low));
    const double heard_at = frequency + chirp.rate * delay;
    const std::size_t near = std::min(samples.first_from(heard_at), samples.count - 1);
    const bool is_heard = heard_at >= samples.low && heard_at <= samples.high() &&
                          echo.amplitude[near] >= faintest_beat * full_echo;
    const double own = is_heard ? phase_at(phase, samples, frequency) : NAN;
    const std::size_t sample = span < 0 ? samples.count - 1 - near : near;
    reflection.phase.push_back(own);
    reflection.group_delay.push_back(is_heard ? delay : NAN);
    reflection.co.push_back(samples.interpolate(echo.amplitude, heard_at) *
                            Complex(std::cos(own), std::sin(own)));
    reflection.cross.push_back(reflection.co.back() * channel.cross[sample] / channel.co[sample]);
  }
  return {std::move(reflection), as_arriving(spectrogram, chirp.rate)};
}

}  // namespace yeecho
