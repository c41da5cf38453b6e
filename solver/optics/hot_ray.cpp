#include "solver/optics/hot_ray.hpp"

#include <numbers>

namespace yeecho {
namespace {

/// The Gauss-Kronrod rule with 7 points, and the Gauss rule with 3 inside it, from -1 to 1.
struct KronrodNode {
  double place;
  double weight;
  double gauss_weight;
};
constexpr auto kronrod_rule = std::to_array<KronrodNode>({
    {-0.9604912687080203, 0.10465622602646726, 0},
    {-0.7745966692414834, 0.26848808986833345, 5.0 / 9},
    {-0.43424374934680254, 0.40139741477596225, 0},
    {0, 0.45091653865847414, 8.0 / 9},
    {0.43424374934680254, 0.40139741477596225, 0},
    {0.7745966692414834, 0.26848808986833345, 5.0 / 9},
    {0.9604912687080203, 0.10465622602646726, 0},
});

constexpr std::size_t first_panels = 4;
/// The two rules may differ by so many radians on a panel. The finer one is far closer than that.
constexpr double panel_tolerance = 1e-3;
/// An error of the delay counts as that of the phase across this many Hz.
constexpr double delay_band = 1e8;
constexpr int most_panel_halvings = 8;

/// Integrates in u, where x = end - (end - from) u². That removes the root at the cutoff. Each
/// index is integrated up to its own end.
class HotIntegral {
 public:
  HotIntegral(const HotLine& line, double frequency, WithDelay with_delay)
      : line_(line),
        omega_(2 * pi * frequency),
        with_delay_(with_delay == WithDelay::yes),
        course_(line.course(omega_)),
        hot_end_(hot_end()) {
    ray_.frequency = frequency;
    ray_.is_known = course_.is_known;
    ray_.cutoff_shift = hot_end_ - course_.end;
    ray_.fluid_delay = 2 * course_.from / speed_of_light;
  }

  HotRay integrate() && {
    if (course_.from >= course_.end) return ray_;
    const std::vector<double> edges = first_edges();
    for (std::size_t k = edges.size() - 1; k > 0; --k) add_panel(edges[k], edges[k - 1], 0);
    if (strongest_ > 0) ray_.layer_width = ray_.value.imag() / (2 * wavenumber() * strongest_);
    add_error_at_cutoff();
    return ray_;
  }

 private:
  [[nodiscard]] double wavenumber() const { return omega_ / speed_of_light; }

  /// The two cutoffs are apart if the wave is tilted, or if the mass is that of another cutoff.
  [[nodiscard]] double hot_end() const {
    if (course_.slope == 0 || course_.from >= course_.end) return course_.end;
    const auto squared = [&](double x) { return line_.hot(line_.at(x), omega_).squared.real(); };
    double x = course_.end;
    double here = squared(x);
    double slope = course_.slope;
    for (int round = 0; round < 12; ++round) {
      if (std::abs(here) < 1e-9) return x;
      const double step = -here / slope;
      x += step;
      if (!(std::abs(x - course_.end) < 0.2 * (course_.end - course_.from))) break;
      const double next = squared(x);
      slope = (next - here) / step;
      here = next;
    }
    return course_.end;
  }

  /// A ray holds at a cutoff if the hot index is a steady multiple of the fluid's over one Airy
  /// length. Next to a harmonic it is not.
  void add_error_at_cutoff() {
    if (course_.slope == 0) return;
    constexpr double of_change = 0.2;  // From a comparison with the wave equation.
    const double behind = hot_end_ + std::cbrt(-wavenumber() / course_.slope) / wavenumber();
    if (!(std::abs(line_.fluid(line_.at(behind), omega_)) < 1)) return;  // It is a resonance's.
    const auto ratio = [&](double x) { return line_.hot(line_.at(x), omega_).permeability; };
    ray_.cutoff_error = of_change * std::abs(ratio(behind) / ratio(hot_end_) - 1.0);
    if (ray_.cutoff_error > ray_.value.imag()) ray_.layer_x = behind;
  }

