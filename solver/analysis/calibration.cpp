#include "solver/analysis/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "solver/analysis/demodulation.hpp"
#include "solver/analysis/least_squares.hpp"
#include "solver/analysis/spectrum.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;
using Row = std::vector<Complex>;

/// The reference may fall short of its band by this fraction at each end.
constexpr double reference_shortfall = 0.002;
/// It has an echo over at least this fraction of its band.
constexpr double least_lit_fraction = 0.8;
/// The search for its ridge takes no more delays than this.
constexpr double most_delays = 4096;
/// A line is a fixed reflection if it has this much of its fraction of the power with the plasma
/// too.
constexpr double lasting_fraction = 0.15;
/// If all lines last, the wall is the last that has this fraction of the strongest one's amplitude.
constexpr double wall_fraction = 0.2;
/// Other lines count from this fraction on,
constexpr double line_fraction = 0.01;
/// if they also exceed the noise this many times.
constexpr double noise_margin = 5;
constexpr std::size_t most_lines = 8;
/// The knots of a line's envelope are this fraction of the window's width apart.
constexpr double knot_spacing = 0.75;
/// Behind a line with more than this delay in seconds, the window alone keeps an image away.
constexpr double longest_short_line = 2e-9;

/// The mean of the chirps, once each has been turned to the phase of the first.
Row coherent_mean(const Chirps& chirps) {
  Row mean(chirps.frequency.count);
  for (const Row& row : chirps.rows) {
    Complex overlap;
    for (std::size_t k = 0; k < row.size(); ++k) overlap += chirps.rows.front()[k] * conj(row[k]);
    const Complex turn = std::polar(1 / static_cast<double>(chirps.rows.size()), arg(overlap));
    for (std::size_t k = 0; k < row.size(); ++k) mean[k] += turn * row[k];
  }
  return mean;
}

/// exp(i phase) of the strongest echo, at each sample. It holds the dispersion of the waveguide.
Row carrier_of(const Chirps& reference, double width) {
  const Axis& samples = reference.frequency;
  const double longest = std::min(reference.longest_delay(), most_delays / (8 * width));
  const Axis columns = Axis::spanning(samples.low, samples.high(), width / 8);
  const Axis delays = Axis::spanning(reference.has_q ? -longest : 0, longest, 1 / (4 * width));
  const Ridge ridge = follow_ridge(spectrogram_of({&reference, 1}, columns, delays, width), width);
  if (static_cast<double>(std::ranges::count(ridge.is_echo, true)) <
      least_lit_fraction * static_cast<double>(columns.count))
    throw InputError(
        reference.name,
        "has no clear echo across its band, only noise; give a chirp off a metal wall");
  const Numbers rough = phase_of(smoothed(ridge.delay, 16), columns);
  const Numbers phase = Demodulator({&reference, 1}, columns, 2 * width).refine(rough).phase;
  // The delay is interpolated, since the corners of an interpolated phase would stay in the line.
  const Numbers delay = smoothed(delay_of(phase, columns), 4);
  Numbers at_samples(samples.count);
  for (std::size_t k = 0; k < samples.count; ++k)
    at_samples[k] = columns.interpolate(delay, samples.at(k));
  Row carrier(samples.count);
  std::ranges::transform(phase_of(at_samples, samples), carrier.begin(),
                         [](double angle) { return std::polar(1.0, angle); });
  return carrier;
}

struct Line {
  double delay;  ///< After the strongest echo.
  double amplitude;
};

/// The echoes of a demodulated reference, strongest first and at least `apart` from each other.
std::vector<Line> lines_of(const Row& slow, const Axis& samples, double earliest, double apart) {
  const Numbers window = hann_window(slow.size());
  Row piece(std::bit_ceil(4 * slow.size()));
  for (std::size_t k = 0; k < slow.size(); ++k) piece[k] = slow[k] * window[k];
  const Row spectrum = fft(piece, Exponent::minus);
  std::vector<Line> bins;
  for (std::size_t bin = 0; bin < spectrum.size(); ++bin) {
    const double cycles = static_cast<double>(bin) / static_cast<double>(spectrum.size());
    const double delay = (cycles - std::round(cycles)) / samples.step;
    if (delay >= earliest) bins.push_back({delay, std::abs(spectrum[bin])});
  }
  std::ranges::sort(bins, std::greater(), &Line::amplitude);
  const double least = std::max(line_fraction * bins.front().amplitude,
                                noise_margin * bins[bins.size() / 2].amplitude);
  std::vector<Line> lines{bins.front()};
  for (const Line& bin : bins) {
    if (bin.amplitude < least || lines.size() == most_lines) break;
    if (std::ranges::all_of(
            lines, [&](const Line& line) { return std::abs(line.delay - bin.delay) > apart; }))
      lines.push_back(bin);
  }
  return lines;
}

