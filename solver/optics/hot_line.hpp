#pragma once
// A hot plasma along the way of one wave, as its electrons and as the solvers' fluid answer to it.

#include <vector>

#include "solver/optics/hot_index.hpp"

namespace yeecho {

/// On this many nodes the hot phase of a pedestal is right to 1e-3 rad.
inline constexpr std::size_t hot_line_nodes = 4097;

class HotLine {
 public:
  /// With the rest mass.
  struct Point {
    double wp_squared = 0;
    double wc = 0;
    double theta = 0;  ///< Te/(m c²)
    double mass = 1;   ///< Of the fluid.
    double along = 0;  ///< About the largest index along the field.
  };

  /// The part of the line that one frequency crosses.
  struct Course {
    double from = 0;  ///< It is not 0 if the X mode has passed the cyclotron layer in thin plasma.
    /// The fluid's cutoff. Without one it is the wall, or else the place of the lowest index.
    double end = 0;
    double slope = 0;      ///< Of the fluid's `squared` at a cutoff; otherwise 0.
    bool is_known = true;  ///< Whether the hot index holds all the way.
  };

  /// The samples are evenly spaced.
  HotLine(const PlasmaSamples& plasma, Mode mode, bool has_wall, Direction direction = {});

  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] bool has_wall() const { return has_wall_; }
  [[nodiscard]] double tilt_squared() const { return tilt_squared_; }
  [[nodiscard]] double spacing() const { return spacing_; }
  [[nodiscard]] double length() const { return spacing_ * static_cast<double>(points_.size() - 1); }
  [[nodiscard]] const std::vector<Point>& points() const { return points_; }
  [[nodiscard]] Point at(double x) const;

  /// The square of the index along x. Outside its range, the hot index is the fluid's.
  [[nodiscard]] double fluid(const Point& point, double omega) const;
  [[nodiscard]] HotIndex hot(const Point& point, double omega) const;
  /// For the waves along x.
  [[nodiscard]] HotMedium medium(const Point& point, double omega) const;

  [[nodiscard]] Course course(double omega) const;

  /// A layer where the frequency is a harmonic of the cyclotron frequency.
  struct Harmonic {
    double x;
    double width;  ///< Over this distance the resonant energy changes by Te.
  };
  [[nodiscard]] std::vector<Harmonic> harmonics(double omega, double end) const;

 private:
  [[nodiscard]] std::size_t cutoff_node(double omega) const;

  std::vector<Point> points_;
  Mode mode_;
  bool has_wall_;
  double tilt_squared_;
  double spacing_;
};

}  // namespace yeecho
