#include "solver/signal/reflection.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "solver/core/fft.hpp"
#include "solver/signal/decay_criterion.hpp"
#include "solver/signal/goertzel.hpp"

namespace yeecho {
namespace {

/// The continuous phase of goertzel(), up to a multiple of 2 pi. The frequencies asked for can be
/// many radians apart, so it is followed along a spectrum whose neighbours differ by at most pi/2.
std::vector<double> phase_guide(std::span<const double> signal, std::span<const double> omega_dts) {
  // The signal is real, so one FFT of half the length takes its even and its odd samples.
  const std::size_t half = std::bit_ceil((signal.size() + rough_stride - 1) / rough_stride);
  std::vector<Complex> pairs(half);
  for (std::size_t n = 0, k = 0; n < signal.size(); n += 2 * rough_stride, ++k)
    pairs[k] = {signal[n], n + rough_stride < signal.size() ? signal[n + rough_stride] : 0};
  const std::vector<Complex> both = fft(pairs, Exponent::plus);
  const double spacing = pi / static_cast<double>(rough_stride * half);
  const double mean_rise =
      spacing * static_cast<double>(signal.size()) / 2;  // Of a delay mid-record.

  const auto [lowest, highest] = std::ranges::minmax(omega_dts);
  const auto first = static_cast<std::size_t>(lowest / spacing);
  const Complex twiddle_step = std::polar(1.0, rough_stride * spacing);
  Complex twiddle = std::polar(1.0, rough_stride * spacing * static_cast<double>(first) - pi / 2);
  std::vector<double> dense;
  for (std::size_t bin = first; bin <= static_cast<std::size_t>(highest / spacing) + 1; ++bin) {
    const Complex here = both[bin % half];
    const Complex mirrored = std::conj(both[(half - bin % half) % half]);
    const double phase = std::arg((here + mirrored) + (here - mirrored) * twiddle);
    dense.push_back(dense.empty() ? phase : nearest_branch(phase, dense.back() + mean_rise));
    twiddle *= twiddle_step;
  }
  std::vector<double> guide;
  for (const double omega_dt : omega_dts) {
    const auto bin = static_cast<std::size_t>(omega_dt / spacing);
    guide.push_back(std::lerp(dense[bin - first], dense[bin - first + 1],
                              omega_dt / spacing - static_cast<double>(bin)));
  }
  return guide;
}

}  // namespace

Reflection reflection_of(Echo echo, const PulseShape& pulse, std::span<const double> frequencies,
                         std::size_t taper, double first_phase) {
  const std::size_t count = echo.time.size();
  for (std::size_t k = 0; k < std::min(taper, count); ++k) {
    const double weight =
        DecayCriterion::taper(static_cast<double>(k) / static_cast<double>(taper));
    echo.co[count - 1 - k] *= weight;
    echo.cross[count - 1 - k] *= weight;
  }
  std::vector<double> moment(count);
  for (std::size_t k = 0; k < count; ++k) moment[k] = echo.time[k] * echo.co[k];

  const double rate = echo_rate(pulse);
  std::vector<double> omega_dts;
  for (const double frequency : frequencies) omega_dts.push_back(2 * pi * frequency / rate);
  Reflection reflection{{frequencies.begin(), frequencies.end()},
                        goertzel(echo.co, omega_dts),
                        goertzel(echo.cross, omega_dts),
                        phase_guide(echo.co, omega_dts),
                        {}};
  const std::vector<Complex> moments = goertzel(moment, omega_dts);

  for (std::size_t k = 0; k < frequencies.size(); ++k) {
    // The pulse's spectrum is real, so the delay is the echo's own:
    // Re(∫ t E exp(iwt) dt / ∫ E exp(iwt) dt).
    reflection.group_delay.push_back((moments[k] / reflection.co[k]).real());
    const double start_phase = 2 * pi * frequencies[k] * echo.time.front();
    const Complex scale = std::polar(1 / (rate * pulse.spectrum(frequencies[k])), start_phase);
    reflection.co[k] *= scale;
    reflection.cross[k] *= scale;
    reflection.phase[k] =
        nearest_branch(std::arg(reflection.co[k]), reflection.phase[k] + start_phase);
  }
  const double lowest =
      reflection.phase[std::ranges::min_element(frequencies) - frequencies.begin()];
  for (double& phase : reflection.phase) phase += nearest_branch(lowest, first_phase) - lowest;
  return reflection;
}

}  // namespace yeecho
