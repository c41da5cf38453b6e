// The mirror reflection lies at a shift of 0. Turbulence broadens it, but alike to both sides. So
// it cancels in P(f) - P(-f), as the receiver's noise does, and the peak is fitted to that
// difference.
//
// A peak that overlaps its own image is poorly determined by the difference. So unless a mirror
// reflection is expected or seen, the peak is fitted to P(f) itself.

#include "solver/analysis/doppler_peak.hpp"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>
#include <optional>

#include "solver/analysis/least_squares.hpp"
#include "solver/core/constants.hpp"
#include "solver/core/fft.hpp"

namespace yeecho {
namespace {

constexpr std::size_t fewest_doppler_samples = 16;
/// The window rises over this fraction of the record at each end.
constexpr double taper_fraction = 0.25;
/// One side of the spectrum is the stronger if it leads by this many standard deviations.
constexpr double significant_lead = 4.5;
/// Below this fraction of the highest bin, a spectrum is the leakage of the window.
constexpr double leakage_level = 1e-7;
/// A mirror reflection is taken to be there if it raises the log-likelihood by this.
constexpr double significant_gain = 8;
/// No real peak is a Gaussian below this fraction of its height, so its wings weigh no more.
constexpr double wing_level = 0.05;
/// A mirror reflection with less than this fraction of the power cannot pull the peak.
constexpr double harmless_mirror = 0.02;
/// The few bins of a mirror reflection tell its level poorly, so it counts this many times more.
constexpr double mirror_doubt = 2;
constexpr double fitted_widths = 5;
/// A weaker peak is below the rounding of a solver.
constexpr double faintest_peak = 1e-12;
/// A fit with less than this fraction of its power at its own centre lies between two peaks.
constexpr double hollow_fraction = 0.3;

/// The power in each bin of a record's spectrum, without its mean.
struct Periodogram {
  explicit Periodogram(std::span<const Complex> signal)
      : size(static_cast<std::ptrdiff_t>(std::bit_ceil(2 * signal.size()))) {
    const auto count = static_cast<double>(signal.size());
    std::vector<double> window(signal.size());
    double sum = 0, squares = 0, fourths = 0;
    Complex mean;
    for (std::size_t k = 0; k < signal.size(); ++k) {
      const double from_end =
          (static_cast<double>(std::min(k, signal.size() - 1 - k)) + 0.5) / count;
      window[k] = std::pow(std::sin(pi / 2 * std::min(from_end / taper_fraction, 1.0)), 2);
      sum += window[k];
      squares += std::pow(window[k], 2);
      fourths += std::pow(window[k], 4);
      mean += window[k] * signal[k];
    }
    std::vector<Complex> padded(size);
    for (std::size_t k = 0; k < signal.size(); ++k)
      padded[k] = window[k] * (signal[k] - mean / sum);
    for (const Complex& line : fft(padded, Exponent::plus))
      powers.push_back(norm(line) / (squares * static_cast<double>(size)));
    alike = static_cast<double>(size) * fourths / (squares * squares);
  }

  [[nodiscard]] double at(std::ptrdiff_t bin) const { return powers[bin & (size - 1)]; }
  [[nodiscard]] double total() const { return std::reduce(powers.begin(), powers.end()); }

  std::ptrdiff_t size;
  std::vector<double> powers;
  double alike = 1;  ///< So many bins are worth one independent value.
};

/// In bins.
struct Gaussian {
  double centre = 0;
  double width = 1;
  double height = 0;
  double centre_error = NAN;

