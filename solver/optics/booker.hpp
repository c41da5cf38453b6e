#pragma once
// The dispersion relation of a tilted wave in a slab (Booker's quartic; Budden 1961).

#include <optional>

#include "solver/experiment/experiment.hpp"

namespace yeecho {

/// A cold, lossless plasma at one point and frequency, as a wave with N = (q, Ny, Nz) sees it.
/// With Y = wc/w, the product Y·N is a q + b.
struct BookerPlasma {
  double x = 0;          ///< wp² / w²
  double y_squared = 0;  ///< Y²
  double a = 0;          ///< Yx
  double b = 0;          ///< Ny Yy + Nz Yz
};

/// One mode of a tilted wave. Two of the quartic's four roots q belong to it: one goes in, and one
/// comes out. Each solution starts from the last one, so neighbouring points are quickest.
class TiltedMode {
 public:
  TiltedMode(Mode mode, Direction direction)
      : mode_(mode), nx_squared_(1 - direction.ny * direction.ny - direction.nz * direction.nz) {}

  /// ((q_in - q_out) / 2)², which takes the place of N² in the phase and the delay. It is zero at
  /// the turning point, and -(Im q)² beyond.
  double index_squared(const BookerPlasma& plasma);

 private:
  /// The two roots are q = m ± e, and have w = mean ± slope e. booker.cpp defines w.
  struct Pair {
    double mean = 0;
    double slope = 0;
  };
  enum class Start { last_point, guess };

  [[nodiscard]] std::optional<Pair> by_raising_b(BookerPlasma plasma) const;
  [[nodiscard]] double index_squared_of(const Pair& pair, double x) const;
  [[nodiscard]] std::optional<Pair> refine(Pair pair, const BookerPlasma& plasma,
                                           Start start) const;

  Mode mode_;
  double nx_squared_;
  std::optional<Pair> last_;
};

}  // namespace yeecho
