#include "solver/receiver/echo_watch.hpp"

#include <algorithm>
#include <cmath>

#include "solver/model/constants.hpp"

namespace yeecho {
namespace {

constexpr std::size_t size = 2 * EchoWatch::hop;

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

double EchoWatch::fade(double share) {
  return share - (8 * std::sin(2 * pi * share) - std::sin(4 * pi * share)) / (12 * pi);
}

bool EchoWatch::look(const Echo& echo) {
  if (seen_ + hop > echo.co.size()) return false;
  seen_ += hop;
  if (louder_than(1e-4, echo, seen_)) {
    if (heard_) longest_pause_ = std::max(longest_pause_, quiet_);
    heard_ = true;
    quiet_ = 0;
  } else {
    ++quiet_;
  }
  return true;
}

std::optional<Band> EchoWatch::still_arriving(const Echo& echo) const {
  return louder_than(1e-3, echo, echo.co.size());
}

std::optional<Band> EchoWatch::louder_than(double level, const Echo& echo, std::size_t end) const {
  // Both polarizations go through one transform.
  const std::vector<double>& weights = window_weights();
  std::vector<Complex> window(size);
  for (std::size_t k = size - std::min(size, end); k < size; ++k) {
    window[k] = weights[k] * Complex(echo.co[end + k - size], echo.cross[end + k - size]);
  }
  const std::vector<Complex> spectrum = fft(window, Exponent::plus);

  const PulseShape shape(pulse_);
  const double rate = echo_rate(pulse_);
  const double spacing = rate / size;
  std::optional<Band> loud;
  const auto first = std::max<std::size_t>(std::lround(pulse_.low / spacing), 1);
  const auto last = static_cast<std::size_t>(std::lround(pulse_.high / spacing));
  for (std::size_t bin = first; bin <= last; ++bin) {
    const double frequency =
        std::clamp(static_cast<double>(bin) * spacing, pulse_.low, pulse_.high);
    const double amplitude =
        std::sqrt((std::norm(spectrum[bin]) + std::norm(spectrum[size - bin])) / 2);
    if (amplitude > level * rate * shape.spectrum(frequency))
      loud = Band{loud ? loud->low : frequency, frequency};
  }
  return loud;
}

}  // namespace yeecho
