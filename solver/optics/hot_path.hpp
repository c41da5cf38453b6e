#pragma once
// The hot rays of one antenna, in the plasma without its fluctuations.

#include <functional>
#include <optional>

#include "solver/optics/beam_ray.hpp"
#include "solver/optics/hot_ray.hpp"

namespace yeecho {

using HotCurve = FrequencyCurve<HotRay>;

/// The rays across a band, which give the phase between them to about 1e-3 rad.
HotCurve hot_curve(const Band& band, const std::function<HotRay(double)>& trace);

class HotPath {
 public:
  /// With `goes_through`, a ray that meets no cutoff ends at the far end. Throws InputError where
  /// the plasma is not valid.
  HotPath(const Experiment& experiment, const Beam& beam, bool goes_through = false);

  [[nodiscard]] HotRay trace(double frequency) const;
  /// The same if the fluid's ray is known. In two dimensions, the cutoff is shifted across its
  /// surface.
  [[nodiscard]] HotRay trace(const BeamRay& of_fluid) const;

  /// Null in two dimensions, where each frequency has its own.
  [[nodiscard]] const HotLine* line() const { return line_ ? &*line_ : nullptr; }
  /// Whether the launch is one mode, so that its echo can take one factor.
  [[nodiscard]] bool is_one_mode() const { return is_one_mode_; }
  [[nodiscard]] bool is_magnetised() const { return is_magnetised_; }

 private:
  [[nodiscard]] HotLine line_on(std::vector<double> x, std::vector<double> y, bool has_wall) const;
  [[nodiscard]] HotLine line_along(BeamRay ray) const;
  [[nodiscard]] double shift_of_turning(const BeamRay& ray) const;

  Experiment mean_;
  Beam beam_;
  std::optional<HotLine> line_;
  bool is_one_mode_ = true;
  bool is_magnetised_ = false;
};

}  // namespace yeecho
