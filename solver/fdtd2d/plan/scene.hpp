#pragma once

#include <map>
#include <mutex>

#include "solver/fdtd2d/plan/plan.hpp"
#include "solver/fdtd2d/plan/rough_density.hpp"
#include "solver/fdtd2d/scheme/frame.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho::fdtd2d {

/// A grid with all that its frames share. Threads may share it, each with its own sampler.
class Scene {
 public:
  /// The plan must outlive it. Throws InputError where the plasma is not valid.
  Scene(const Plan& plan, const Box& of, const Grid& on, int threads);

  [[nodiscard]] DensitySampler sampler() const { return *sampler_; }
  /// Throws RunError where the density is not finite.
  [[nodiscard]] Medium medium(DensitySampler& sampler, double frequency, double time) const;
  [[nodiscard]] std::shared_ptr<const Antennas> antennas(double frequency) const;

  [[nodiscard]] bool has_thin_layer() const { return correction_.has_thin_layer; }

  const Box box;
  const Grid grid;

 private:
  std::vector<Beam> beams_;
  std::optional<DensitySampler> sampler_;
  /// On the rows that have plasma. The first is empty if it is cold, and the last without
  /// collisions.
  std::vector<double> mass_ratio_;  ///< The cold mass over the hot one.
  std::vector<double> wc_;
  std::vector<double> nu_;
  DensityCorrection correction_;
  mutable std::mutex mutex_;
  mutable std::map<double, std::shared_ptr<const Antennas>> antennas_;
};

}  // namespace yeecho::fdtd2d
