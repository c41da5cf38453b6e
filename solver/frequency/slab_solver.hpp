#pragma once
// The wave equation at one frequency, in the plasma frozen at one moment. It shares nothing with
// the time-domain scheme, so each can check the other.

#include <map>
#include <mutex>

#include "solver/frequency/launch.hpp"
#include "solver/frequency/mesh.hpp"
#include "solver/signal/frozen/frozen_solver.hpp"

namespace yeecho::frequency {

struct Tolerances {
  double error_allowed = 1e-3;
  std::size_t scan_points = 32'769;  ///< Of the search for thin layers.
};

/// For a solver that checks a run with this many cells and this tolerance.
Tolerances tolerances_for(std::size_t cells, double tolerance);

class SlabSolver : public FrozenSolver {
 public:
  /// All three references must outlive it. Throws InputError where the plasma is not valid.
  SlabSolver(const Experiment& experiment, const Preview& preview, const Backend& backend,
             const Tolerances& tolerances);
  /// For a static plasma, on the mesh of a solver whose plasma differs at most in its seeds.
  SlabSolver(const Experiment& experiment, const Preview& preview, const Backend& backend,
             const Tolerances& tolerances, Mesh mesh);

  /// Solves on a mesh and on half of it, and refines until the two agree.
  [[nodiscard]] std::vector<FrozenSolution> solve(std::span<const FrozenCase> cases, Slopes slopes,
                                                  const Progress& progress) const override;
  [[nodiscard]] std::size_t waves_per_case(double frequency) const override {
    return launch_.partials(frequency, 1).size();
  }
  /// The same at each frequency, in one plasma after another. They are static, and differ from the
  /// experiment's only in their seeds, so they share its mesh and all on it but the density.
  [[nodiscard]] std::vector<FrozenSolution> solve_seeds(std::span<const Plasma* const> plasmas,
                                                        std::span<const double> frequencies,
                                                        const Progress& progress) const;

  /// Calls `work(index, stop)` for each index below `count`, on the backend's threads. Throws
  /// Stopped.
  void for_each(std::size_t count,
                const std::function<void(std::size_t, const std::stop_token&)>& work,
                const Progress& progress) const;

  /// One frame, the plasma at t = 0, on the intervals between these edges.
  [[nodiscard]] Batch batch_on(std::span<const double> edges, int level) const;

  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }

 private:
  class Chunk;

  /// `plasmas` is empty, or has one for each case. A thread takes up to `most_waves` at a time.
  [[nodiscard]] std::vector<FrozenSolution> solve_in_chunks(std::span<const FrozenCase> cases,
                                                            std::span<const Plasma* const> plasmas,
                                                            std::size_t most_waves, Slopes slopes,
                                                            const Progress& progress) const;

  /// The same on `mesh_`, made when it is first needed.
  const Batch& shared(int level) const;

  const Backend& backend_;
  std::size_t scan_points_;
  Launch launch_;
  Mesh mesh_;
  bool has_thin_layers_ = false;
  bool mesh_follows_plasma_ = false;  ///< Whether every moment needs a mesh of its own.
  mutable std::mutex mutex_;
  mutable std::map<int, Batch> shared_;
};

Model model_for(const Source& source, Equations equations);

/// The launch that a solver of this experiment uses.
Launch launch_for(const Experiment& experiment, const Preview& preview, double error_allowed);

}  // namespace yeecho::frequency
