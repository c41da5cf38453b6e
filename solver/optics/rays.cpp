#include "solver/optics/rays.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "solver/core/constants.hpp"
#include "solver/core/vector_path.hpp"
#include "solver/optics/booker.hpp"

namespace yeecho {
namespace {

/// A wave that has decayed by exp(-this) on its way in and out adds nothing to the echo.
constexpr double opaque = 10;
/// Beyond this N² a wave is running into a resonance.
constexpr double resonant = 50;
/// A cutoff that reflects less of the amplitude is below the default tolerance of a run.
constexpr double faint = 0.01;

/// A mode at some consecutive points, and its integrals from each to the next. They are lists, so
/// that their roots and quotients are found side by side.
struct RayStretch {
  static constexpr std::size_t intervals = 32;

  double index_squared[intervals + 1];  ///< N²
  double slowness[intervals + 1];       ///< N d(w N)/dw
  double resonance[intervals + 1];      ///< Changes sign at a resonance.
  double dx[intervals];
  double open[intervals];   ///< The length on which N² is positive.
  double path[intervals];   ///< ∫ N dx
  double delay[intervals];  ///< There and back.

  /// Whether the wave passes all points, without a cutoff or a resonance.
  [[nodiscard, gnu::always_inline]] bool is_plain(std::size_t count) const {
    const double side = resonance[0] > 0 ? 1 : -1;
    double events = 0;
#pragma omp simd reduction(+ : events)
    for (std::size_t k = 0; k <= count; ++k) {
      events += (index_squared[k] > 0 ? 0 : 1) + (index_squared[k] < resonant ? 0 : 1) +
                (side * resonance[k] > 0 ? 0 : 1);
    }
    return events == 0;
  }

