#pragma once
// The spectrogram of noisy chirps, and the echo's ridge in it.

#include <span>

#include "solver/analysis/chirps.hpp"

namespace yeecho {

struct Spectrogram {
  Axis frequency;
  Axis delay;
  std::vector<double> power;   ///< (frequency, delay); 1 on the ridge of a total reflection.
  std::vector<double> chirps;  ///< How many were averaged in each column.

  [[nodiscard]] std::span<const double> column(std::size_t k) const {
    return std::span(power).subspan(k * delay.count, delay.count);
  }
};

/// The samples of one band under a Hann window.
struct Window {
  std::size_t first = 0;
  std::vector<double> weights;
  double sum = 0;

  /// `width` is the full one. The band's ends cut the window short.
  Window(const Axis& samples, double centre, double width);
};

/// The power under a window of this width, as the mean over the chirps of all bands.
Spectrogram spectrogram_of(std::span<const Chirps> bands, const Axis& frequency, const Axis& delay,
                           double width);

struct Ridge {
  std::vector<double> delay;  ///< For each column.
  std::vector<bool> is_echo;  ///< Whether it stands clear of the noise there.
  /// How much later than the ridge the power arrives on average, where much of it is off the ridge.
  std::vector<double> lateness;
};

/// The path from column `first` on that has the most power and the fewest jumps (Varela, Manso and
/// Silva 2006). `width` is that of the spectrogram's window. It stays within any `delays`.
Ridge follow_ridge(const Spectrogram& spectrogram, double width, std::size_t first = 0,
                   const std::optional<std::pair<double, double>>& delays = {});

/// A Hann average over `width` values. It is shorter at the ends.
template <class T>
std::vector<T> smoothed(const std::vector<T>& values, double width) {
  const auto reach = static_cast<std::size_t>(width / 2);
  const Window window({0, 1, 2 * reach + 1}, static_cast<double>(reach), width);
  std::vector<T> smooth(values.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    double sum = 0;
    for (std::size_t i = 0, at = k + window.first - reach; i < window.weights.size(); ++i, ++at) {
      if (at >= values.size()) continue;  // Before the first value, it has wrapped around.
      smooth[k] += values[at] * window.weights[i];
      sum += window.weights[i];
    }
    smooth[k] /= sum;
  }
  return smooth;
}

}  // namespace yeecho
