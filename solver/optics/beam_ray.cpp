#include "solver/optics/beam_ray.hpp"

#include <algorithm>
#include <cmath>

#include "solver/optics/plane_rays.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho {
namespace {

/// A step may let N² drift from the plasma's by this.
constexpr double step_drift = 2e-6;
/// A step is at most this fraction of the grid, so that it does not pass over a layer.
constexpr double longest_ray_step = 1.0 / 300;
/// What a step of this many metres does not resolve is a jump.
constexpr double shortest_ray_step = 1e-7;
constexpr double gradient_step = 1e-9;
constexpr int most_ray_steps = 20'000;

/// Points of the plane and vectors in it are complex numbers, x + i y.
double dot(Complex a, Complex b) { return a.real() * b.real() + a.imag() * b.imag(); }

/// The refractive index of one frequency, anywhere.
class PlaneMedium {
 public:
  struct Local : PlaneIndex {
    Complex gradient;  ///< Of N².
    LocalPlasma plasma;
    double density;
  };

  PlaneMedium(const Experiment& experiment, double frequency)
      : experiment_(experiment),
        mode_(std::get<Mode>(experiment.source.polarization)),
        scale_(std::pow(2 * pi * frequency, -2)) {}

  [[nodiscard]] Local at(Complex place) const {
    const PlasmaSamples near =
        plasma_at({place, place + gradient_step, place + Complex(0, gradient_step)});
    const PlaneIndex here = index(near, 0);
    const Complex rise(index(near, 1).squared - here.squared,
                       index(near, 2).squared - here.squared);
    return {here, rise / gradient_step, near.local(0), near.density[0]};
  }

  /// The direction in which N² rises at a jump, from its values on a small ring.
  [[nodiscard]] Complex normal_at(Complex place) const {
    constexpr std::size_t points = 8192;
    std::vector<Complex> ring(points);
    for (std::size_t k = 0; k < points; ++k)
      ring[k] = place + std::polar(100 * shortest_ray_step,
                                   2 * pi * (static_cast<double>(k) + 0.5) / points);
    const PlasmaSamples around = plasma_at(ring);
    Complex sum;
    for (std::size_t k = 0; k < points; ++k) sum += index(around, k).squared * (ring[k] - place);
    return std::polar(1.0, std::arg(sum));
  }

 private:
  [[nodiscard]] PlaneIndex index(const PlasmaSamples& plasma, std::size_t i) const {
    const LocalPlasma local = plasma.local(i);
    return plane_index(local.wp_squared * scale_, std::pow(local.wc_size(), 2) * scale_);
  }

  [[nodiscard]] PlasmaSamples plasma_at(const std::vector<Complex>& places) const {
    const Plasma& plasma = experiment_.plasma;
    const double half = experiment_.height.value_or(HUGE_VAL) / 2;
    const double shift = plasma.displacement ? plasma.displacement->value(0) : 0;
    std::vector<double> x(places.size()), y = x, moved = x;
    const SharedValues zero = x;
    for (std::size_t i = 0; i < places.size(); ++i) {
      x[i] = std::clamp(places[i].real(), 0.0, experiment_.length);
      y[i] = std::clamp(places[i].imag(), -half, half);
      moved[i] = x[i] - shift;
    }
    PlasmaSamples found{x,
                        sample(plasma.density, moved, y),
                        sample(plasma.temperature, x, y),
                        zero,
                        {zero, zero, zero}};
    for (std::size_t axis = 0; mode_ == Mode::x && axis < 3; ++axis)
      found.magnetic_field.at(axis) = sample(plasma.magnetic_field.at(axis), x, y);
    found.weigh(plasma.electrons, found.density);
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (found.density[i] < 0 ||
          !std::isfinite(found.local(i).wp_squared + found.local(i).wc_size()))
        sample(plasma, {x[i]}, {y[i]});  // It throws, and names the key.
    }
    return found;
  }

  const Experiment& experiment_;
  Mode mode_;
  double scale_;
};

/// With N the vector of the index, dr/ds = N and dN/ds = grad(N²)/2. Verlet's method follows that.
class RayFollower {
 public:
  RayFollower(const Experiment& experiment, const Beam& beam, double frequency)
      : experiment_(experiment),
        medium_(experiment, frequency),
        ray_{.frequency = frequency, .path = {{0, beam.y}}},
        place_(0, beam.y),
        here_(medium_.at(place_)),
        n_(std::sqrt(std::max(here_.squared - std::pow(std::sin(beam.elevation), 2), 0.0)),
           std::sin(beam.elevation)),
        step_(longest_ray_step * experiment.length) {}

