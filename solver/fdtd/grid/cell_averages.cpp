#include "solver/fdtd/grid/cell_averages.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace yeecho::fdtd {
namespace {

/// A detail whose k dx (change of X) is less than this cannot change the echo by more.
constexpr double negligible = 1e-4;
/// A suspect interval is cut into this many parts. The number is even, so the cells meet at a cut.
constexpr std::size_t parts = 32;
/// The steepest part is cut again this many times, which places a jump to a millionth of a cell.
constexpr int zooms = 3;
/// A jump is half of its third difference, or a third next to another jump. A kink gives 1/16.
constexpr double least_jump_fraction = 0.25;
/// A kink lies at most half of a second difference from the chord between two nodes.
constexpr double least_layer_fraction = 0.75;
/// An upper-hybrid frequency within this factor of the band disturbs the wave.
constexpr double resonance_margin = 1.2;

/// The values of a profile between two nodes.
struct Curve {
  std::vector<double> x;
  std::vector<double> values;

  Curve(const Profile& profile, std::vector<double> at)
      : x(std::move(at)), values(sample(profile, x)) {}

  [[nodiscard]] double rise(std::size_t part) const {
    return std::abs(values[part + 1] - values[part]);
  }
  [[nodiscard]] std::size_t steepest() const {
    std::size_t best = 0;
    for (std::size_t part = 1; part + 1 < x.size(); ++part) {
      if (rise(part) > rise(best)) best = part;
    }
    return best;
  }
  /// How much more the steepest part rises than the flattest.
  [[nodiscard]] double step() const {
    double least = rise(0);
    for (std::size_t part = 1; part + 1 < x.size(); ++part) least = std::min(least, rise(part));
    return rise(steepest()) - least;
  }
};

/// Adds points that close in on the steepest part of a curve, and returns its place.
double zoom_in(const Profile& profile, Curve curve, std::vector<double>& points) {
  for (int zoom = 0; zoom < zooms; ++zoom) {
    const std::size_t part = curve.steepest();
    curve = Curve(profile, evenly_spaced(curve.x[part], curve.x[part + 1], parts + 1));
    points.insert(points.end(), curve.x.begin(), curve.x.end());
  }
  return curve.x[curve.steepest()];
}

/// What two neighbouring nodes get of the plasma between them, as densities over one cell. Behind a
/// jump, each takes the plasma of its own cell. A thin layer is shared by its distance from them,
/// because it would otherwise move to the nearer node.
std::array<double, 2> fractions(const Profile& profile, std::vector<double> points, bool is_layer) {
  std::ranges::sort(points);
  std::vector<double> middles(points.size() - 1);
  for (std::size_t k = 0; k < middles.size(); ++k) middles[k] = (points[k] + points[k + 1]) / 2;
  const std::vector<double> values = sample(profile, middles);
  const double dx = points.back() - points.front();
  std::array<double, 2> sums{};
  for (std::size_t k = 0; k < middles.size(); ++k) {
    const double place = (middles[k] - points.front()) / dx;
    const double to_right = is_layer ? place : std::round(place);
    const double amount = std::max(values[k], 0.0) * (points[k + 1] - points[k]) / dx;
    sums[0] += (1 - to_right) * amount;
    sums[1] += to_right * amount;
  }
  return sums;
}

}  // namespace

CellAverages::CellAverages(const Plasma& plasma, const PlasmaSamples& nodes,
                           const GridDesign& design)
    : plasma_(plasma), nodes_(nodes), design_(design) {
  find_details(0);
  follows_ = !details_.empty() && plasma.displacement;
  if (details_.empty()) background_ = {};
}

