#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solver/grid/discretise.hpp"
#include "solver/model/density_sampler.hpp"
#include "solver/run/plan.hpp"

namespace yeecho {

/// Throws RunError, with the time and place, if a density is above what the time step allows for.
void check_density(const Plan& plan, std::span<const double> density, double time);

/// A changing plasma as a sequence of still ones. Each is held for the schedule's `hold_steps`, and
/// is the plasma in the middle of that time. Until t = 0 the plasma is as it is then.
class ChangingMedium {
 public:
  /// With `ahead`, another thread makes the next medium while the backend steps through this one.
  ChangingMedium(const Plan& plan, bool ahead);

  /// The step count at which the next medium is due.
  [[nodiscard]] std::int64_t due() const { return due_; }

  /// Its w = (wp dt)². Throws RunError for a density that is not finite or too high.
  std::vector<double> take();

  /// If the density changed much faster at some moment than the plan foresaw.
  [[nodiscard]] std::optional<std::string> warning() const;

 private:
  struct Medium {
    std::vector<double> plasma;
    double time = 0;
    double slope = 0;  ///< The sums of the first and second differences from the media before.
    double curvature = 0;
  };
  Medium make(std::int64_t first_step);
  void request();

  const Plan& plan_;
  std::launch policy_;
  DensitySampler sampler_;
  PlasmaScale scale_;
  std::int64_t due_;
  std::vector<double> last_;
  std::vector<double> before_last_;
  double steepest_ = 0;
  double sharpest_ = 0;
  double sharpest_time_ = 0;
  std::future<Medium> next_;  ///< Last, so that it ends before what it uses.
};

}  // namespace yeecho