  [[nodiscard]] double at(double bin) const {
    return height * std::exp(-std::pow((bin - centre) / width, 2) / 2);
  }
  /// By the centre in widths, and by the logarithms of the width and of the height.
  [[nodiscard]] std::array<double, 3> slopes(double bin) const {
    const double away = (bin - centre) / width;
    return {at(bin) * away, at(bin) * away * away, at(bin)};
  }
};

double median_lead(const Periodogram& spectrum, std::ptrdiff_t first, std::ptrdiff_t count) {
  std::vector<double> leads(count);
  for (std::ptrdiff_t k = 0; k < count; ++k)
    leads[k] = spectrum.at(first + k) - spectrum.at(-first - k);
  std::ranges::nth_element(leads, leads.begin() + count / 2);
  return leads[count / 2];
}

/// The stretch of bins in which one side leads the other by the most power. It takes logarithms and
/// medians, so that the few huge bins of a mirror reflection count like any others.
std::optional<Gaussian> stronger_side(const Periodogram& spectrum) {
  const std::ptrdiff_t half = spectrum.size / 2;
  const double floor = leakage_level * std::ranges::max(spectrum.powers);
  std::vector<double> sums{0};
  for (std::ptrdiff_t bin = 1; bin < half; ++bin)
    sums.push_back(sums.back() +
                   std::log((spectrum.at(bin) + floor) / (spectrum.at(-bin) + floor)));
  std::optional<Gaussian> best;
  for (auto count = static_cast<std::ptrdiff_t>(2 * spectrum.alike); count < half;
       count += count / 2) {
    const auto bins = static_cast<double>(count);
    // The logarithm of the ratio of two bins has the variance pi²/3.
    const double chance = pi * std::sqrt(spectrum.alike / (3 * bins));
    for (std::ptrdiff_t first = 0; first + count < half; first += count / 8 + 1) {
      const auto ratio = [&](std::ptrdiff_t from, std::ptrdiff_t length) {
        return (sums[from + length] - sums[from]) / static_cast<double>(length);
      };
      const double side = ratio(first, count) > 0 ? 1 : -1;
      const double weakest_third = std::min(side * ratio(first, count / 3),
                                            side * ratio(first + count - count / 3, count / 3));
      if (!(side * ratio(first, count) > significant_lead * chance &&
            weakest_third > side * ratio(first, count) / 2))
        continue;
      // A Gaussian gives the most over four widths, where its median is 0.4 of its height.
      const double lead = median_lead(spectrum, first + 1, count) * side;
      if (lead <= 0) continue;
      const Gaussian found{side * (static_cast<double>(first) + (bins + 1) / 2), bins / 4,
                           lead / 0.4};
      if (!best || found.height * found.width > best->height * best->width) best = found;
    }
  }
  return best;
}

Gaussian from_moments(const Periodogram& spectrum, double noise) {
  double sum = 0, first = 0, second = 0;
  for (std::ptrdiff_t bin = -spectrum.size / 2; bin < spectrum.size / 2; ++bin) {
    const double power = std::max(spectrum.at(bin) - 4 * noise, 0.0);
    sum += power;
    first += power * static_cast<double>(bin);
    second += power * static_cast<double>(bin * bin);
  }
  const double width = std::sqrt(std::max(second / sum - std::pow(first / sum, 2), 1.0));
  return {first / sum, width, sum / (width * std::sqrt(2 * pi))};
}

/// Fits a Gaussian to P(f) - P(-f), or to P(f) less the noise.
class PeakFit {
 public:
  PeakFit(const Periodogram& spectrum, std::optional<double> noise, const Gaussian& start)
      : spectrum_(spectrum), noise_(noise), peak_(start), first_width_(start.width) {
    constexpr int rounds = 8;
    for (int round = 0; round < rounds && weigh_bins(); ++round) improve();
    if (weigh_bins()) find_error();
  }

  [[nodiscard]] const Gaussian& peak() const { return peak_; }

  /// From the bins themselves, but from the Gaussian where a mirror reflection drowns them.
  [[nodiscard]] double power() const {
    double sum = peak_.height * peak_.width * std::sqrt(2 * pi);
    for (const Bin& bin : bins_)
      sum += (bin.value - model(peak_, bin.place)) / (1 + std::pow(bin.mirror / peak_.height, 2));
    return sum;
  }

