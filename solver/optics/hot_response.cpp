// The phase is 2 k ∫ (N_hot - N_fluid) dx. The hot index is a smooth multiple of that of a fluid
// with the exact mass. Both are tabulated, and only the fluids' indices are found anew for each
// density. Their roots at the cutoff are smoothed over the width of Airy's function, as a wave
// would do. The phase is then a sum over fixed nodes.

#include "solver/optics/hot_response.hpp"

#include "solver/optics/plane_rays.hpp"

namespace yeecho {
namespace {

constexpr double response_nodes_per_wavelength = 4;
/// The ratio is found on one node in so many. A cutoff can move anywhere, so they span the line.
constexpr std::size_t ratio_stride = 3;

/// The root of t is replaced by a cubic from here to t = 1. That keeps its integral.
constexpr double soft_start = -0.527864045;

double soft_root(double t) {
  if (t >= 1) return std::sqrt(t);
  const double u = (t - soft_start) / (1 - soft_start);
  return u * u * (3 - 2 * u + (1 - soft_start) / 2 * (u - 1));
}

/// The coefficients of 1, x, x² and x³, from Newton's divided differences.
std::array<Complex, 4> cubic_through(const std::array<double, 4>& x, const auto& function) {
  std::array<Complex, 4> c;
  std::ranges::transform(x, c.begin(), function);
  for (std::size_t order = 1; order < 4; ++order) {
    for (std::size_t j = 3; j >= order; --j) c[j] = (c[j] - c[j - 1]) / (x[j] - x[j - order]);
  }
  for (std::size_t order = 3; order-- > 0;) {
    for (std::size_t j = order; j < 3; ++j) c[j] -= x[order] * c[j + 1];
  }
  return c;
}

}  // namespace

HotResponse::HotResponse(const HotLine& line, std::span<const double> frequencies, bool fills_gaps,
                         const std::function<double(double)>& layer_x)
    : mode_(line.mode()),
      tilt_squared_(line.tilt_squared()),
      stride_(static_cast<std::size_t>(std::max(
          1.0,
          speed_of_light / frequencies.back() / response_nodes_per_wavelength / line.spacing()))),
      spacing_(line.spacing() * static_cast<double>(stride_)) {
  const double per_density = local_plasma(1).wp_squared;
  for (std::size_t i = 0; i < line.points().size(); i += stride_) {
    const HotLine::Point& point = line.points()[i];
    nodes_.push_back(line.spacing() * static_cast<double>(i));
    mean_density_.push_back(point.wp_squared / per_density);
    wp_squared_.push_back(per_density / point.mass);
    wc_squared_.push_back(mode_ == Mode::x ? std::pow(point.wc / point.mass, 2) : 0);
  }
  const auto find = [&](double frequency) { return knot_at(line, frequency, layer_x(frequency)); };
  const auto is_enough = [](const Knot& below, const Knot& middle, const Knot& above) {
    return std::max(std::abs(middle.end - below.end), std::abs(above.end - middle.end)) <
           middle.airy_length;
  };
  curve_ = fills_gaps ? FrequencyCurve<Knot>(frequencies, find, is_enough)
                      : FrequencyCurve<Knot>(frequencies, find);
}

HotResponse::Knot HotResponse::knot_at(const HotLine& line, double frequency,
                                       double layer_x) const {
  const double omega = 2 * pi * frequency;
  const double k = omega / speed_of_light;
  const HotLine::Course course = line.course(omega);
  const bool turns = course.slope != 0;
  const double length =
      turns ? std::max(1 / std::cbrt(-k * k * course.slope), spacing_) : 8 * spacing_;
  Knot knot{.frequency = frequency,
            .end = course.end,
            .airy_length = length,
            .softness = std::clamp(-2 * course.slope * length, 1e-3, 0.5),
            .first = static_cast<std::size_t>(std::ceil(course.from / spacing_)),
            .last = turns ? nodes_.size() : static_cast<std::size_t>(course.end / spacing_) + 1,
            .layer_x = layer_x};
  knot.last = course.from >= course.end ? 0 : std::min(knot.last, nodes_.size());
  for (std::size_t node = knot.first; node < knot.last; node += ratio_stride) {
    HotLine::Point point = line.points()[node * stride_];
    const double y = std::sqrt(wc_squared_[node]) / omega;
    const double cutoff = omega * omega / wp_squared_[node] * (y < 1 ? 1 - y : 1 + y);
    const double density = std::clamp(mean_density_[node], 0.02 * cutoff, 0.99 * cutoff);
    const auto excess_over = [&](double n) {
      point.wp_squared = n * wp_squared_[node] * point.mass;
      return (std::sqrt(line.hot(point, omega).permeability) - 1.0) / n;
    };
    // It is tangent at the line's own density, and its other two points lie far from that.
    const double own = density / cutoff;
    const double y_at_rest = std::sqrt(wc_squared_[node]) * point.mass / omega;
    const Electrons exact{ElectronModel::relativistic, y < 1 ? Cutoff::right : Cutoff::left};
    const Excess next{cubic_through({density, 0.98 * density, (own < 0.35 ? 0.55 : 0.15) * cutoff,
                                     (own > 0.75 ? 0.55 : 0.95) * cutoff},
                                    excess_over),
                      point.mass / exact.mass_at_cutoff(point.theta * rest_energy_ev, y_at_rest)};
    // Straight lines serve between two of these nodes.
    for (std::size_t left = knot.excess.empty() ? 1 : ratio_stride; left > 0; --left) {
      Excess between = knot.excess.empty() ? next : knot.excess.back();
      const double fraction = 1 / static_cast<double>(left);
      for (std::size_t j = 0; j < between.cubic.size(); ++j)
        between.cubic[j] += fraction * (next.cubic[j] - between.cubic[j]);
      between.lighter += fraction * (next.lighter - between.lighter);
      knot.excess.push_back(between);
    }
  }
  knot.of_line = sum(knot, mean_density_);
  return knot;
}

inline std::optional<HotResponse::Phases> HotResponse::term(const Knot& knot, std::size_t node,
                                                            double density) const {
  const double omega = 2 * pi * knot.frequency;
  const double scale = 1 / (omega * omega);
  const double x = density * wp_squared_[node] * scale;
  const double y_squared = wc_squared_[node] * scale;
  const auto phase_with = [&](double lighter) {
    const double own_x = lighter * x;
    const double own_y = lighter * lighter * y_squared;
    const double t = (plane_index(own_x, own_y).squared - tilt_squared_) * (1 / knot.softness);
    // At a jump, the cutoff and the resonance behind it can both lie between two nodes.
    if (t <= soft_start || (own_y < 1 && own_y > 0 && own_x + own_y >= 1)) return 0.0;
    return 2 * omega / speed_of_light * std::sqrt(knot.softness) * soft_root(t);
  };
  const auto& [c, lighter] = knot.excess[std::min(node - knot.first, knot.excess.size() - 1)];
  const double fluid = phase_with(1);
  const double hot = phase_with(lighter);
  if (fluid == 0 && hot == 0) return std::nullopt;
  const Complex excess = density * (c[0] + density * (c[1] + density * (c[2] + density * c[3])));
  return Phases{hot * excess + (hot - fluid), nodes_[node] < knot.layer_x ? fluid : 0};
}

HotResponse::Phases HotResponse::sum(const Knot& knot, std::span<const double> density) const {
  Phases sum;
  for (std::size_t node = knot.first; node < knot.last; ++node) {
    const std::optional<Phases> one = term(knot, node, density[node]);
    if (!one) break;
    sum = {sum.cutoff + one->cutoff, sum.layer + one->layer};
  }
  return {sum.cutoff * spacing_, sum.layer * spacing_};
}

std::vector<HotResponse::Phases> HotResponse::changes(std::span<const double> frequencies,
                                                      std::span<const double> density) const {
  const FrequencyCurve<Knot>& curve = curve_.value();
  std::vector<std::optional<Phases>> at_knots(curve.knots().size());
  std::vector<Phases> all(frequencies.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    const auto [below, above, fraction] = curve.gap_at(frequencies[k]);
    for (const auto& [index, weight] : {std::pair(below, 1 - fraction), {above, fraction}}) {
      if (weight == 0) continue;
      const Knot& knot = curve.knots()[index];
      std::optional<Phases>& found = at_knots[index];
      if (!found) found = sum(knot, density);
      all[k].cutoff += weight * (found->cutoff - knot.of_line.cutoff);
      all[k].layer += weight * (found->layer - knot.of_line.layer);
    }
  }
  return all;
}

std::vector<HotResponse::Phases> HotResponse::weights(double frequency,
                                                      std::span<const double> density) const {
  const FrequencyCurve<Knot>& curve = curve_.value();
  const double nudge = 1e-7 * cutoff_density(frequency);
  const auto [below, above, fraction] = curve.gap_at(frequency);
  std::vector<Phases> all(nodes_.size());
  for (const auto& [index, weight] : {std::pair(below, 1 - fraction), {above, fraction}}) {
    const Knot& knot = curve.knots()[index];
    for (std::size_t node = knot.first; node < knot.last; ++node) {
      const std::optional<Phases> here = term(knot, node, density[node]);
      if (!here) break;
      const Phases more = term(knot, node, density[node] + nudge).value_or(Phases());
      all[node].cutoff += weight / nudge * (more.cutoff - here->cutoff);
      all[node].layer += weight / nudge * (more.layer - here->layer);
    }
  }
  return all;
}

}  // namespace yeecho
