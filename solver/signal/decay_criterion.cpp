#include "solver/signal/decay_criterion.hpp"

#include <algorithm>
#include <cmath>

#include "solver/core/fft.hpp"

namespace yeecho {
namespace {

constexpr double usual_accuracy = 1e-3;
/// A window that adds less than this fraction of the accuracy to the reflection is silent.
constexpr double silent_fraction = 0.1;

/// The samples that a window takes.
constexpr std::size_t size = 2 * DecayCriterion::hop / rough_stride;

/// A sine to the fourth power, which keeps out the slow waves that linger next to a cutoff just
/// beyond the band.
const std::vector<double>& window_weights() {
  static const std::vector<double> weights = [] {
    std::vector<double> all(size);
    for (std::size_t k = 0; k < size; ++k)
      all[k] = std::pow(std::sin(pi * static_cast<double>(k) / size), 4);
    return all;
  }();
  return weights;
}

}  // namespace

DecayCriterion::DecayCriterion(const PulseShape& pulse, double looser)
    : pulse_(pulse), accuracy_(std::max(usual_accuracy, looser)) {}

double DecayCriterion::taper(double fraction) {
  return fraction - (8 * std::sin(2 * pi * fraction) - std::sin(4 * pi * fraction)) / (12 * pi);
}

bool DecayCriterion::advance(const Echo& echo) {
  if (checked_ + hop > echo.co.size()) return false;
  checked_ += hop;
  if (above(silent_fraction * accuracy_, echo, checked_)) {
    if (echo_has_begun_) longest_gap_ = std::max(longest_gap_, silent_hops_);
    echo_has_begun_ = true;
    silent_hops_ = 0;
  } else {
    ++silent_hops_;
  }
  return true;
}

std::optional<Band> DecayCriterion::still_arriving(const Echo& echo) const {
  return above(accuracy_, echo, echo.co.size());
}

std::optional<Band> DecayCriterion::above(double level, const Echo& echo, std::size_t end) const {
  // Both polarizations go through one transform.
  const std::vector<double>& weights = window_weights();
  std::vector<Complex> window(size);
  double bound = 0;  // No bin can hold more.
  for (std::size_t k = size - std::min(size, end / rough_stride); k < size; ++k) {
    const std::size_t sample = end - (size - k) * rough_stride;
    window[k] = weights[k] * Complex(echo.co[sample], echo.cross[sample]);
    bound += std::abs(window[k].real()) + std::abs(window[k].imag());
  }
  const Band band = pulse_.band();
  const double rate = echo_rate(pulse_) / rough_stride;
  // A pulse's spectrum is weakest at the ends of its band.
  if (bound <= level * rate * std::min(pulse_.spectrum(band.low), pulse_.spectrum(band.high)))
    return std::nullopt;

  const std::vector<Complex> spectrum = fft(window, Exponent::plus);
  const double spacing = rate / size;
  std::optional<Band> found;
  const auto first = std::max<std::size_t>(std::lround(band.low / spacing), 1);
  const auto last = static_cast<std::size_t>(std::lround(band.high / spacing));
  for (std::size_t bin = first; bin <= last; ++bin) {
    const double frequency = std::clamp(static_cast<double>(bin) * spacing, band.low, band.high);
    const double amplitude =
        std::sqrt((std::norm(spectrum[bin]) + std::norm(spectrum[size - bin])) / 2);
    if (amplitude > level * rate * pulse_.spectrum(frequency))
      found = Band{found ? found->low : frequency, frequency};
  }
  return found;
}

}  // namespace yeecho