/// Fits all lines at once, each with a cubic spline as its envelope. Filtering them apart would
/// bias the ends of the band.
std::vector<Row> separate(const Row& slow, const Axis& samples, const std::vector<Line>& lines,
                          double spacing) {
  const double pieces = std::ceil((samples.high() - samples.low) / spacing);
  const std::size_t knots = static_cast<std::size_t>(pieces) + 3;
  const auto terms_at = [&](std::size_t k) {
    const std::vector<LinearFit::Term> splines = spline_terms(k, samples.count, pieces);
    std::vector<LinearFit::Term> terms;
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const Complex wave =
          std::polar(1.0, 2 * pi * lines[line].delay * (samples.at(k) - samples.low));
      for (const auto& [knot, height] : splines)
        terms.push_back({line * knots + knot, height * wave});
    }
    return terms;
  };
  LinearFit fit(lines.size() * knots);
  for (std::size_t k = 0; k < slow.size(); ++k) fit.add(terms_at(k), slow[k]);
  const Row heights = fit.solve();
  std::vector<Row> echoes(lines.size(), Row(slow.size()));
  for (std::size_t k = 0; k < slow.size(); ++k) {
    for (const auto& [unknown, factor] : terms_at(k))
      echoes[unknown / knots][k] += heights[unknown] * factor;
  }
  return echoes;
}

/// The fraction of a chirp's power that goes as `echo` does.
double fraction_in(const Row& row, const Row& carrier, const Row& echo) {
  Complex overlap;
  double own = 0;
  double other = 0;
  for (std::size_t k = 0; k < row.size(); ++k) {
    overlap += row[k] * conj(carrier[k] * echo[k]);
    own += norm(row[k]);
    other += norm(echo[k]);
  }
  return own > 0 ? norm(overlap) / (own * other) : 0;
}

/// The wall is the strongest line that the plasma hides. That tells a faint wall from a second
/// bounce.
std::size_t wall_among(const std::vector<Line>& lines, const std::vector<Row>& echoes,
                       const Row& carrier, const Row& reference, const Chirps& chirps) {
  for (std::size_t line = 0; line < lines.size(); ++line) {
    double with_plasma = 0;
    for (const Row& row : chirps.rows)
      with_plasma +=
          fraction_in(row, carrier, echoes[line]) / static_cast<double>(chirps.rows.size());
    if (with_plasma < lasting_fraction * fraction_in(reference, carrier, echoes[line])) return line;
  }
  std::size_t last = 0;
  for (std::size_t k = 1; k < lines.size(); ++k) {
    if (lines[k].amplitude > wall_fraction * lines.front().amplitude &&
        lines[k].delay > lines[last].delay)
      last = k;
  }
  return last;
}

}  // namespace

Chirps on_band_of(const Chirps& chirps, const Chirps& reference) {
  const Axis& own = chirps.frequency;
  const Axis& other = reference.frequency;
  const double slack = reference_shortfall * (own.high() - own.low);
  if (other.low <= own.low + slack && other.high() >= own.high() - slack)
    return resampled(reference, own);
  throw InputError(reference.name,
                   fmt::format("covers another band, {:.5g} to {:.5g} GHz, than {}, {:.5g} to "
                               "{:.5g} GHz; give each signal's own reference, in the same order",
                               other.low / 1e9, other.high() / 1e9, chirps.name, own.low / 1e9,
                               own.high() / 1e9));
}

