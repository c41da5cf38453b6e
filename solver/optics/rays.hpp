#pragma once
// Geometrical optics: where a wave is reflected, and the phase and delay that it gathers on the
// way.

#include <array>
#include <vector>

#include "solver/core/hardware.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

/// N² of a mode in a cold, lossless plasma (Appleton and Hartree), from X = wp²/w² and the squares
/// of Y = wc/w along and across the line of sight. Each mode is continuous through X = 1.
double refractive_index_squared(Mode mode, double x, double y_along_squared,
                                double y_across_squared);

/// What stops a wave.
enum class RayEnd { cutoff, resonance, wall, none };

/// One frequency's way in and back. For a tilted wave, k is its x component, as the mean of the way
/// in and the way out, and the delay is d(phase)/dw at a fixed angle.
struct Ray {
  double frequency = 0;
  RayEnd end = RayEnd::none;
  double position = 0;             ///< Where it ends; the grid's length if nothing stops it.
  double phase = 0;                ///< 2 ∫k dx, less pi/2 at a cutoff or plus pi at a wall.
  double delay = 0;                ///< Group delay there and back.
  double last_echo = 0;            ///< The delay from the deepest place that it can tunnel to.
  bool reaches_resonance = false;  ///< Directly or by tunnelling.

  [[nodiscard]] bool is_reflected() const { return end == RayEnd::cutoff || end == RayEnd::wall; }
};

/// The plasma where a ray ends at a cutoff.
struct Turning {
  Cutoff cutoff;
  double density;
};

Turning turning_of(const Ray& ray, Mode mode, const PlasmaSamples& plasma);

/// Follows waves through one plasma by geometrical optics.
class RayTracer {
 public:
  /// Uses every `stride`-th sample, and the last.
  RayTracer(const PlasmaSamples& plasma, FarEnd far_end, std::size_t stride = 1,
            Direction direction = {});

  [[nodiscard]] Ray trace(Mode mode, double frequency) const;

 private:
  struct Point {
    double x;
    double wp_squared;
    double wc_along_squared;
    double wc_across_squared;
  };

  /// `index_squared(point, scale)` is the mode's N², where `scale` is 1/w². If that `has_memory`,
  /// it gets the points one by one.
  template <bool has_memory = false, class Index>
  [[nodiscard]] Ray follow(Mode mode, double frequency, const Index& index_squared) const;
  /// Inlined, its loop would slow the one without tilt.
  [[nodiscard, gnu::noinline]] Ray trace_tilted(Mode mode, double frequency) const;

  std::vector<Point> points_;
  /// Ny wcy + Nz wcz at each point, with the sign of its product with wcx. Empty without a tilt.
  std::vector<double> wc_along_tilt_;
  FarEnd far_end_;
  bool is_magnetised_ = false;
  bool has_field_along_ = false;
  Direction direction_;
  VectorPath vector_path_ = widest_vector_path();
};

}  // namespace yeecho
