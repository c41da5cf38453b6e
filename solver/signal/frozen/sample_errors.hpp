#pragma once
// How far the samples that are made from frozen solutions may be off.

#include "solver/signal/frozen/delaying.hpp"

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
  /// The spectrum must outlive it. It solves more moments of its own, and throws as
  /// FrozenSolver::solve does.
  SampleErrorEstimator(const MomentSpectrum& spectrum, const Progress& progress);

  /// The errors of the mesh, and of changes between the moments.
  void add_solution_errors(Path path, std::size_t channel, std::span<SampleErrors> errors) const;

  /// What delaying a changing echo leaves out.
  void add_delaying_errors(const DelayedEcho& echo, std::span<const Complex> received,
                           std::size_t channel, std::span<SampleErrors> errors) const;

  /// What the receiver's filter takes from the echo.
  void add_filtered_out(const DelayedEcho& echo, std::size_t channel,
                        std::span<SampleErrors> errors) const;

  /// What lies at the edge of the moments' spectrum bounds what lies beyond it. Once the moments
  /// have been doubled, the change from the `earlier` samples is a second bound. What aliases is
  /// delayed as if it were true, so it can land anywhere within the lag.
  void add_aliasing(const DelayedEcho& echo, std::span<const Complex> received,
                    std::span<const Complex> earlier, std::span<SampleErrors> errors) const;

 private:
  [[nodiscard]] std::size_t before_probe(std::size_t probe) const;
  [[nodiscard]] double probe_time(std::size_t probe) const;
  void solve_probes(const Progress& progress);
  [[nodiscard]] double miss_of(std::size_t probe, Path path, std::size_t channel) const;
  void add_probe_errors(Path path, std::size_t channel, std::span<SampleErrors> errors) const;
  [[nodiscard]] double aliased_fraction() const;

  const MomentSpectrum& spectrum_;
  const Moments& moments_;
  const ToneSetup& setup_;
  std::size_t probe_stride_ = 0;  ///< In moments.
  std::vector<FrozenSolution> probes_;
};

}  // namespace yeecho::frozen
