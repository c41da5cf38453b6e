#include "solver/signal/decay_criterion.hpp"

#include <algorithm>
#include <cmath>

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

DecayCriterion::DecayCriterion(const PulseShape& pulse, double looser)
    : accuracy_(std::max(usual_accuracy, looser)),
      resolution_(echo_rate(pulse) / rough_stride / size),
      frequencies_(bins_of(pulse.band(), resolution_)),
      launched_(frequencies_.size()),
      transform_(transform_at(frequencies_, resolution_ * size)) {
  for (std::size_t k = 0; k < launched_.size(); ++k)
    launched_[k] = resolution_ * size * pulse.spectrum(frequencies_[k]);
}

double DecayCriterion::taper(double fraction) {
  return fraction - (8 * std::sin(2 * pi * fraction) - std::sin(4 * pi * fraction)) / (12 * pi);
}

bool DecayCriterion::advance(const Echo& echo) {
  if (checked_ + hop > echo.co.size()) return false;
  checked_ += hop;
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
    std::vector<double> window = window_weights();
    const std::size_t before_start = size - std::min(size, end / rough_stride);
    std::fill_n(window.begin(), before_start, 0);
    for (std::size_t k = before_start; k < size; ++k)
      window[k] *= field[end - (size - k) * rough_stride];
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