Calibration calibrate(const Chirps& chirps, const Chirps& reference, double distance,
                      double width) {
  const Axis& samples = chirps.frequency;
  Chirps wall = reference;
  if (wall.has_q) wall.rows = {coherent_mean(wall)};
  wall.rows.resize(1);
  const Row carrier = carrier_of(wall, width);
  Row slow = wall.rows.front();
  for (std::size_t k = 0; k < slow.size(); ++k) slow[k] *= conj(carrier[k]);

  // Without Q, what lies at a negative raw delay is an image.
  double earliest = -HUGE_VAL;
  if (!wall.has_q)
    earliest = -arg(carrier.back() * conj(carrier[carrier.size() - 2])) / (2 * pi * samples.step);
  const double spacing = knot_spacing * width;
  const std::vector<Line> lines = lines_of(slow, samples, std::min(earliest, 0.0), 1.5 / spacing);
  const std::vector<Row> echoes = separate(slow, samples, lines, spacing);
  const std::size_t last = wall_among(lines, echoes, carrier, wall.rows.front(), chirps);

  Calibration calibration{Row(samples.count), Row(samples.count), distance};
  calibration.fixed_lines = std::ranges::count_if(
      lines, [&](const Line& line) { return line.delay < lines[last].delay; });
  for (std::size_t k = 0; k < samples.count; ++k) {
    const Complex mirror = -std::polar(1.0, 4 * pi * samples.at(k) * distance / speed_of_light);
    calibration.line[k] = carrier[k] * echoes[last][k] / mirror;
    // A later line has met the wall, so a plasma hides it.
    for (std::size_t line = 0; line < lines.size(); ++line) {
      if (lines[line].delay < lines[last].delay)
        calibration.fixed[k] += echoes[line][k] / echoes[last][k] * mirror;
    }
  }
  return calibration;
}

Calibration calibrate(const Chirps& chirps, const Instrument& instrument) {
  if (chirps.frequency.low <= instrument.guide_cutoff) {
    throw InputError(
        chirps.name,
        fmt::format("starts at {:.5g} GHz, below the config's instrument.waveguide.cutoff_hz; "
                    "correct that, or give a --reference",
                    chirps.frequency.low / 1e9));
  }
  Calibration calibration;
  for (const double frequency : chirps.frequency.values()) {
    calibration.line.push_back(instrument.line(frequency) * (chirps.has_q ? 1 : 0.5));
    calibration.fixed.push_back(instrument.fixed_echo(frequency));
  }
  return calibration;
}

void apply(const Calibration& calibration, Chirps& chirps) {
  const std::size_t count = chirps.frequency.count;
  chirps.wall = calibration.wall;
  const double line_delay =
      arg(calibration.line[count / 2 + 1] * conj(calibration.line[count / 2])) /
      (2 * pi * chirps.frequency.step);
  if (!chirps.has_q && line_delay < longest_short_line) remove_images(chirps);
  if (!chirps.has_q && line_delay < -0.1 * longest_short_line) chirps.fold = -line_delay;
  // Without a taper, a part of the plasma's echo would pass for a fixed reflection.
  const Numbers taper = hann_window(count);
  // Each chirp takes a factor that is a straight line in the frequency.
  const auto place = [&](std::size_t k) {
    return static_cast<double>(k) / static_cast<double>(count) - 0.5;
  };
  std::array<double, 3> gram{};
  Row per_line(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double weight = taper[k] * norm(calibration.fixed[k]);
    gram = {gram[0] + weight, gram[1] + weight * place(k), gram[2] + weight * place(k) * place(k)};
    per_line[k] = 1.0 / calibration.line[k];
  }
  const double determinant = gram[0] * gram[2] - gram[1] * gram[1];
  for (Row& row : chirps.rows) {
    Complex level, slope;
    for (std::size_t k = 0; k < count; ++k) {
      row[k] *= per_line[k];
      const Complex overlap = taper[k] * conj(calibration.fixed[k]) * row[k];
      level += overlap;
      slope += overlap * place(k);
    }
    for (std::size_t k = 0; k < count && determinant > 0; ++k)
      row[k] -=
          calibration.fixed[k] *
          (gram[2] * level - gram[1] * slope + place(k) * (gram[0] * slope - gram[1] * level)) /
          determinant;
  }
}

}  // namespace yeecho
