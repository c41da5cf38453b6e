#include "solver/analysis/free_form.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// The knots begin where the peeled density has this fraction of its peak.
constexpr double thinnest = 0.02;
/// With this fraction of the peak added, the logarithm is smooth at the foot of a straight ramp
/// too.
constexpr double floor_fraction = 0.2;
constexpr std::size_t rows_per_knot = 6;
/// The table has this many rows in front of the knots, and behind them.
constexpr std::size_t outer_rows = 100;

struct Layer {
  double x;
  double logarithm;
  double x_error;
  const Observation* source;
};

/// The value at `x` of the straight line that best fits the layers near it.
double local_line(const std::vector<Layer>& layers, double x, double reach) {
  double count = 0;
  double first = 0;
  double second = 0;
  double sum = 0;
  double moment = 0;
  for (const Layer& layer : layers) {
    const double away = (layer.x - x) / reach;
    const double weight = std::pow(1 + away * away, -4);
    count += weight;
    first += weight * away;
    second += weight * (away * away + 1e-3);
    sum += weight * layer.logarithm;
    moment += weight * away * layer.logarithm;
  }
  return (sum * second - moment * first) / (count * second - first * first);
}

/// The density from `begin` to the first knot, over that at the knot. It runs straight through the
/// thin layers that the inversion found there. The X mode's delays depend much on them.
Table foot_of(const Observation& source, double begin, double end, double top) {
  Numbers x{begin};
  Numbers fractions{0};
  for (std::size_t k = 0; k < source.peeled.x.size(); ++k) {
    const double place = source.viewpoint.place(source.peeled.x[k]);
    if (place <= x.back() || place >= end) continue;
    x.push_back(place);
    fractions.push_back(source.peeled.density[k] / top);
  }
  x.push_back(end);
  fractions.push_back(1);
  return {"plasma.density_m3", std::move(x), std::move(fractions), Interpolation::linear};
}

}  // namespace

FreeForm::FreeForm(double length, std::span<const Observation> observations, std::size_t knots) {
  double peak = 0;
  for (const Observation& one : observations) {
    for (const double density : one.peeled.density) peak = std::max(peak, density);
  }
  floor_ = floor_fraction * peak;
  std::vector<Layer> layers;
  std::optional<double> edge;
  for (const Observation& one : observations) {
    for (std::size_t k = 0; k < one.peeled.x.size(); ++k) {
      const double x = one.viewpoint.place(one.peeled.x[k]);
      if (one.peeled.density[k] > thinnest * peak && x > 0 && x < length)
        layers.push_back(
            {x, std::log(one.peeled.density[k] + floor_), one.peeled.x_error[k], &one});
    }
    if (one.edge && !one.viewpoint.reversed)
      edge = std::min(edge.value_or(HUGE_VAL), one.viewpoint.place(*one.edge));
  }
  if (layers.size() < 2 * knots) {
    throw InputError(
        "--knots", fmt::format("{} knots need twice as many layers to start from, and the analyses "
                               "have {} on the config's grid; use fewer knots, or --free",
                               knots, layers.size()));
  }
  const auto [first, last] = std::ranges::minmax(layers, {}, &Layer::x);
  knots_ = evenly_spaced(first.x, last.x, knots);
  for (const double x : knots_)
    start_.push_back(std::log(std::max(
        std::exp(local_line(layers, x, knots_[1] - knots_[0])) - floor_, thinnest * peak / 2)));

  constexpr double least_error = 0.05;
  first_error_ =
      std::hypot(least_error, first.x_error * (start_[1] - start_[0]) / (knots_[1] - knots_[0]));

  const double begin = edge > 0 && edge < first.x ? *edge : 0;
  x_ = evenly_spaced(begin, first.x, outer_rows);
  const Viewpoint& viewpoint = first.source->viewpoint;
  for (const double x : x_)
    front_.push_back(sample(first.source->known_density,
                            Numbers{viewpoint.reversed ? viewpoint.x - x : x - viewpoint.x})
                         .front());
  const double top = front_.back();
  const Table foot = foot_of(*first.source, begin, first.x, std::exp(first.logarithm) - floor_);
  for (std::size_t i = 0; i < outer_rows; ++i)
    front_[i] = edge || !(top > 0) ? foot.at(x_[i]) : front_[i] / top;
  if (edge) unseen_top_ = std::max(foot.values()[1], thinnest * thinnest);
  for (const Numbers& part : {evenly_spaced(first.x, last.x, rows_per_knot * (knots - 1) + 1),
                              evenly_spaced(last.x, length, outer_rows)})
    x_.insert(x_.end(), part.begin() + 1, part.end());
}

Table FreeForm::density(const Numbers& logarithms, double steeper) const {
  const std::size_t count = knots_.size();
  const double spacing = knots_[1] - knots_[0];
  Numbers padded(count + 2);
  for (std::size_t k = 0; k < count; ++k)
    padded[k + 1] = std::log(std::exp(logarithms[k]) + floor_);
  // Beyond the ends, the logarithms go on along a parabola.
  padded.front() = 3 * (padded[1] - padded[2]) + padded[3];
  padded.back() = 3 * (padded[count] - padded[count - 1]) + padded[count - 2];
  Numbers values(x_.size());
  for (std::size_t i = 0; i < x_.size(); ++i) {
    const double place = (x_[i] - knots_.front()) / spacing;
    if (i < front_.size()) {
      values[i] =
          front_[i] *
          (i + 1 < front_.size() ? std::lerp(1.0, std::min(front_[i] / unseen_top_, 1.0), steeper)
                                 : 1) *
          std::exp(logarithms.front());
    } else if (x_[i] >= knots_.back()) {
      // Nothing was seen here. The density keeps rising for a while, so that the last echo meets no
      // corner.
      const double slope = std::max(logarithms[count - 1] - logarithms[count - 2], 0.0);
      constexpr double reach = 3;  // In knots.
      values[i] = std::exp(logarithms.back()) *
                  (1 + reach * slope * std::tanh((x_[i] - knots_.back()) / (reach * spacing)));
    } else {
      // The spline of Catmull and Rom.
      const auto k = std::min(static_cast<std::size_t>(place), count - 2);
      const double s = place - static_cast<double>(k);
      const double* p = &padded[k];
      values[i] = std::exp(p[1] + s / 2 *
                                      (p[2] - p[0] +
                                       s * (2 * p[0] - 5 * p[1] + 4 * p[2] - p[3] +
                                            s * (3 * (p[1] - p[2]) + p[3] - p[0])))) -
                  floor_;
      values[i] = std::max(values[i], 0.0);
    }
  }
  return {"plasma.density_m3", x_, std::move(values)};
}

}  // namespace yeecho
