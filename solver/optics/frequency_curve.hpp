#pragma once
// A complex function of the frequency that is dear to find, between knots that have its slope too.

#include <algorithm>
#include <span>
#include <vector>

#include "solver/core/complex.hpp"

namespace yeecho {

struct Sloped {
  Complex value;
  Complex slope;  ///< By the angular frequency.
};

/// A `Knot` is a `Sloped` with a `frequency`.
template <class Knot>
class FrequencyCurve {
 public:
  /// Starts with knots at these rising frequencies. It halves each gap for as long as
  /// `is_enough(below, middle, above)` is false, where `middle` is the new knot.
  template <class Find, class Enough>
  FrequencyCurve(std::span<const double> frequencies, const Find& find, const Enough& is_enough) {
    const double narrowest = (frequencies.back() - frequencies.front()) / most_gaps;
    knots_.push_back(find(frequencies.front()));
    for (const double frequency : frequencies.subspan(1)) {
      // The knots that are still to come, the nearest last. Each says if the gap below is done.
      std::vector<std::pair<Knot, bool>> ahead;
      ahead.emplace_back(find(frequency), false);
      while (!ahead.empty()) {
        auto& [above, is_done] = ahead.back();
        if (is_done || above.frequency - knots_.back().frequency < narrowest) {
          knots_.push_back(std::move(above));
          ahead.pop_back();
          continue;
        }
        Knot middle = find((knots_.back().frequency + above.frequency) / 2);
        const bool are_both_done = is_done = is_enough(knots_.back(), middle, above);
        ahead.emplace_back(std::move(middle), are_both_done);
      }
    }
  }

  /// With knots at these rising frequencies alone.
  template <class Find>
  FrequencyCurve(std::span<const double> frequencies, const Find& find) {
    for (const double frequency : frequencies) knots_.push_back(find(frequency));
  }

  [[nodiscard]] const std::vector<Knot>& knots() const { return knots_; }

  /// The cubic between two knots. If the slopes do not foretell the change, as at a jump, it is a
  /// straight line. Outside the two it is a tangent.
  static Sloped between(const Knot& a, const Knot& b, double frequency) {
    const double gap = 2 * pi * (b.frequency - a.frequency);
    const double u = gap == 0 ? 0 : 2 * pi * (frequency - a.frequency) / gap;
    const Complex surprise = b.value - a.value - gap * (a.slope + b.slope) / 2.0;
    if (u <= 0 || u >= 1) {
      const Knot& near = u < 0.5 ? a : b;
      return {near.value + 2 * pi * (frequency - near.frequency) * near.slope, near.slope};
    }
    const Complex slope = a.slope + u * (b.slope - a.slope);
    if (norm(surprise) > 1) return {a.value + u * (b.value - a.value), slope};
    return {a.value + u * gap * (a.slope + slope) / 2.0 + u * u * (3 - 2 * u) * surprise,
            slope + 6 * u * (1 - u) / gap * surprise};
  }

  /// How far the cubic of two knots is from a third.
  static double miss(const Knot& a, const Knot& middle, const Knot& b) {
    const Sloped expected = between(a, b, middle.frequency);
    return std::abs(expected.value - middle.value) +
           std::abs(expected.slope - middle.slope) * (b.frequency - a.frequency) / 4;
  }

  [[nodiscard]] Sloped at(double frequency) const {
    const Gap gap = gap_at(frequency);
    return between(knots_[gap.below], knots_[gap.above], frequency);
  }

  /// Another member of the knots, along straight lines.
  [[nodiscard]] double at(double frequency, double Knot::* member) const {
    const Gap gap = gap_at(frequency);
    return std::lerp(knots_[gap.below].*member, knots_[gap.above].*member, gap.fraction);
  }

  struct Gap {
    std::size_t below;
    std::size_t above;
    double fraction;

    [[nodiscard]] std::size_t nearest() const { return fraction < 0.5 ? below : above; }
  };

  [[nodiscard]] Gap gap_at(double frequency) const {
    if (knots_.size() == 1) return {0, 0, 0};
    const std::size_t above = std::ranges::lower_bound(knots_.begin() + 1, knots_.end() - 1,
                                                       frequency, {}, &Knot::frequency) -
                              knots_.begin();
    const double low = knots_[above - 1].frequency;
    return {above - 1, above,
            std::clamp((frequency - low) / (knots_[above].frequency - low), 0.0, 1.0)};
  }

 private:
  static constexpr double most_gaps = 2048;

  std::vector<Knot> knots_;
};

}  // namespace yeecho
