#include "solver/signal/phase_guide.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "solver/core/constants.hpp"
#include "solver/core/fft.hpp"
#include "solver/core/lagrange.hpp"

namespace yeecho {
namespace {

/// Where two echoes nearly cancel, the phase swings by up to pi within a bin. It is then followed
/// in so many steps, on a polynomial through so many bins on each side, which is right to 0.4%.
constexpr int steps_in_bin = 16;
constexpr int bins_aside = 6;

/// The shortest length, from `least` on, whose only factors are 2 and at most one 3 or 5.
std::size_t quick_length(std::size_t least) {
  const auto with = [least](std::size_t factor) {
    return factor * std::bit_ceil((least + factor - 1) / factor);
  };
  return std::min({with(1), with(3), with(5)});
}

/// The argument to within 0.08 rad, in a tenth of the time.
double rough_arg(Complex z) {
  const double extent = std::abs(z.real()) + std::abs(z.imag());
  return extent > 0 ? std::copysign(pi / 2 * (1 - z.real() / extent), z.imag()) : 0;
}

/// The phase at a `part` of the way from the bin `z[0]`, where it is `phase`, to the next.
double follow_bin(const Complex* z, double phase, double part) {
  const double next = nearest_branch(rough_arg(z[1]), phase);
  const bool dips = 3 * std::min(norm(z[0]), norm(z[1])) < std::max(norm(z[-1]), norm(z[2]));
  if (!dips && std::abs(next - phase) < 2) return std::lerp(phase, next, part);
  static const auto weights = lagrange_table<2 * bins_aside, steps_in_bin>();
  for (long step = 1; step <= std::lround(part * steps_in_bin); ++step) {
    const auto& own = weights.at(step);
    phase = nearest_branch(
        rough_arg(std::inner_product(own.begin(), own.end(), z + 1 - bins_aside, Complex())),
        phase);
  }
  return phase;
}

}  // namespace

std::vector<double> phase_guide(std::span<const double> signal, std::span<const double> omega_dts) {
  // The signal is real, so one FFT of half the length takes its even and its odd samples.
  const std::size_t half = quick_length(signal.size());
  std::vector<Complex> pairs(half);
  for (std::size_t n = 0, k = 0; n < signal.size(); n += 2, ++k)
    pairs[k] = {signal[n], n + 1 < signal.size() ? signal[n + 1] : 0};
  const std::vector<Complex> both = fft(pairs, Exponent::plus);
  const double spacing = pi / static_cast<double>(half);
  // With times counted from the middle of the record, one echo turns by at most pi/2 in a bin.
  const double middle = static_cast<double>(signal.size()) / 2;

  const auto [lowest, highest] = std::ranges::minmax(omega_dts);
  const double first = std::floor(lowest / spacing) - bins_aside;
  std::vector<Complex> bins(static_cast<std::size_t>(highest / spacing - first) + bins_aside + 2);
  const Complex twiddle_step = std::polar(1.0, spacing);
  const Complex centring_step = std::polar(1.0, -spacing * middle);
  Complex twiddle = std::polar(1.0, spacing * first - pi / 2);
  Complex centring = std::polar(1.0, -spacing * middle * first);
  std::size_t place =
      static_cast<std::size_t>(first + bins_aside * static_cast<double>(half)) % half;
  for (Complex& bin : bins) {
    const Complex here = both[place];
    const Complex mirrored = std::conj(both[place == 0 ? 0 : half - place]);
    bin = centring * ((here + mirrored) + (here - mirrored) * twiddle);
    twiddle *= twiddle_step;
    centring *= centring_step;
    if (++place == half) place = 0;
  }

  std::vector<double> phases(bins.size(), rough_arg(bins[bins_aside]));
  for (std::size_t k = bins_aside; k + bins_aside < bins.size(); ++k)
    phases[k + 1] = follow_bin(&bins[k], phases[k], 1);
  std::vector<double> guide;
  guide.reserve(omega_dts.size());
  for (const double omega_dt : omega_dts) {
    const double at = omega_dt / spacing - first;
    const auto k = static_cast<std::size_t>(at);
    guide.push_back(follow_bin(&bins[k], phases[k], at - std::floor(at)) + omega_dt * middle);
  }
  return guide;
}

}  // namespace yeecho
