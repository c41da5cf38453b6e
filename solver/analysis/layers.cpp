#include "solver/analysis/layers.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/core/constants.hpp"
#include "solver/plasma/profile.hpp"

namespace yeecho {

Layers::Point Layers::at(double x, std::optional<double> frequency) const {
  const std::vector<double>& nodes = plasma_.x;
  const std::size_t i = std::upper_bound(nodes.begin() + 1, nodes.end() - 1, x) - nodes.begin();
  const double fraction = std::clamp((x - nodes[i - 1]) / (nodes[i] - nodes[i - 1]), 0.0, 1.0);
  const auto here = [&](const std::vector<double>& v) {
    return std::lerp(v[i - 1], v[i], fraction);
  };
  const auto& [bx, by, bz] = plasma_.magnetic_field;
  const std::array field{field_scale_ * here(bx), field_scale_ * here(by), field_scale_ * here(bz)};
  const double mass = plasma_.mass.empty() ? 1
                      : frequency          ? plasma_.electrons.mass_at_cutoff(
                                        here(plasma_.temperature),
                                        local_plasma(0, field).wc_size() / (2 * pi * *frequency))
                                  : here(plasma_.mass);
  const LocalPlasma unit = local_plasma(1, field, mass);
  const double moved = is_across_ ? unit.wc_along_squared() : 0;
  return {x, here(plasma_.density), unit.wp_squared, unit.wc_along_squared() - moved,
          unit.wc_across_squared() + moved};
}

/// X = 1 for the O mode, 1 - Y at the right-hand cutoff, and 1 + Y at the left-hand one. Along the
/// field, the O mode is the L wave.
double Layers::cutoff_density_at(const Point& point, double frequency) const {
  const double sign = cutoff_ == Cutoff::right                               ? -1
                      : cutoff_ == Cutoff::left || point.across_squared == 0 ? 1
                                                                             : 0;
  return 4 * pi * pi * frequency * (frequency + sign * point.cyclotron()) / point.per_density;
}

double Layers::index_squared(const Point& point, double frequency) const {
  const double scale = 1 / (4 * pi * pi * frequency * frequency);
  return refractive_index_squared(cutoff_ == Cutoff::o ? Mode::o : Mode::x,
                                  point.density * point.per_density * scale,
                                  point.along_squared * scale, point.across_squared * scale);
}

double Layers::index(const Point& point, double frequency) const {
  return std::sqrt(std::max(index_squared(point, frequency), 0.0));
}

/// A wave tunnels through a thin evanescent layer, and then comes back from somewhere else.
bool Layers::is_opaque_from(std::size_t node, double frequency) const {
  constexpr double opaque = 1.5;  // In nepers, one way. A tunnelled echo is then 26 dB down.
  const std::size_t stride = optics_stride(plasma_);
  double loss = 0;
  for (std::size_t i = node; i + stride < plasma_.x.size() && loss < opaque; i += stride) {
    const double squared = index_squared(at(plasma_.x[i]), frequency);
    if (squared > 0) return false;
    // Next to a resonance N² has no bound, but its integral has.
    loss += std::min(std::sqrt(-squared), 10.0) * 2 * pi * frequency / speed_of_light *
            (plasma_.x[i + stride] - plasma_.x[i]);
  }
  return true;
}

bool Layers::meets_other_cutoff(double frequency) const {
  constexpr double thinnest = 1e-3;  // Of the cutoff density. In less, the wave tunnels through.
  const double least = thinnest * cutoff_density(frequency);
  return cutoff_ == Cutoff::left && std::ranges::any_of(points_, [&](const Point& point) {
           return point.density > least && point.cyclotron() <= frequency;
         });
}

Layers::Start Layers::start_at_fringe(double frequency) {
  Point before = at(0);
  before.density = 0;
  points_ = {before};
  for (std::size_t i = 0; i < plasma_.x.size(); i += optics_stride(plasma_)) {
    const Point point = at(plasma_.x[i], frequency);
    if (point.cyclotron() < frequency) {
      before = point;
      continue;
    }
    const double fraction =
        i == 0 ? 0 : (frequency - before.cyclotron()) / (point.cyclotron() - before.cyclotron());
    points_.emplace_back(at(std::lerp(before.x, point.x, fraction), frequency)).density = 0;
    return Start::done;
  }
  return Start::impossible;
}

/// This takes most of an inversion's time, so its loops are made to vectorise.
double Layers::path(double frequency) const {
  constexpr std::size_t block = 64;
  const double scale = 1 / (4 * pi * pi * frequency * frequency);
  std::array<double, block + 1> n{index(points_.front(), frequency)};
  double sum = 0;
  for (std::size_t first = 1; first < points_.size(); first += block) {
    const std::size_t count = std::min(block, points_.size() - first);
    const Point* points = &points_[first];
    if (std::any_of(points, points + count, [](const Point& p) { return p.along_squared != 0; })) {
      for (std::size_t i = 0; i < count; ++i) n[i + 1] = index(points[i], frequency);
    } else {
      const double y_scale = cutoff_ == Cutoff::o ? 0 : scale;
#pragma omp simd
      for (std::size_t i = 0; i < count; ++i) {
        const double x = points[i].density * points[i].per_density * scale;
        const double y_squared = points[i].across_squared * y_scale;
        const double squared = 1 - x - x * y_squared / (1 - x - y_squared + 1e-300);
        n[i + 1] = std::sqrt((squared + std::abs(squared)) / 2);
      }
    }
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < count; ++i) {
      const double both = n[i] + n[i + 1];
      sum += (points[i].x - points_[first + i - 1].x) * (both - n[i] * n[i + 1] / (both + 1e-300));
    }
    n[0] = n[count];
  }
  return sum * 2 / 3;
}

