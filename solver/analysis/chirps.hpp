#pragma once
// The chirps of one band, as they were recorded and on evenly spaced frequencies.

#include <optional>
#include <string>
#include <vector>

#include "solver/core/complex.hpp"

namespace yeecho {

/// Evenly spaced values of a frequency or a delay.
struct Axis {
  double low = 0;
  double step = 1;
  std::size_t count = 0;

  /// From `low` to at most `high`.
  static Axis spanning(double low, double high, double step) {
    return {low, step, static_cast<std::size_t>((high - low) / step + 1e-3) + 1};
  }

  [[nodiscard]] double at(std::size_t k) const { return low + step * static_cast<double>(k); }
  [[nodiscard]] double high() const { return at(count - 1); }
  [[nodiscard]] std::vector<double> values() const;

  /// The first index whose value is not below `value`, or `count`.
  [[nodiscard]] std::size_t first_from(double value) const;
  /// Interpolates `values` linearly, and continues them so beyond the ends.
  [[nodiscard]] double interpolate(const std::vector<double>& values, double value) const;
};

struct RecordedChirp {
  std::vector<double> frequency;
  std::vector<Complex> iq;  ///< I + iQ
  std::size_t number = 0;   ///< Its place in the file, from 0.
};

struct Recording {
  std::string name;  ///< For messages.
  std::vector<RecordedChirp> chirps = {};
  /// The chirp rate in Hz/s, if `frequency` is the one being launched. It is 0 if that is the
  /// frequency being received.
  double rate = 0;
};

struct Chirps {
  std::string name;
  Axis frequency;
  /// One row a chirp. An echo goes as exp(+2 pi i f delay).
  std::vector<std::vector<Complex>> rows;
  bool has_q = true;  ///< Without Q, each echo has an image at the opposite delay.
  double rate = 0;
  std::optional<double> wall = {};  ///< The distance of the wall that it was calibrated on.
  /// The calibrated delay at which a single detector's beat is zero, if an echo could be earlier.
  std::optional<double> fold = {};

  /// The longest delay that does not alias.
  [[nodiscard]] double longest_delay() const { return 0.5 / frequency.step; }
};

/// Takes I - iQ, as for a mixer's sign, at rising and evenly spaced frequencies. Those are
/// `shared`, if other chirps of the file have set them. Throws InputError if the chirps are too
/// short, differ in length or band, or have a gap.
Chirps on_even_steps(Recording recording, const std::optional<Axis>& shared = {});

/// The same chirps at other frequencies, which lie within their own.
Chirps resampled(const Chirps& chirps, const Axis& frequency);

/// Removes the images of a single detector, by keeping only the positive delays.
void remove_images(Chirps& chirps);

/// Changes the sign of Q.
void conjugate(Chirps& chirps);

}  // namespace yeecho