  /// N² is taken as linear between the points, and integrated over where it is positive.
  [[gnu::always_inline]] void integrate(std::size_t count) {
    double positive[intervals + 1];
    double index[intervals + 1];
#pragma omp simd
    for (std::size_t k = 0; k <= count; ++k) {
      positive[k] = (index_squared[k] + std::abs(index_squared[k])) / 2;
      index[k] = std::sqrt(positive[k]);
    }
#pragma omp simd
    for (std::size_t k = 0; k < count; ++k) {
      const double a = positive[k];
      const double b = positive[k + 1];
      const double first = a > 0 ? 1 : 0;
      const double second = b > 0 ? 1 : 0;
      const double sum = index[k] + index[k + 1];
      const double per_index =
          1 / (sum * (std::abs(index_squared[k]) + std::abs(index_squared[k + 1])));
      const double scaled = (a + b) * dx[k] * per_index;
      open[k] = scaled * sum;
      path[k] = scaled * (sum * sum + a + b) * (1.0 / 3);
      delay[k] = scaled * (first * slowness[k] + second * slowness[k + 1]) * (3 - first - second) *
                 (2 / speed_of_light);
    }
  }
};

/// X = wp² / w² and Y = wc / w at a point, and its RayStretch::resonance.
struct Local {
  double x;
  double y;
  double resonance;
};

/// The X mode's right-hand cutoff, X + Y = 1, and the resonance behind it can both lie between two
/// points that are `k_dx` vacuum radians apart. Returns the fraction of that way up to the cutoff.
std::optional<double> cutoff_before_resonance(const Local& before, const Local& after,
                                              double k_dx) {
  const double near = 1 - before.x - before.y;
  const double far = 1 - after.x - after.y;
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
  // It chooses among numbers and has no branch, so a loop can take several points at once.
  const bool is_o = mode == Mode::o;
  const bool is_circular = y_across_squared == 0;  // The L and the R wave.
  const double half = y_across_squared / 2;
  const double root =
      std::sqrt(is_circular ? y_along_squared : half * half + (1 - x) * (1 - x) * y_along_squared);
  const double above = is_o ? root + half : 1 - x;
  const double below = is_o ? root + half + (1 - x) * y_along_squared : 1 - x - half - root;
  const double circular = 1 + (is_o ? root : -root);
  return 1 - x * (is_circular ? 1 : above) / (x == 0 ? 1 : is_circular ? circular : below);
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

template <bool has_memory, class Index>
Ray RayTracer::follow(Mode mode, double frequency, const Index& index_squared) const {
  const double omega = 2 * pi * frequency;
  const double scale = 1 / (omega * omega);
  RayStretch here;
  const auto load = [&](const Point* points, std::size_t count) __attribute__((always_inline)) {
    constexpr double nudge = 1e-7;  // Of w², for d(w² N²)/d(w²).
#pragma omp simd if (simd : !has_memory)
    for (std::size_t k = 0; k <= count; ++k) {
      const Point& p = points[k];
      const double squared = here.index_squared[k] = index_squared(p, scale);
      here.slowness[k] = squared + (index_squared(p, scale * (1 - nudge)) - squared) * (1 / nudge);
      here.resonance[k] = (1 - p.wp_squared * scale) * (1 - p.wc_along_squared * scale) -
                          p.wc_across_squared * scale;
    }
    for (std::size_t k = 0; k < count; ++k) here.dx[k] = points[k + 1].x - points[k].x;
    here.integrate(count);
    return here.is_plain(count);
  };
  const auto local = [&](const Point& p, double resonance) {
    return Local{p.wp_squared * scale,
                 std::sqrt((p.wc_along_squared + p.wc_across_squared) * scale), resonance};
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

  for (std::size_t i = 0; i + 1 < points_.size() && depth < opaque; ++i) {
    const std::size_t k = i % RayStretch::intervals;
    const std::size_t count = std::min(RayStretch::intervals, points_.size() - 1 - i);
    if (k == 0 &&
        on_vector_path(vector_path_, [&]<std::size_t>() { return load(&points_[i], count); })) {
      path = std::accumulate(here.path, here.path + count, path);
      ray.last_echo = std::accumulate(here.delay, here.delay + count, ray.last_echo);
      i += count - 1;
      continue;
    }
    const double before = here.index_squared[k];
    const double after = here.index_squared[k + 1];
    if (i == 0 && before <= 0) end_at(RayEnd::cutoff, points_[i].x, -pi / 2);
    bool pole = false;
    if ((here.resonance[k] > 0) != (here.resonance[k + 1] > 0)) {
      const Local near = local(points_[i], here.resonance[k]);
      const Local far = local(points_[i + 1], here.resonance[k + 1]);
      pole = far.x > 1e-9 &&
             (mode == Mode::x ? far.x < 1 : near.x > 1 && points_[i + 1].wc_along_squared > 0);
      ray.reaches_resonance |= pole;
      if (pole && mode == Mode::x) {
        if (const auto fraction =
                cutoff_before_resonance(near, far, omega / speed_of_light * here.dx[k]))
          end_at(RayEnd::cutoff, points_[i].x + *fraction * here.dx[k], -pi / 2);
      }
    }
    if (!(after < resonant)) {
      ray.reaches_resonance = true;
      if (before > 0) {
        end_at(RayEnd::resonance, points_[i + 1].x, 0);
        return ray;
      }
    }
    if ((before > 0 || after > 0) && !pole) {
      path += here.path[k];
      ray.last_echo += here.delay[k];
    }
    if (after <= 0) {
      end_at(RayEnd::cutoff, points_[i].x + (before > 0 ? here.open[k] : 0), -pi / 2);
      depth += 2 * omega / speed_of_light * here.dx[k] *
               std::sqrt(std::min(-after, pole || before > 0 ? 1 : resonant));
    }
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
  return follow<true>(mode, frequency, [&](const Point& p, double scale) {
    return tilted.index_squared({p.wp_squared * scale,
                                 (p.wc_along_squared + p.wc_across_squared) * scale,
                                 std::sqrt(p.wc_along_squared * scale),
                                 wc_along_tilt_[&p - points_.data()] * std::sqrt(scale)});
  });
}

}  // namespace yeecho