void Layers::shift(double distance) {
  for (Point& point : std::span(points_).subspan(1)) point.x += distance;
}

Layers Layers::across_field() const {
  Layers layers = *this;
  layers.is_across_ = true;
  for (Point& point : layers.points_) point.across_squared += std::exchange(point.along_squared, 0);
  return layers;
}

double Layers::reflecting_density(double x, double frequency) const {
  return std::max(cutoff_density_at(at(x, frequency), frequency), 0.0);
}

std::vector<double> Layers::densities(std::span<const double> x) const {
  std::vector<double> found(x.size(), points_.back().density);
  for (std::size_t k = 0, i = 1; k < x.size(); ++k) {
    while (i < points_.size() && points_[i].x <= x[k]) ++i;
    if (i == points_.size()) break;
    found[k] = std::lerp(points_[i - 1].density, points_[i].density,
                         (x[k] - points_[i - 1].x) / (points_[i].x - points_[i - 1].x));
  }
  return found;
}

/// Each frequency crosses all of the known layers, so only those stay that bend N².
void Layers::drop_straight_points(double frequency) {
  constexpr double most_bend = 1e-5;
  constexpr std::size_t most_merged = 64;
  std::vector<double> squared(points_.size());
  std::ranges::transform(points_, squared.begin(),
                         [&](const Point& p) { return index_squared(p, frequency); });
  std::vector<Point> kept{points_.front()};
  for (std::size_t from = 0; from + 1 < points_.size();) {
    std::size_t step = most_merged;
    const auto is_straight = [&] {
      if (from + step + 1 >= points_.size()) return false;
      for (std::size_t i = 1; i < step; ++i) {
        const double line = std::lerp(squared[from], squared[from + step],
                                      static_cast<double>(i) / static_cast<double>(step));
        if (!(std::abs(squared[from + i] - line) < most_bend)) return false;
      }
      return true;
    };
    while (step > 1 && !is_straight()) step /= 2;
    kept.push_back(points_[from += step]);
  }
  points_ = std::move(kept);
}

Layers::Start Layers::start_known(double frequency, bool is_reflected) {
  points_.clear();
  const std::size_t last = plasma_.x.size() - 1;
  const std::size_t stride = optics_stride(plasma_);
  const auto excess = [&](const Point& p) { return p.density - cutoff_density_at(p, frequency); };
  for (std::size_t i = 0; i < last + stride; i += stride) {
    Point point = at(plasma_.x[std::min(i, last)]);
    if (excess(point) < 0) {
      points_.push_back(point);
      continue;
    }
    if (points_.empty()) {
      return cutoff_density_at(point, frequency) > 0 ? Start::impossible : Start::other_cutoff;
    }
    const Point& before = points_.back();
    point = at(std::lerp(before.x, point.x, excess(before) / (excess(before) - excess(point))));
    point.density = cutoff_density_at(point, frequency);
    points_.push_back(point);
    // In next to no plasma this is only the cyclotron layer, which the wave passes.
    if (!is_reflected &&
        (point.density <= 1e-4 * cutoff_density(frequency) || meets_other_cutoff(frequency)))
      return Start::other_cutoff;
    drop_straight_points(frequency);
    if (is_reflected || is_opaque_from(i, frequency)) return Start::done;
    return cutoff_ == Cutoff::right ? Start::other_cutoff : Start::no_cutoff;
  }
  return Start::no_cutoff;
}

bool Layers::lay_ramp(double edge, double cutoff, double frequency) {
  const double top = cutoff_density_at(at(cutoff, frequency), frequency);
  points_ = {at(0)};
  points_.front().density = 0;
  for (const double fraction : evenly_spaced(0, 1, 201)) {
    Point& point = points_.emplace_back(at(std::lerp(edge, cutoff, fraction), frequency));
    point.density = fraction * top;
  }
  return top > 0;
}

Layers::Start Layers::start_blind(double edge, double frequency, double delay) {
  if (cutoff_density_at(at(edge, frequency), frequency) <= 0) return Start::other_cutoff;
  if (!(delay > 2 * edge / speed_of_light)) return Start::impossible;
  // The delay is (2/c) d(f path)/df. Keeping the ramp's end misses a fraction of sqrt(nudge) of it.
  constexpr double nudge = 1e-9;
  const auto too_deep = [&](double cutoff) {
    if (!lay_ramp(edge, cutoff, frequency)) return true;
    const double gain = (1 + nudge) * path(frequency * (1 + nudge)) - path(frequency);
    return 2 / speed_of_light * gain / nudge > delay;
  };
  double near = edge;
  double far = speed_of_light * delay / 2;
  for (int halving = 0; halving < 30; ++halving) {
    const double middle = (near + far) / 2;
    (too_deep(middle) ? far : near) = middle;
  }
  return lay_ramp(edge, far, frequency) ? Start::done : Start::impossible;
}

bool Layers::add(double frequency, double length) {
  // Where N² falls linearly to 0, the mean of N is two thirds of its first value.
  const double thickness = 1.5 * (length - path(frequency)) / index(points_.back(), frequency);
  if (!std::isfinite(thickness)) return false;
  Point point = at(x() + thickness, frequency);
  // Next to the first fringe an error can ask for less than no plasma. The phase is the total one,
  // so later layers make up for what this one lacks.
  point.density = std::max(cutoff_density_at(point, frequency), 0.0);
  points_.push_back(point);
  return true;
}

}  // namespace yeecho
