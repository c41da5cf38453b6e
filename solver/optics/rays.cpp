#include "solver/optics/rays.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "solver/core/constants.hpp"
#include "solver/optics/booker.hpp"

namespace yeecho {
namespace {

/// A wave that has decayed by exp(-this) on its way in and out adds nothing to the echo.
constexpr double opaque = 10;
/// Beyond this N² a wave is running into a resonance.
constexpr double resonant = 50;
/// A cutoff that reflects less of the amplitude is below the default tolerance of a run.
constexpr double faint = 0.01;

/// A mode at one point and frequency.
struct Local {
  double index_squared;  ///< N²
  double index;          ///< N, or 0 past a cutoff.
  double slowness;       ///< N d(w N)/dw
  double resonance;      ///< Changes sign at a resonance.
  double x;              ///< wp² / w²
  double y_squared;      ///< wc² / w²
};

/// The X mode's right-hand cutoff, X + Y = 1, and the resonance behind it can both lie between two
/// points that are `k_dx` vacuum radians apart. Returns the fraction of that way up to the cutoff.
std::optional<double> cutoff_before_resonance(const Local& before, const Local& after,
                                              double k_dx) {
  const double near = 1 - before.x - std::sqrt(before.y_squared);
  const double far = 1 - after.x - std::sqrt(after.y_squared);
  if (near <= 0 || far > 0) return std::nullopt;
  const double cutoff = near / (near - far);
  const double resonance = before.resonance / (before.resonance - after.resonance);
  // Budden: a layer of thickness d reflects 1 - exp(-pi k d) of the amplitude.
  if (pi * k_dx * (resonance - cutoff) < faint) return std::nullopt;
  return cutoff;
}

}  // namespace

double refractive_index_squared(Mode mode, double x, double y_along_squared,
                                double y_across_squared) {
  if (x == 0) return 1;
  if (y_across_squared == 0) {  // The L and the R wave.
    return 1 - x / (1 + (mode == Mode::o ? 1 : -1) * std::sqrt(y_along_squared));
  }
  if (y_along_squared == 0)
    return mode == Mode::o ? 1 - x : 1 - x * (1 - x) / (1 - x - y_across_squared);
  const double half = y_across_squared / 2;
  const double root = std::sqrt(half * half + (1 - x) * (1 - x) * y_along_squared);
  return mode == Mode::o ? 1 - x * (root + half) / (root + half + (1 - x) * y_along_squared)
                         : 1 - x * (1 - x) / (1 - x - half - root);
}

Turning turning_of(const Ray& ray, Mode mode, const PlasmaSamples& plasma) {
  const std::vector<double>& x = plasma.x;
  const std::size_t i = std::upper_bound(x.begin() + 1, x.end() - 1, ray.position) - x.begin();
  const double density = std::lerp(plasma.density[i - 1], plasma.density[i],
                                   (ray.position - x[i - 1]) / (x[i] - x[i - 1]));
  // The right-hand cutoff is at X = 1 - Y, and the left-hand one at X = 1 + Y.
  const bool is_thin = density < plasma.mass_at(i) * cutoff_density(ray.frequency);
  return {mode == Mode::o ? Cutoff::o : is_thin ? Cutoff::right : Cutoff::left, density};
}

RayTracer::RayTracer(const PlasmaSamples& plasma, FarEnd far_end, std::size_t stride,
                     Direction direction)
    : far_end_(far_end), direction_(direction) {
  const std::size_t last = plasma.x.size() - 1;
  points_.reserve(last / stride + 2);
  for (std::size_t next = 0; next < last + stride; next += stride) {
    const std::size_t i = std::min(next, last);
    const LocalPlasma local = plasma.local(i);
    const Point point{plasma.x[i], local.wp_squared, local.wc_along_squared(),
                      local.wc_across_squared()};
    is_magnetised_ |= point.wc_along_squared + point.wc_across_squared > 0;
    has_field_along_ |= point.wc_along_squared > 0;
    // A stretch of empty space needs only its ends.
    if (!is_magnetised_ && !direction.is_tilted() && point.wp_squared == 0 && points_.size() >= 2 &&
        points_.back().wp_squared == 0 && points_[points_.size() - 2].wp_squared == 0)
      points_.pop_back();
    points_.push_back(point);
    if (!direction.is_tilted()) continue;
    const double along_tilt = direction.ny * local.wc[1] + direction.nz * local.wc[2];
    wc_along_tilt_.push_back(local.wc[0] < 0 ? -along_tilt : along_tilt);
  }
}

template <class Index>
Ray RayTracer::follow(Mode mode, double frequency, const Index& index_squared) const {
  const double omega = 2 * pi * frequency;
  const double scale = 1 / (omega * omega);
  const auto local = [&](const Point& p) {
    constexpr double nudge = 1e-7;  // Of w², for d(w² N²)/d(w²).
    const double here = index_squared(p, scale);
    const double x = p.wp_squared * scale;
    return Local{here,
                 std::sqrt(std::max(here, 0.0)),
                 here + (index_squared(p, scale * (1 - nudge)) - here) * (1 / nudge),
                 (1 - x) * (1 - p.wc_along_squared * scale) - p.wc_across_squared * scale,
                 x,
                 (p.wc_along_squared + p.wc_across_squared) * scale};
  };

  Ray ray{.frequency = frequency};
  double path = 0;  // ∫ N dx
  double depth = 0;
  bool ended = false;
  const auto end_at = [&](RayEnd kind, double position, double extra_phase) {
    if (std::exchange(ended, true)) return;
    ray.end = kind;
    ray.position = position;
    ray.phase = 2 * omega / speed_of_light * path + extra_phase;
    ray.delay = ray.last_echo;
  };

  Local before = local(points_.front());
  if (before.index_squared <= 0) end_at(RayEnd::cutoff, points_.front().x, -pi / 2);
  for (std::size_t i = 1; i < points_.size() && depth < opaque; ++i) {
    const Local after = local(points_[i]);
    const double dx = points_[i].x - points_[i - 1].x;
    const bool pole =
        (before.resonance > 0) != (after.resonance > 0) && after.x > 1e-9 &&
        (mode == Mode::x ? after.x < 1 : before.x > 1 && points_[i].wc_along_squared > 0);
    ray.reaches_resonance |= pole;
    if (pole && mode == Mode::x) {
      if (const auto fraction = cutoff_before_resonance(before, after, omega / speed_of_light * dx))
        end_at(RayEnd::cutoff, points_[i - 1].x + *fraction * dx, -pi / 2);
    }
    if (!(after.index_squared < resonant)) {
      ray.reaches_resonance = true;
      if (before.index_squared > 0) {
        end_at(RayEnd::resonance, points_[i].x, 0);
        return ray;
      }
    }

    // N² is taken as linear between the points, and integrated over where it is positive.
    const double a = std::max(before.index_squared, 0.0);
    const double b = std::max(after.index_squared, 0.0);
    const double open =
        a > 0 && b > 0 ? 1 : (a + b) / std::abs(before.index_squared - after.index_squared);
    if (a + b > 0 && !pole) {
      const double sum = before.index + after.index;
      const double scaled = open * dx / sum;
      const double slowness = a > 0 && b > 0 ? (before.slowness + after.slowness) / 2
                                             : (a > 0 ? before : after).slowness;
      path += scaled * (sum * sum + a + b) * (1.0 / 3);
      ray.last_echo += scaled * slowness * (4 / speed_of_light);
    }
    if (b == 0) {
      end_at(RayEnd::cutoff, points_[i - 1].x + (a > 0 ? open * dx : 0), -pi / 2);
      depth += 2 * omega / speed_of_light * dx *
               std::sqrt(std::min(-after.index_squared, pole || a > 0 ? 1 : resonant));
    }
    before = after;
  }
  const bool wall = far_end_ == FarEnd::wall;
  end_at(wall ? RayEnd::wall : RayEnd::none, points_.back().x, wall ? pi : 0);
  return ray;
}

Ray RayTracer::trace(Mode mode, double frequency) const {
  if (direction_.is_tilted()) return trace_tilted(mode, frequency);
  if (!is_magnetised_ || (mode == Mode::o && !has_field_along_))
    return follow(mode, frequency,
                  [](const Point& p, double scale) { return 1 - p.wp_squared * scale; });
  return follow(mode, frequency, [mode](const Point& p, double scale) {
    return refractive_index_squared(mode, p.wp_squared * scale, p.wc_along_squared * scale,
                                    p.wc_across_squared * scale);
  });
}

Ray RayTracer::trace_tilted(Mode mode, double frequency) const {
  TiltedMode tilted(mode, direction_);
  return follow(mode, frequency, [&](const Point& p, double scale) {
    return tilted.index_squared({p.wp_squared * scale,
                                 (p.wc_along_squared + p.wc_across_squared) * scale,
                                 std::sqrt(p.wc_along_squared * scale),
                                 wc_along_tilt_[&p - points_.data()] * std::sqrt(scale)});
  });
}

}  // namespace yeecho