  BeamRay follow() && {
    const double start = place_.imag();
    bool has_turned = false;
    for (int steps = 0; steps < most_ray_steps; ++steps) {
      if (!try_step()) continue;
      ray_.path.push_back({place_.real(), place_.imag()});
      has_turned = has_turned || n_.real() <= 0;
      const bool is_resonant = here_.squared > resonant_index_squared;
      const bool is_through = place_.real() >= experiment_.length;
      // A ray that is only bent has a lowest index too.
      if (!has_turned && (is_resonant || (is_through && experiment_.far_end == FarEnd::wall)))
        end_at(is_resonant ? RayEnd::resonance : RayEnd::wall, place_, way_);
      if (is_resonant || is_through || place_.real() < 0 ||
          std::abs(place_.imag() - start) > 4 * experiment_.length)
        break;
    }
    if (!has_turned && ray_.end == RayEnd::cutoff) end_at(RayEnd::none, {NAN, NAN}, NAN);
    return std::move(ray_);
  }

 private:
  bool try_step() {
    const Complex middle = n_ + step_ * here_.gradient / 4.0;
    const PlaneMedium::Local next = medium_.at(place_ + step_ * middle);
    const Complex n = middle + step_ * next.gradient / 4.0;
    const double drift = std::abs(norm(n) - norm(n_) - (next.squared - here_.squared));
    if (!(drift <= step_drift)) {
      if (step_ < shortest_ray_step) return cross_jump(place_ + step_ * middle, next);
      step_ /= 3;
      return false;
    }
    const double before = dot(n_, here_.gradient), after = dot(n, next.gradient);
    // At the top of a hump, N is lowest too. But there the gradient turns round, and not the ray.
    if (before < 0 && after >= 0 && dot(here_.gradient, next.gradient) > 0) {
      const double part = step_ * before / (before - after);
      const Complex place = place_ + part * (n_ + part * here_.gradient / 4.0);
      const PlaneMedium::Local there = medium_.at(place);
      turn(place, n_ + part * (here_.gradient + there.gradient) / 4.0, there,
           way_ + part * here_.slowness);
    }
    place_ += step_ * middle;
    way_ += step_ * (here_.slowness + next.slowness) / 2;
    n_ = n;
    here_ = next;
    step_ =
        std::min(step_ * (drift < step_drift / 8 ? 1.8 : 1), longest_ray_step * experiment_.length);
    return true;
  }

  /// Snell's law.
  bool cross_jump(Complex beyond, const PlaneMedium::Local& next) {
    const Complex normal = medium_.normal_at(place_);
    const double across = dot(n_, normal);
    const double left = across * across + next.squared - here_.squared;
    n_ -= across * normal;
    if (left < 0) {
      PlaneMedium::Local mirror = next;
      mirror.gradient = normal / shortest_ray_step;
      turn(place_, n_, mirror, way_);
      n_ += std::abs(across) * normal;
    } else {
      n_ += std::copysign(std::sqrt(left), across) * normal;
      place_ = beyond;
      here_ = next;
    }
    return true;
  }

  void end_at(RayEnd end, Complex place, double way) {
    ray_ = {.frequency = ray_.frequency, .end = end, .path = std::move(ray_.path)};
    ray_.x = std::min(place.real(), experiment_.length);
    ray_.y = place.imag();
    ray_.delay = 2 * way / speed_of_light;
  }

  void turn(Complex place, Complex n, const PlaneMedium::Local& there, double way) {
    if (norm(n) >= lowest_) return;
    lowest_ = norm(n);
    end_at(RayEnd::cutoff, place, way);
    const double omega = 2 * pi * ray_.frequency;
    ray_.gradient = std::abs(there.gradient);
    ray_.k_perp =
        2 * omega / speed_of_light * dot(n, Complex(0, -1) * there.gradient) / ray_.gradient;
    ray_.heading = std::arg(Complex(0, -1) * there.gradient);
    ray_.density = there.density;
    const double wc = there.plasma.wc_size();
    // The right-hand cutoff lies above the upper-hybrid frequency, or at a jump above the
    // cyclotron's.
    ray_.cutoff = wc == 0                                             ? Cutoff::o
                  : here_.plasma.wp_squared + wc * wc < omega * omega ? Cutoff::right
                                                                      : Cutoff::left;
  }