  /// Its likelihood is that of a mean of exponentially spread values.
  [[nodiscard]] bool is_hollow() const {
    double found = 0, expected = 0, count = 0;
    for (const Bin& bin : bins_) {
      if (std::abs(bin.place - peak_.centre) > peak_.width / 2) continue;
      found += spectrum_.at(std::lround(bin.place));
      expected += peak_.at(bin.place);
      count += 1 / spectrum_.alike;
    }
    const double ratio = found / expected;
    return ratio < hollow_fraction && count * (ratio - 1 - std::log(ratio)) > significant_gain;
  }

 private:
  struct Bin {
    double place;
    double value;
    double mirror;  ///< The power on the other side, if that is subtracted.
    double scatter;
    double weight;
  };

  [[nodiscard]] double model(const Gaussian& peak, double place) const {
    return peak.at(place) - (noise_ ? 0 : peak.at(-place));
  }

  /// A bin scatters by as much as its mean. Returns whether there are enough of them.
  bool weigh_bins() {
    bins_.clear();
    if (!std::isfinite(peak_.centre + peak_.width + peak_.height)) return false;
    const double last = static_cast<double>(spectrum_.size) / 2 - 1;
    const double reach = fitted_widths * std::max(peak_.width, first_width_) + spectrum_.alike;
    const auto low =
        std::lround(std::clamp(peak_.centre - reach, noise_ || peak_.centre < 0 ? -last : 1, last));
    const auto high = std::lround(
        std::clamp(peak_.centre + reach, -last, noise_ || peak_.centre > 0 ? last : -1));
    const auto near = std::lround(2 * spectrum_.alike);
    for (std::ptrdiff_t bin = low; bin <= high; ++bin) {
      double mirror = 0;
      for (std::ptrdiff_t k = bin - near; !noise_ && k <= bin + near; ++k)
        mirror += spectrum_.at(-k) / static_cast<double>(2 * near + 1);
      const auto place = static_cast<double>(bin);
      const double scatter =
          std::hypot(std::max(model(peak_, place), 0.0) + noise_.value_or(mirror), mirror);
      bins_.push_back({place, spectrum_.at(bin) - noise_.value_or(spectrum_.at(-bin)), mirror,
                       scatter, 1 / (scatter + mirror_doubt * mirror + wing_level * peak_.height)});
    }
    return bins_.size() > 3;
  }

  [[nodiscard]] Columns jacobian(const Gaussian& peak) const {
    Columns columns(3);
    for (const Bin& bin : bins_) {
      const std::array own = peak.slopes(bin.place), image = peak.slopes(-bin.place);
      for (std::size_t k = 0; k < 3; ++k)
        columns[k].push_back(bin.weight * (own[k] - (noise_ ? 0 : image[k])));
    }
    return columns;
  }

  void improve() {
    const auto moved = [start = peak_](const std::vector<double>& by) {
      return Gaussian{start.centre + (by[0] - 1) * start.width, start.width * std::exp(by[1] - 1),
                      start.height * std::exp(by[2] - 1)};
    };
    const auto residuals = [&](const std::vector<double>& by) {
      std::vector<double> all;
      all.reserve(bins_.size());
      for (const Bin& bin : bins_)
        all.push_back(bin.weight * (model(moved(by), bin.place) - bin.value));
      return all;
    };
    const auto slopes = [&](const std::vector<double>& by) {
      Columns columns = jacobian(moved(by));
      for (double& slope : columns[0]) slope /= std::exp(by[1] - 1);
      return columns;
    };
    // The weights come from the last Gaussian, so a long step could leave them behind.
    std::vector<double> step = minimise(residuals, slopes, {1, 1, 1}).unknowns;
    const double length = std::hypot(step[0] - 1, step[1] - 1, step[2] - 1);
    for (double& part : step) part = 1 + (part - 1) / std::max(2 * length, 1.0);
    peak_ = moved(step);
  }

