#include "solver/signal/frozen/moment_spectrum.hpp"

#include <bit>

#include "solver/signal/iq_receiver.hpp"

namespace yeecho::frozen {
namespace {

std::vector<MomentSpectrum::Bin> bins_of(const Moments& moments) {
  std::vector<MomentSpectrum::Bin> bins(std::bit_ceil(moments.count));
  for (std::size_t k = 0; k < bins.size(); ++k) {
    const double fraction =
        static_cast<double>(k) / static_cast<double>(bins.size()) - (2 * k < bins.size() ? 0 : 1);
    const double offset = fraction * static_cast<double>(moments.oversampling);
    bins[k] = {.offset = offset * moments.setup.rate,
               .kept = std::erfc((std::abs(fraction) - edge_centre) / edge_width) / 2,
               .gain = IqReceiver::gain(offset)};
  }
  return bins;
}

}  // namespace

MomentSpectrum::MomentSpectrum(const Moments& of) : moments(of), bins(bins_of(of)) {}

double MomentSpectrum::most_power(const std::vector<Complex>& signal) const {
  double most = 0;
  for (std::size_t sample = 0; sample < moments.stretch.count; ++sample)
    most = std::max(most, norm(signal[moments.moment_of(sample)]));
  return most;
}

}  // namespace yeecho::frozen
