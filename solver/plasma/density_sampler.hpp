#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "solver/plasma/plasma.hpp"

namespace yeecho {

/// The density at fixed positions as time goes on. It keeps what it can reuse from one moment to
/// the next, so one thread at a time uses it; its answers do not depend on earlier questions.
class DensitySampler {
 public:
  /// `plasma` must outlive the sampler, and `x` ascends. Without y the points lie on the line of
  /// sight.
  DensitySampler(const Plasma& plasma, std::vector<double> x, std::vector<double> y = {});
  /// A copy shares the profiles that the original has sampled, so it takes little memory.
  DensitySampler(const DensitySampler& other);
  DensitySampler(DensitySampler&&) noexcept;
  DensitySampler& operator=(DensitySampler&&) noexcept;
  ~DensitySampler();

  /// max(0, n0 (1 + relative terms) + absolute terms), all taken at x - displacement(t).
  /// Throws RunError, with the key, time and place, where a term is not finite.
  std::vector<double> at(double time);

  /// The same with every turbulence at this many times its rms, whatever its seed.
  std::vector<double> with_turbulence_at(double sigmas, double time);

  /// As `at`, or nothing where `at` would throw. A run reports that when it has a result to keep.
  std::optional<std::vector<double>> if_finite(double time);

  /// n0 at x - displacement(t), unchecked. The reference holds until the next call.
  const SharedValues& background(double time);

 private:
  struct Terms;
  std::vector<double> sum_of_terms(double time, std::optional<double> sigmas);

  std::unique_ptr<Terms> terms_;
};

/// The density at t = 0. Throws InputError, with the key and the place, where it is not valid.
std::vector<double> first_density(const Plasma& plasma, const std::vector<double>& x,
                                  const std::vector<double>& y = {});

/// `count` rising times that cover a run evenly, but keep step with no periodic mode.
std::vector<double> probe_times(double duration, int count);

}  // namespace yeecho
