#pragma once
// How a change of the density changes what hot electrons add to the phase.

#include <array>
#include <functional>
#include <optional>

#include "solver/optics/frequency_curve.hpp"
#include "solver/optics/hot_line.hpp"

namespace yeecho {

class HotResponse {
 public:
  struct Phases {
    Complex cutoff;    ///< Adds to the phase of a HotRay.
    double layer = 0;  ///< Turns the echo of an absorbing layer.
  };

  /// The frequencies rise. With `fills_gaps` it also serves those between them. `layer_x` gives the
  /// place of the absorbing layer at a frequency.
  HotResponse(const HotLine& line, std::span<const double> frequencies, bool fills_gaps,
              const std::function<double(double)>& layer_x);

  /// It takes each density on these nodes, which are every `stride()`-th of the line's.
  [[nodiscard]] const std::vector<double>& nodes() const { return nodes_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }

  /// The changes from the line's own density to this one.
  [[nodiscard]] std::vector<Phases> changes(std::span<const double> frequencies,
                                            std::span<const double> density) const;

  /// On each node, the derivative of a change by the density, over the nodes' spacing.
  [[nodiscard]] std::vector<Phases> weights(double frequency,
                                            std::span<const double> density) const;

 private:
  /// How the hot index differs from the fluid's at one node and frequency.
  struct Excess {
    /// Over that of a fluid with the exact mass, N_hot is 1 + n (c0 + c1 n + c2 n² + c3 n³).
    std::array<Complex, 4> cubic;
    /// The fluid's mass over the exact one, which would put this frequency's cutoff right here.
    double lighter;
  };
  struct Knot {
    double frequency = 0;
    double end = 0;          ///< Of the line's own ray.
    double airy_length = 0;  ///< There.
    double softness = 0;     ///< The scale of N² over which the cutoff is smoothed.
    std::size_t first = 0;   ///< The nodes that may count.
    std::size_t last = 0;
    double layer_x = 0;
    std::vector<Excess> excess = {};  ///< From the first node. The last one serves those behind it.
    Phases of_line = {};
  };

  [[nodiscard]] Knot knot_at(const HotLine& line, double frequency, double layer_x) const;
  /// What a node adds; nothing if the wave does not reach it.
  [[nodiscard]] std::optional<Phases> term(const Knot& knot, std::size_t node,
                                           double density) const;
  [[nodiscard]] Phases sum(const Knot& knot, std::span<const double> density) const;

  Mode mode_;
  double tilt_squared_;
  std::size_t stride_;
  double spacing_;
  std::vector<double> nodes_;
  std::vector<double> mean_density_;
  std::vector<double> wp_squared_;  ///< For a unit density. These two have the fluid's mass.
  std::vector<double> wc_squared_;  ///< It is 0 for the O mode.
  std::optional<FrequencyCurve<Knot>> curve_;
};

}  // namespace yeecho
