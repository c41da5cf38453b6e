#pragma once
// What an analysis knows of the plasma at each time of a discharge.

#include <mutex>

#include "io/import/field_in_time.hpp"

namespace yeecho {

class PlasmaInTime {
 public:
  struct Moment {
    Experiment experiment;
    PlasmaSamples samples;
  };

  /// The field follows the equilibrium of the IMAS entry, if there is one. Throws InputError.
  PlasmaInTime(Experiment experiment, const std::optional<std::string>& imas);

  [[nodiscard]] const Experiment& experiment() const { return experiment_; }

  /// Without turbulence. With no time, it is without any fluctuation. Threads may share it. It adds
  /// to the warnings, and throws InputError.
  [[nodiscard]] std::shared_ptr<const Moment> at(std::optional<double> time,
                                                 Warnings& warnings) const;

 private:
  Experiment experiment_;
  std::shared_ptr<const Moment> still_;
  mutable std::mutex mutex_;
  mutable std::optional<importing::FieldInTime> field_;
};

}  // namespace yeecho
