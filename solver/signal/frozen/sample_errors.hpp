#pragma once
// How far the samples that are made from frozen solutions may be off.

#include "solver/signal/frozen/moments.hpp"

namespace yeecho::frozen {

/// The errors of one sample, over all channels.
struct SampleErrors {
  double aliasing = 0;
  LargestError mesh;
  LargestError freezing;
  LargestError delaying;
  LargestError filtered_out;
};

/// Each of its functions raises the errors of the stretch's samples.
class SampleErrorEstimator {
 public:
  /// The moments must outlive it. It solves more of its own, and throws as FrozenSolver::solve
  /// does.
  SampleErrorEstimator(const Moments& moments, const Progress& progress);

  /// The errors of the mesh, of freezing the plasma, and of changes between the moments.
  void add_errors(Path path, std::size_t channel, double delay,
                  std::span<SampleErrors> errors) const;

  /// What lies at the edge of the moments' spectrum bounds what lies beyond it. Once the moments
  /// have been doubled, the change from the `earlier` samples is a second bound. What aliases is
  /// delayed as if it were true, so it can land anywhere within the lag.
  void add_aliasing(std::span<const Complex> received, std::span<const Complex> outer,
                    std::span<const Complex> earlier, std::span<SampleErrors> errors) const;

 private:
  [[nodiscard]] std::size_t before_probe(std::size_t probe) const;
  [[nodiscard]] double probe_time(std::size_t probe) const;
  void solve_probes();
  [[nodiscard]] double miss_of(std::size_t probe, Path path, std::size_t channel) const;
  void add_probe_errors(Path path, std::size_t channel, std::span<SampleErrors> errors) const;
  [[nodiscard]] double aliased_fraction() const;
  void bound_by_change(Path path, std::size_t channel, double delay,
                       std::vector<double>& estimates) const;

  const Moments& moments_;
  const ToneSetup& setup_;
  Progress progress_;
  std::size_t probe_stride_ = 0;  ///< In moments.
  std::vector<FrozenSolution> probes_;
};

}  // namespace yeecho::frozen
