#include "solver/core/fft.hpp"

#include <unsupported/Eigen/FFT>

namespace yeecho {

std::vector<Complex> fft(std::span<const Complex> x, Exponent sign) {
  if (x.size() < 2) return {x.begin(), x.end()};
  // It keeps the plan of each size. Making one costs more than using it, and a sweep asks for the
  // same few sizes again and again.
  thread_local Eigen::FFT<double> transform({}, Eigen::FFT<double>::Unscaled);
  std::vector<Complex> spectrum(x.size());
  if (sign == Exponent::plus) {
    transform.inv(spectrum.data(), x.data(), std::ssize(x));
  } else {
    transform.fwd(spectrum.data(), x.data(), std::ssize(x));
  }
  return spectrum;
}

}  // namespace yeecho
