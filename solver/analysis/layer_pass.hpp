#pragma once
// One pass of the inversion over the frequencies that gave an echo, and the same pass under other
// assumptions.

#include "solver/analysis/inversion.hpp"
#include "solver/analysis/peeling.hpp"

namespace yeecho {

/// How a pass differs from the plain one.
struct Variation {
  double field_scale = 1;
  double fringe_shift = 0;   ///< In Hz.
  double start_shift = 0;    ///< Of the edge, or of the known density.
  double gap_errors = 0;     ///< The delay across each gap is off by so many of its errors,
  double fringe_errors = 0;  ///< and so is that just above the first fringe.
  bool is_across = false;    ///< The field crosses the line of sight at a right angle.
  double thicker = 1;        ///< Than the usual layers.
};

class LayerPass {
 public:
  /// Starts at the lowest good frequency that allows it, and flags those below. The first two
  /// arguments must outlive it.
  LayerPass(const Echoes& echoes, const PlasmaSamples& plasma, std::optional<double> edge,
            std::vector<Flag> given);

  [[nodiscard]] bool has_start() const { return !places_.empty(); }
  [[nodiscard]] bool starts_known() const { return !edge && !fringe; }
  [[nodiscard]] bool has_gaps() const {
    return places_.back() + 1 - places_.front() > places_.size();
  }
  /// Whether the echo is lost above the last frequency.
  [[nodiscard]] bool echo_ends() const;
  /// The indices of the frequencies that it uses.
  [[nodiscard]] const std::vector<std::size_t>& places() const { return places_; }
  /// The layers in front of the first knot.
  [[nodiscard]] const Layers& front() const { return front_; }

  /// The knots of this phase, with their cutoffs. They are NaN if the variation cannot start.
  [[nodiscard]] std::vector<Knot> peeled(const std::vector<double>& phase,
                                         const Variation& variation = {}) const;

  const Echoes& echoes;
  const std::optional<double> edge;
  const std::optional<Fringe> fringe;
  std::vector<Flag> flags;

 private:
  [[nodiscard]] Layers::Start start(Layers& layers, std::size_t place, const Variation& variation,
                                    double later) const;
  [[nodiscard]] bool can_bridge(std::size_t below, std::size_t above) const;
  void follow_from(std::size_t first);
  [[nodiscard]] std::vector<Sounding> soundings(const std::vector<double>& phase,
                                                double gap_errors) const;

  Layers front_;

  std::vector<std::size_t> places_;
};

}  // namespace yeecho