  void find_error() {
    const Columns slopes = jacobian(peak_);
    const std::vector<double> inverse = inverse_gram(slopes).front();
    double variance = 0;
    for (std::size_t i = 0; i < bins_.size(); ++i) {
      double pull = 0;
      for (std::size_t k = 0; k < 3; ++k) pull += inverse[k] * slopes[k][i];
      variance += spectrum_.alike * std::pow(pull * bins_[i].weight * bins_[i].scatter, 2);
    }
    // A peak that is barely resolved may seem narrower than it is.
    const double unresolved = spectrum_.alike / (4 * peak_.width + spectrum_.alike);
    peak_.centre_error = std::hypot(peak_.width * std::sqrt(variance * (1 + 2 * unresolved)),
                                    spectrum_.alike * unresolved / 2);
  }

  const Periodogram& spectrum_;
  std::optional<double> noise_;
  Gaussian peak_;
  double first_width_;
  std::vector<Bin> bins_;
};

/// From the weakest quarter of the bins on the quieter side of the receiver's band. Those of noise
/// are spread exponentially.
double noise_of(const Periodogram& spectrum) {
  double quartile = HUGE_VAL;
  for (const int side : {-1, 1}) {
    std::vector<double> powers;
    for (std::ptrdiff_t bin = 1; bin < 2 * spectrum.size / 5; ++bin)
      powers.push_back(spectrum.at(side * bin));
    std::ranges::sort(powers);
    quartile = std::min(quartile, powers[powers.size() / 4]);
  }
  return quartile / std::log(4.0 / 3);
}

/// How much likelier the bins of the peak and its image are with a Gaussian mirror reflection
/// beside `peak`, than with `alone`.
double gain_from_mirror(const Periodogram& spectrum, double noise, const Gaussian& peak,
                        const Gaussian& alone) {
  double sum = 0, second = 0;
  for (std::ptrdiff_t k = 1; k < spectrum.size / 2; ++k) {
    const std::ptrdiff_t bin = peak.centre > 0 ? -k : k;
    const double power =
        std::max(spectrum.at(bin) - peak.at(static_cast<double>(bin)) - 4 * noise, 0.0);
    sum += 2 * power;
    second += 2 * power * static_cast<double>(k * k);
  }
  const double width = sum > 0 ? std::sqrt(second / sum) : 1;
  const Gaussian mirror{0, width, sum / (width * std::sqrt(2 * pi))};
  const double floor = noise + wing_level * peak.height;
  double gain = 0;
  for (std::ptrdiff_t bin = -spectrum.size / 2; bin < spectrum.size / 2; ++bin) {
    const auto place = static_cast<double>(bin);
    if (std::abs(std::abs(place) - std::abs(peak.centre)) > 3 * peak.width) continue;
    const double power = spectrum.at(bin) + floor - noise;
    const double one = alone.at(place) + floor, two = peak.at(place) + mirror.at(place) + floor;
    gain += std::log(one / two) + power / one - power / two;
  }
  return gain / spectrum.alike;
}

}  // namespace

DopplerPeak doppler_peak(std::span<const Complex> signal, double sample_rate, double mirror_power) {
  if (signal.size() < fewest_doppler_samples) return {};
  const Periodogram spectrum(signal);
  if (!(spectrum.total() > 0)) return {};
  std::optional<PeakFit> fit;
  if (const std::optional<Gaussian> start = stronger_side(spectrum))
    fit.emplace(spectrum, std::nullopt, *start);
  if (!(mirror_power > harmless_mirror * spectrum.total())) {
    const double noise = noise_of(spectrum);
    const PeakFit alone(spectrum, noise, from_moments(spectrum, noise));
    const bool has_mirror =
        fit && std::abs(fit->peak().centre) > 1.5 * fit->peak().width &&
        !(gain_from_mirror(spectrum, noise, fit->peak(), alone.peak()) < significant_gain);
    if (!has_mirror) fit.emplace(alone);
  }
  if (!fit || !(fit->peak().centre_error < static_cast<double>(spectrum.size) / 8) ||
      !(fit->power() > faintest_peak) || fit->is_hollow())
    return {};
  const double bin = sample_rate / static_cast<double>(spectrum.size);
  return {bin * fit->peak().centre, bin * fit->peak().centre_error, bin * fit->peak().width,
          fit->power()};
}

}  // namespace yeecho
