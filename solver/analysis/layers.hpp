#pragma once

#include <optional>
#include <vector>

#include "solver/optics/rays.hpp"

namespace yeecho {

/// A density profile that grows inwards from the antenna, one cutoff at a time, in a known field
/// and temperature. N² is linear within a layer. For the O mode that is Abel's inversion by product
/// integration.
class Layers {
 public:
  /// `plasma` must outlive the layers, and its electrons name the cutoff. Only `start_known` looks
  /// at its density.
  explicit Layers(const PlasmaSamples& plasma, double field_scale = 1)
      : plasma_(plasma), cutoff_(plasma.electrons.cutoff), field_scale_(field_scale) {}

  enum class Start { done, no_cutoff, other_cutoff, impossible };

  /// Takes the plasma's own density up to the cutoff of `frequency`. It tests whether the wave is
  /// reflected there, unless that is known.
  [[nodiscard]] Start start_known(double frequency, bool is_reflected);

  /// Takes vacuum up to `edge`, and from there the straight ramp that gives this group delay.
  [[nodiscard]] Start start_blind(double edge, double frequency, double delay);

  /// Takes vacuum up to where the cyclotron frequency is that of the first fringe.
  [[nodiscard]] Start start_at_fringe(double frequency);

  /// Whether this frequency meets the right-hand cutoff before the left-hand one that is followed.
  [[nodiscard]] bool meets_other_cutoff(double frequency) const;

  /// ∫ N dx through all layers, for the last one's frequency or a higher one.
  [[nodiscard]] double path(double frequency) const;

  /// Adds the layer that gives the next higher frequency the optical path `length` to its cutoff.
  /// Its thickness may be negative, so that errors of either sign cancel. Returns false if no
  /// layer gives that path.
  [[nodiscard]] bool add(double frequency, double length);

  /// Moves all layers inwards, and leaves their plasma as it is.
  void shift(double distance);

  /// The same layers for a wave that crosses the field at a right angle.
  [[nodiscard]] Layers across_field() const;

  /// The density at x that would reflect this frequency.
  [[nodiscard]] double reflecting_density(double x, double frequency) const;

  /// How far N² of a higher frequency is from zero at the last cutoff.
  [[nodiscard]] double gap_to(double frequency) const {
    return index_squared(points_.back(), frequency);
  }

  /// The density of the layers so far, at rising positions.
  [[nodiscard]] std::vector<double> densities(std::span<const double> x) const;

  [[nodiscard]] const PlasmaSamples& plasma() const { return plasma_; }

  /// The position and the density of the last cutoff.
  [[nodiscard]] double x() const { return points_.back().x; }
  [[nodiscard]] double density() const { return points_.back().density; }

 private:
  struct Point {
    double x;
    double density;
    double per_density;     ///< wp² / n
    double along_squared;   ///< wc² along the line of sight
    double across_squared;  ///< and across it

    [[nodiscard]] double cyclotron() const {
      return std::sqrt(along_squared + across_squared) / (2 * pi);
    }
  };

  /// With the known density, or with the mass of this frequency's cutoff.
  [[nodiscard]] Point at(double x, std::optional<double> frequency = {}) const;
  [[nodiscard]] double cutoff_density_at(const Point& point, double frequency) const;
  [[nodiscard]] double index_squared(const Point& point, double frequency) const;
  [[nodiscard]] bool is_opaque_from(std::size_t node, double frequency) const;
  [[nodiscard]] double index(const Point& point, double frequency) const;
  void drop_straight_points(double frequency);
  [[nodiscard]] bool lay_ramp(double edge, double cutoff, double frequency);

  const PlasmaSamples& plasma_;
  Cutoff cutoff_;
  double field_scale_;
  bool is_across_ = false;  ///< Whether the field is taken to have no part along the line of sight.
  std::vector<Point> points_;
};

/// Every so many samples of a plasma place a cutoff to within 1/4000 of the grid at worst.
inline std::size_t optics_stride(const PlasmaSamples& plasma) { return plasma.x.size() / 4001 + 1; }

}  // namespace yeecho
