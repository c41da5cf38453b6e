#include "solver/signal/frozen/freezing.hpp"

#include "solver/signal/sampling.hpp"

namespace yeecho::frozen {

double half_journey(const Experiment& experiment, const Preview& preview, double frequency) {
  const auto half_of = [&](const Ray& ray) {
    // A ray's delay is there and back, even if it leaves by the far end.
    return longest_wait(experiment, ray.delay) / (ray.end == RayEnd::none ? 4 : 2);
  };
  const std::vector<Ray>& rays = preview.rays;
  const auto above = std::ranges::lower_bound(rays, frequency, {}, &Ray::frequency);
  if (above == rays.begin()) return half_of(rays.front());
  if (above == rays.end()) return half_of(rays.back());
  const Ray& below = above[-1];
  return std::lerp(half_of(below), half_of(*above),
                   (frequency - below.frequency) / (above->frequency - below.frequency));
}

/// It is of second order in the phase that the plasma shifts during one echo.
double expected_freezing(const Preview& preview, double shift) {
  return std::pow(pi * shift * preview.longest_delay, 2) / 8;
}

double bend(const Response& before, const Response& now, const Response& after) {
  const auto of = [](Complex a, Complex b, Complex c) {
    const double size = std::max({norm(a), norm(b), norm(c)});
    return size == 0 ? 0 : std::sqrt(norm(a * c - b * b) / size) / 2;
  };
  return std::max(of(before.co, now.co, after.co), of(before.cross, now.cross, after.cross));
}

}  // namespace yeecho::frozen
