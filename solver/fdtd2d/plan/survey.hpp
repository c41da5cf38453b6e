#pragma once
// A coarse look at the plasma at t = 0, from which rays find the box that the beams need.

#include <map>
#include <mutex>
#include <tuple>

#include "solver/optics/plane_rays.hpp"

namespace yeecho::fdtd2d {

/// A slower wave than this is longer, so it needs thicker absorbers.
inline constexpr double usual_index = 0.6;

/// The source's own beam, and then the receivers'.
std::vector<Beam> beams_of(const Experiment& experiment);

/// The plasma at point i, with the field's whole magnitude along z and the sign of Bz.
LocalPlasma in_plane(const PlasmaSamples& plasma, std::size_t i, double density);

/// The part of the plane that is solved, without the absorbers.
struct Box {
  double front = 0;  ///< If above 0, the plasma fades in from here.
  double fade = 0;   ///< The length of that fade.
  double back = 0;
  bool is_open = false;  ///< Whether an absorber follows. If not, the wall is there or no wave is.
  double lowest_y = 0;
  double highest_y = 0;
  double highest_index = 1;
  double side_index = 1;  ///< Of the slowest waves that the absorbers must serve.
  double back_index = 1;
  double wait = 0;  ///< The time after which the main echo has come back to the front.
};

class Survey {
 public:
  /// The experiment must outlive it. Throws InputError where the plasma is not valid, or where an
  /// antenna does not lie in vacuum inside the box.
  explicit Survey(const Experiment& experiment);

  /// For these frequencies. What it leaves out is well below the tolerance, and each level leaves
  /// out less. Its seeds do not change it.
  [[nodiscard]] Box box(const Band& band, double tolerance, int level) const;

  /// The ray along a beam's axis, from x = 0.
  [[nodiscard]] PlaneRay central_ray(const Beam& beam, double frequency) const;

  /// The highest wavenumber along the cutoff that scatters the core of a beam back.
  [[nodiscard]] double doppler_wavenumber(double frequency) const;

  [[nodiscard]] bool has_field() const { return std::ranges::max(wc_squared_) > 0; }

 private:
  [[nodiscard]] Box find_box(const Band& band, double tolerance, int level) const;
  [[nodiscard]] IndexMap index(double frequency, const std::vector<float>& wp_squared) const;
  /// The rays at `radius` waists from a beam's axis, in place and in angle, from x on.
  [[nodiscard]] std::vector<PlaneRay> fan(const IndexMap& map, double frequency, double radius,
                                          double x, double faint) const;
  [[nodiscard]] double plasma_begins(double frequency, double phase) const;
  [[nodiscard]] double wave_ends(double frequency, const Box& box, double decay) const;
  void check_antennas() const;

  const Experiment& experiment_;
  Mode mode_;
  std::vector<Beam> beams_;
  bool is_foreseen_;  ///< Whether the density stays between `lowest_` and `highest_`.
  std::vector<double> x_;
  std::vector<double> y_;
  std::vector<float> wc_squared_;
  /// wp² without the turbulence, and with the most that it takes or adds.
  std::vector<float> mean_;
  std::vector<float> lowest_;
  std::vector<float> highest_;
  mutable std::mutex mutex_;
  mutable std::map<std::tuple<double, double, double, int>, Box> boxes_;  ///< Those found so far.
};

}  // namespace yeecho::fdtd2d
