#include "solver/fdtd/grid/filter_interval.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace yeecho::fdtd {
namespace {

/// What ripples lose in an average pass.
constexpr double e_folds_per_pass = 0.72;
/// The passes in the time after which a layer's false echo would come. They leave 1e-5 of it.
constexpr double static_passes = 16;
/// A plasma that changes quickly also winds the ripples that are already there.
constexpr double changing_passes = 32;
/// A run that ends before this fraction of that time sees nothing of the false echo.
constexpr double harmless_fraction = 0.75;
/// More frequent passes would cost more than the stepping.
constexpr double shortest_interval = 8;
/// A longer interval would outlast any run.
constexpr double longest_interval = 1e9;
/// Layers count up to this factor outside the band: a spectrum has tails,
constexpr double static_margin = 1.05;
/// and a quick change shifts the frequency of the waves in it.
constexpr double changing_margin = 1.2;
/// The false echo of a spectrum's tails is harmless where the receiver cannot hear it. This margin
/// is for the width of a layer.
constexpr double heard_margin = 1.01;
/// A jump holds no layer, however small it is. With its cell averages it takes up to this many
/// steps from node to node, so a step counts as at most twice the larger one that is so far away.
constexpr std::size_t jump_width = 3;

/// A resonance of a node is a root of w⁴ - (wp² + wc²) w² + wp² wcx² = 0. The upper one is the
/// upper-hybrid frequency. The lower one is the whistler's, and needs a field along x.
enum class Root { lower, upper };

/// All frequencies are in radians a step.
class Resonance {
 public:
  Resonance(const NodePlasma& at, Root root)
      : is_upper_(root == Root::upper),
        wc_squared_(at.r[0] * at.r[0] + at.r[1] * at.r[1] + at.r[2] * at.r[2]),
        half_sum_((at.w + wc_squared_) / 2),
        product_(at.w * at.r[0] * at.r[0]) {}

  [[nodiscard]] bool is_magnetised() const { return wc_squared_ > 0; }
  [[nodiscard]] double frequency() const {
    const double upper = half_sum_ + std::sqrt(std::max(half_sum_ * half_sum_ - product_, 0.0));
    return std::sqrt(is_upper_ || upper == 0 ? upper : product_ / upper);
  }
  /// This takes no root, because it runs on every node at every density update.
  [[nodiscard]] bool is_above(double omega) const {
    const double squared = omega * omega;
    const bool lies_between = squared * (squared - 2 * half_sum_) + product_ < 0;
    return lies_between ? is_upper_ : squared < half_sum_;
  }

 private:
  bool is_upper_;
  double wc_squared_;
  double half_sum_;
  double product_;
};

/// The largest step of a resonance's frequency from one node to the next, among the layers from
/// `low` to `high`. Only the steps that cross a part of `heard` count.
double steepest_layer(const Problem& problem, std::span<const double> wp_dt_squared, Root root,
                      double low, double high, Band heard) {
  const auto at = [&](std::size_t node) {
    return Resonance(problem.at(node, wp_dt_squared[node]), root);
  };
  const auto step_to = [&](std::size_t node) {
    return node > 0 && node < problem.cells
               ? std::abs(at(node).frequency() - at(node - 1).frequency())
               : 0;
  };
  double steepest = 0;
  std::size_t last_layer = problem.cells;
  double last_frequency = 0;
  for (std::size_t node = 1; node < problem.cells; ++node) {
    const Resonance here = at(node);
    if (wp_dt_squared[node] == 0 || !here.is_magnetised() || !here.is_above(low) ||
        here.is_above(high))
      continue;
    const double before = last_layer == node - 1 ? last_frequency : at(node - 1).frequency();
    last_layer = node;
    last_frequency = here.frequency();
    const double step = std::abs(last_frequency - before);
    const bool is_heard = std::max(before, last_frequency) >= heard.low &&
                          std::min(before, last_frequency) <= heard.high;
    if (!is_heard || step <= steepest) continue;
    const double beside =
        std::max(step_to(node - std::min(node, jump_width)), step_to(node + jump_width));
    steepest = std::max(steepest, std::min(step, 2 * beside));
  }
  return steepest;
}

}  // namespace

FilterNeed filter_need(const GridDesign& design, double dt, bool plasma_changes,
                       std::int64_t steps) {
  return {design.band, dt, plasma_changes, steps, design.changes_slowly, design.heard};
}

std::int64_t filter_interval(const Problem& problem, std::span<const double> wp_dt_squared,
                             const FilterNeed& need) {
  if (problem.equations == Equations::o_mode) return 0;
  const bool is_quick = need.plasma_changes && !need.changes_slowly;
  const double margin = is_quick ? changing_margin : static_margin;
  const double per_hertz = 2 * pi * need.dt;
  const Band heard = need.heard && !is_quick ? *need.heard : Band{0, HUGE_VAL};
  const auto steepest_of = [&](Root root) {
    return steepest_layer(
        problem, wp_dt_squared, root, need.band.low / margin * per_hertz,
        need.band.high * margin * per_hertz,
        {heard.low / heard_margin * per_hertz, heard.high * heard_margin * per_hertz});
  };
  const double steepest =
      std::max(steepest_of(Root::upper), problem.wc_dt[0].empty() ? 0 : steepest_of(Root::lower));
  if (steepest == 0) return 0;

  // The false echo comes when neighbouring nodes have drifted one whole cycle apart.
  const double false_echo_steps = 2 * pi / steepest;
  const double passes = is_quick ? changing_passes : static_passes;
  const auto interval = std::bit_floor(static_cast<std::uint64_t>(
      std::clamp(false_echo_steps / passes, shortest_interval, longest_interval)));
  const double harmless = harmless_fraction * passes * static_cast<double>(interval);
  if (!need.plasma_changes && static_cast<double>(need.steps) <= harmless) return 0;
  return static_cast<std::int64_t>(interval);
}

std::int64_t filter_interval(const Discretisation& grid, const GridDesign& design,
                             bool plasma_changes, std::int64_t steps) {
  return filter_interval(grid.problem, grid.problem.wp_dt_squared,
                         filter_need(design, grid.dt, plasma_changes, steps));
}

double filter_damping(const Problem& problem, double dt) {
  if (problem.filter_interval == 0) return 0;
  return e_folds_per_pass / (static_cast<double>(problem.filter_interval) * dt);
}

}  // namespace yeecho::fdtd