  const Experiment& experiment_;
  PlaneMedium medium_;
  BeamRay ray_;
  Complex place_;
  PlaneMedium::Local here_;
  Complex n_;
  double step_;
  double way_ = 0;  ///< The time so far, times c.
  double lowest_ = 1;
};

}  // namespace

Experiment without_fluctuations(const Experiment& experiment) {
  constexpr std::size_t nodes = 257;
  constexpr int moments = 32;
  Experiment mean = experiment;
  mean.plasma.fluctuations.clear();
  Plasma replayed = mean_of(experiment.plasma);
  if (replayed.fluctuations.empty()) return mean;

  replayed.displacement.reset();
  const double half =
      experiment.height.value_or(2 * (experiment.length + std::abs(experiment.source.y))) / 2;
  const std::vector<double> x = evenly_spaced(0, experiment.length, nodes),
                            y = evenly_spaced(-half, half, nodes);
  const Points points(experiment, x, y);
  DensitySampler sampler(replayed, points.x, points.y);
  // A dn that more than doubles the peak is the density itself.
  if (std::ranges::max(sampler.at(0)) <= 2 * std::ranges::max(sampler.background(0))) return mean;
  std::vector rows(nodes, std::vector<double>(nodes));
  for (const double time : probe_times(experiment.plasma_end_time().value_or(0), moments)) {
    for (std::size_t i = 0; const double density : sampler.at(time)) {
      rows[i / nodes][i % nodes] += density / moments;
      ++i;
    }
  }
  mean.plasma.density = Map("plasma.fluctuations", x, y, rows);
  return mean;
}

std::vector<double> BeamRay::even_path(std::size_t coordinate, std::size_t count) const {
  std::vector<double> lengths{0}, values{path.front().at(coordinate)};
  for (std::size_t k = 1; k < path.size(); ++k) {
    const double step = std::hypot(path[k][0] - path[k - 1][0], path[k][1] - path[k - 1][1]);
    lengths.push_back(lengths.back() + step + shortest_ray_step);
    values.push_back(path[k].at(coordinate));
  }
  return Table("", lengths, values, Interpolation::linear)
      .sample(evenly_spaced(0, lengths.back(), count));
}

BeamRay trace_beam(const Experiment& experiment, const Beam& beam, double frequency) {
  return RayFollower(experiment, beam, frequency).follow();
}

// At the waist the intensity has the deviation w0/2 in place, and 1/(k w0) in angle.
std::array<Beam, 2> neighbours_of(const Beam& beam, double frequency, double deviations) {
  constexpr double steepest = 1.55;
  Beam moved = beam;
  moved.y += deviations * beam.waist / 2 / std::cos(beam.elevation);
  Beam turned = beam;
  turned.elevation =
      std::clamp(beam.elevation + deviations * speed_of_light / (2 * pi * frequency * beam.waist),
                 -steepest, steepest);
  turned.y += beam.focus *
              (std::sin(beam.elevation) - std::cos(beam.elevation) * std::tan(turned.elevation));
  return {moved, turned};
}

// The weighting function is the square of the field. So along the cutoff its spectrum is that of
// the beam's rays, narrowed by sqrt(2). That is exact in a slab and in a round plasma.
//
// Across the cutoff it has the width of Airy's function. To that add the spread of the rays'
// turning points, and the way over which k grows by a quarter, since the turbulence is weaker at
// higher k.
Resolution resolution_of(const Experiment& experiment, const BeamRay& ray) {
  if (ray.end != RayEnd::cutoff) return {};
  const double k = 2 * pi * ray.frequency / speed_of_light;
  const double outwards = experiment.source.direction.ny < 0 ? -1 : 1;
  double variance = 0;
  for (const Beam& beam : neighbours_of(experiment.source.beam(), ray.frequency, -outwards))
    variance += std::pow(trace_beam(experiment, beam, ray.frequency).k_perp - ray.k_perp, 2) / 2;
  const double index = std::abs(ray.k_perp) / (2 * k);
  const double spread = index * std::sqrt(variance) / k;
  return {std::sqrt(variance), std::hypot(1 / std::cbrt(k * k * ray.gradient),
                                          spread / ray.gradient, index * index / 2 / ray.gradient)};
}

}  // namespace yeecho