void CellAverages::find_details(double time) {
  const double shift = plasma_.displacement ? plasma_.displacement->value(time) : 0;
  if (shift_ == shift) return;
  shift_ = shift;
  details_.clear();
  const Profile& profile = plasma_.density;
  std::vector<double> moved(shift == 0 ? 0 : nodes_.x.size());
  for (std::size_t i = 0; i < moved.size(); ++i) moved[i] = nodes_.x[i] - shift;
  const std::span<const double> x = shift == 0 ? nodes_.x : moved;
  background_ = shift == 0 ? shared_sample(profile, x) : SharedValues(sample(profile, x));
  const std::span<const double> n = background_;

  const double low = design_.band.low;
  const double least =
      negligible * cutoff_density(low) * speed_of_light / (2 * pi * low * nodes_.spacing());
  const auto* table = std::get_if<Table>(&profile);
  const std::span<const double> rows = table != nullptr ? table->x() : std::span<const double>();
  std::size_t row = 0;
  // The last node keeps its value, because the absorber continues it.
  for (std::size_t i = 0; i + 2 < n.size(); ++i) {
    const double bend = n[i + 1] - 2 * n[i] + n[i == 0 ? 0 : i - 1];
    const double next_bend = n[i + 2] - 2 * n[i + 1] + n[i];
    const double third = std::abs(next_bend - bend);
    if (third <= least && (row == rows.size() || rows[row] >= x[i + 1])) continue;
    const double second = std::max(std::abs(bend), std::abs(next_bend));

    while (row < rows.size() && rows[row] <= x[i]) ++row;
    const std::size_t first_row = row;
    double off_chord = 0;
    for (; table != nullptr && row < rows.size() && rows[row] < x[i + 1]; ++row) {
      const double chord = std::lerp(n[i], n[i + 1], (rows[row] - x[i]) / (x[i + 1] - x[i]));
      off_chord = std::max(off_chord, std::abs(table->values()[row] - chord));
    }
    const bool hides_rows = off_chord > std::max(least, least_layer_fraction * second);
    if (!hides_rows && third <= std::max(least, second / 2)) continue;

    const Curve curve(profile, evenly_spaced(x[i], x[i + 1], parts + 1));
    const bool is_layer = hides_rows && off_chord > std::abs(n[i + 1] - n[i]);
    const bool is_jump = !is_layer && curve.step() > least_jump_fraction * third;
    if (!is_jump && !hides_rows) continue;
    std::vector<double> points = curve.x;
    for (std::size_t k = first_row; k < row; ++k) points.push_back(rows[k]);
    std::optional<double> jump;
    if (is_jump) jump = zoom_in(profile, curve, points) + shift;
    const auto [left, right] = fractions(profile, std::move(points), is_layer);
    if (!std::isfinite(left + right)) continue;  // The self-check reports it.
    // The first node has only half a cell.
    details_.push_back({i, (left - n[i] / 2) * (i == 0 ? 2 : 1), right - n[i + 1] / 2, jump});
  }
}

/// A cell with a density between those on the two sides of a jump could hold an upper-hybrid
/// resonance that the plasma does not have.
bool CellAverages::may_resonate(std::size_t node, double from, double to) const {
  if (design_.equations == Equations::o_mode) return false;
  const LocalPlasma thin = nodes_.local(node, std::min(from, to));
  if (thin.wc_across_squared() == 0) return false;
  const LocalPlasma dense = nodes_.local(node, std::max(from, to));
  const double wc_squared = thin.wc_across_squared() + thin.wc_along_squared();
  return std::sqrt(thin.wp_squared + thin.wc_across_squared()) <
             2 * pi * design_.band.high * resonance_margin &&
         std::sqrt(dense.wp_squared + wc_squared) > 2 * pi * design_.band.low / resonance_margin;
}

std::vector<double> CellAverages::operator()(std::vector<double> density, double time) {
  if (follows_) find_details(time);
  if (details_.empty()) return density;
  const std::vector<double> on_nodes = density;
  for (const auto& [node, left, right, jump] : details_) {
    if (jump && node > 0 && may_resonate(node, on_nodes[node], on_nodes[node + 1])) continue;
    // Fluctuations change the height of a jump too.
    const double height = background_[node + 1] - background_[node];
    const double scale = jump && height != 0
                             ? std::clamp((on_nodes[node + 1] - on_nodes[node]) / height, 0.0, 2.0)
                             : 1;
    density[node] = std::max(density[node] + scale * left, 0.0);
    density[node + 1] = std::max(density[node + 1] + scale * right, 0.0);
  }
  return density;
}

std::vector<double> CellAverages::jumps() const {
  std::vector<double> places;
  for (const Detail& detail : details_) {
    if (detail.jump && detail.node > 0) places.push_back(*detail.jump);
  }
  return places;
}

Discretisation discretise_averaged(const PlasmaSamples& nodes, CellAverages& averages,
                                   const GridDesign& design) {
  std::vector<double> density = averages(nodes.density, 0);
  if (density == nodes.density) return discretise(nodes, design);
  PlasmaSamples averaged = nodes;
  averaged.density = std::move(density);
  return discretise(averaged, design);
}

}  // namespace yeecho::fdtd
