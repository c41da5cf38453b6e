#include "solver/signal/decay_criterion.hpp"

#include <algorithm>
#include <cmath>

namespace yeecho {
namespace {

constexpr double usual_accuracy = 1e-3;
/// A window that adds less than this fraction of the accuracy to the reflection is silent.
constexpr double silent_fraction = 0.1;

/// A sine to the fourth power, which keeps out the slow waves that linger next to a cutoff just
/// beyond the band.
std::vector<double> window_weights(std::size_t hop) {
  std::vector<double> weights(2 * hop);
  for (std::size_t k = 1; k <= hop; ++k) {
    const double sine = std::sin(pi / 2 * static_cast<double>(k) / static_cast<double>(hop));
    weights[k] = weights[2 * hop - k] = (sine * sine) * (sine * sine);
  }
  return weights;
}

/// The multiples of `spacing` in a band, with its ends in the place of the outermost.
std::vector<double> bins_of(const Band& band, double spacing) {
  std::vector<double> frequencies;
  for (auto bin = std::max(std::lround(band.low / spacing), 1L);
       bin <= std::lround(band.high / spacing); ++bin)
    frequencies.push_back(std::clamp(static_cast<double>(bin) * spacing, band.low, band.high));
  return frequencies;
}

Goertzel transform_at(std::vector<double> frequencies, double rate) {
  for (double& frequency : frequencies) frequency *= 2 * pi / rate;
  return Goertzel(frequencies);
}

}  // namespace

DecayCriterion::DecayCriterion(const PulseShape& pulse, double rate, double looser)
    : accuracy_(std::max(usual_accuracy, looser)),
      weights_(window_weights(std::lround(rate * hop_time(pulse)))),
      resolution_(rate / static_cast<double>(weights_.size())),
      frequencies_(bins_of(pulse.band(), resolution_)),
      launched_(frequencies_.size()),
      transform_(transform_at(frequencies_, rate)) {
  for (std::size_t k = 0; k < launched_.size(); ++k)
    launched_[k] = rate * pulse.spectrum(frequencies_[k]);
}

double DecayCriterion::taper(double fraction) {
  return fraction - (8 * std::sin(2 * pi * fraction) - std::sin(4 * pi * fraction)) / (12 * pi);
}

bool DecayCriterion::advance(const Echo& echo) {
  if (checked_ + hop() > echo.co.size()) return false;
  checked_ += hop();
  audible_ = above(silent_fraction * accuracy_, echo, checked_);
  if (audible_) {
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
  const auto spectrum_of = [&](const std::vector<double>& field) {
    std::vector<double> window(weights_.size());
    for (std::size_t back = std::min(window.size(), end); back > 0; --back)
      window[window.size() - back] = weights_[window.size() - back] * field[end - back];
    return transform_(window);
  };
  const std::vector<Complex> co = spectrum_of(echo.co);
  const std::vector<Complex> cross = spectrum_of(echo.cross);
  std::optional<Band> found;
  for (std::size_t k = 0; k < frequencies_.size(); ++k) {
    if (norm(co[k]) + norm(cross[k]) > std::pow(level * launched_[k], 2))
      found = Band{found ? found->low : frequencies_[k], frequencies_[k]};
  }
  return found;
}

}  // namespace yeecho