  /// A cool absorbing layer is micrometres wide, so the panels close in on it.
  [[nodiscard]] std::vector<double> first_edges() const {
    std::vector<double> edges = evenly_spaced(0, 1, first_panels + 1);
    const double length = hot_end_ - course_.from;
    const auto add = [&](double x) {
      if (x > course_.from && x < hot_end_) edges.push_back(std::sqrt((hot_end_ - x) / length));
    };
    for (const auto& [x, width] : line_.harmonics(omega_, hot_end_)) {
      add(x);
      for (int k = 0; std::ldexp(width, k) < length / first_panels; k += 2) {
        add(x - std::ldexp(width, k));
        add(x + std::ldexp(width, k));
      }
    }
    std::ranges::sort(edges);
    return edges;
  }

  /// The index along x, and d(w N)/dw. Both are 0 behind a cutoff.
  template <class Squared>
  [[nodiscard]] Sloped index_of(const Squared& squared_at, double theta) const {
    const Complex squared = squared_at(omega_);
    if (squared.real() <= 0 && squared.imag() <= 0) return {};
    const Complex index = squared.imag() == 0 ? std::sqrt(squared.real()) : std::sqrt(squared);
    if (!with_delay_) return {index, 0};
    const double nudge = std::clamp(1e-5 * theta, 1e-10, 1e-7);
    const Complex change = squared_at(omega_ * (1 + nudge)) - squared;
    return {index, index + change * conj(index) / (2 * nudge * norm(index))};
  }

  /// `outer` is the larger u, which is nearer to the antenna.
  void add_panel(double outer, double inner, int halvings) {
    const double half = (outer - inner) / 2;
    HotRay sum = ray_;
    Sloped miss;
    double strongest = strongest_;
    for (const auto& [place, weight, gauss_weight] : kronrod_rule) {
      const double u = outer - half * (1 + place);
      const double hot_length = hot_end_ - course_.from;
      const double fluid_length = course_.end - course_.from;
      const double x = hot_end_ - hot_length * u * u;
      const HotLine::Point point = line_.at(x);
      const HotLine::Point fluid_point = line_.at(course_.end - fluid_length * u * u);
      const Sloped hot =
          index_of([&](double omega) { return line_.hot(point, omega).squared; }, point.theta);
      const Sloped fluid =
          index_of([&](double omega) { return line_.fluid(fluid_point, omega); }, point.theta);
      const double scale = 4 * u * half / speed_of_light;
      const Complex phase = scale * omega_ * (hot_length * hot.value - fluid_length * fluid.value);
      const Complex delay = scale * (hot_length * hot.slope - fluid_length * fluid.slope);
      // The echo of a layer comes from where it has taken up to half of the amplitude.
      if (sum.value.imag() < std::numbers::ln2 && hot.value.imag() > strongest / 2) sum.layer_x = x;
      strongest = std::max(strongest, hot.value.imag());
      sum.value += weight * phase;
      sum.slope += weight * delay;
      sum.fluid_delay += weight * scale * fluid_length * fluid.slope.real();
      miss.value += (weight - gauss_weight) * phase;
      miss.slope += (weight - gauss_weight) * delay;
    }
    // A hidden echo needs only its loss, and that to a percent.
    if (std::abs(miss.value) + 2 * pi * delay_band * std::abs(miss.slope) >
            panel_tolerance * (1 + sum.value.imag() * std::min(sum.value.imag(), 10.0)) &&
        halvings < most_panel_halvings) {
      add_panel(outer, outer - half, halvings + 1);
      add_panel(outer - half, inner, halvings + 1);
      return;
    }
    ray_ = sum;
    strongest_ = strongest;
  }

  const HotLine& line_;
  double omega_;
  bool with_delay_;
  HotLine::Course course_;
  double hot_end_;
  HotRay ray_;
  double strongest_ = 0;  ///< The largest imaginary part of the index so far.
};

}  // namespace

double loss_of(Complex phase) { return 20 / std::numbers::ln10 * std::max(phase.imag(), 0.0); }

HotRay trace_hot(const HotLine& line, double frequency, WithDelay with_delay) {
  return HotIntegral(line, frequency, with_delay).integrate();
}

}  // namespace yeecho
