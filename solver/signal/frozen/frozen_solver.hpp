#pragma once
// A solver of frozen plasmas gives the echo of one frequency at one moment. The other files of this
// folder make the signal of every kind of source from such solutions.

#include <span>
#include <vector>

#include "solver/core/progress.hpp"
#include "solver/optics/preview.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// One frequency in the plasma frozen at one moment.
struct FrozenCase {
  Complex frequency;  ///< In Hz. A positive imaginary part damps each echo by its delay.
  double time = 0;    ///< Before 0, the plasma is as at 0.
};

/// A wave that leaves the plasma.
struct Outgoing {
  Response value;
  Response slope;  ///< Its derivative by the angular frequency, if that was asked for.

  /// Of `co`. It is 0 where `co` is.
  [[nodiscard]] double group_delay() const {
    return value.co == 0.0 ? 0 : (slope.co / value.co).imag();
  }
};

struct FrozenSolution {
  Outgoing echo;
  Outgoing through;  ///< The field at the far end. Only that in a vacuum is recorded.
  double transmitted_power = 0;
  double absorbed_power = 0;
  double error = 0;  ///< An estimate, which is meant to be a few times too large.
  int level = 0;     ///< How many times the mesh was halved for it.
};

/// A rough slope comes from the coarse mesh, for half the cost and sixteen times the error.
enum class Slopes { no, rough, yes };

class FrozenSolver {
 public:
  /// The experiment and its preview must outlive it.
  FrozenSolver(const Experiment& experiment, const Preview& preview, double error_allowed)
      : experiment_(experiment), preview_(preview), error_allowed_(error_allowed) {}
  virtual ~FrozenSolver() = default;

  /// Neighbours of the same time share their plasma. Throws Stopped, or RunError if a density or a
  /// solution is not finite.
  [[nodiscard]] virtual std::vector<FrozenSolution> solve(std::span<const FrozenCase> cases,
                                                          Slopes slopes,
                                                          const Progress& progress) const = 0;
  /// The cost of one case at this frequency, in plane waves through a slab.
  [[nodiscard]] virtual std::size_t waves_per_case(double /*frequency*/) const { return 1; }
  [[nodiscard]] virtual bool takes_complex_frequencies() const { return true; }
  /// Below this amplitude a phase is not worth following.
  [[nodiscard]] virtual double faintest_echo() const { return 1e-4; }
  /// Aliased samples are solved again more densely, up to this many times their rate.
  [[nodiscard]] virtual double most_moments() const { return HUGE_VAL; }

  [[nodiscard]] const Experiment& experiment() const { return experiment_; }
  [[nodiscard]] const Preview& preview() const { return preview_; }
  [[nodiscard]] double error_allowed() const { return error_allowed_; }

 private:
  const Experiment& experiment_;
  const Preview& preview_;
  double error_allowed_;
};

}  // namespace yeecho
