#pragma once
// The wave equation at one frequency, in the plasma frozen at one moment. It shares nothing with
// the time-domain scheme, so each can judge the other.

#include <map>
#include <mutex>

#include "solver/core/progress.hpp"
#include "solver/frequency/launch.hpp"
#include "solver/frequency/mesh.hpp"
#include "solver/optics/preview.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho::frequency {

struct Question {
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

struct Answer {
  Outgoing echo;
  Outgoing through;  ///< With a vacuum far end.
  double transmitted_power = 0;
  double absorbed_power = 0;
  double error = 0;  ///< An estimate, which is meant to be a few times too large.
  int level = 0;     ///< How many times the mesh was halved for it.
};

/// A rough slope comes from the coarse mesh, for half the cost and sixteen times the error.
enum class Slopes { no, rough, yes };

struct Demands {
  double error_allowed = 1e-3;
  std::size_t scan_points = 32'769;  ///< Of the search for thin layers.
};

class Solver {
 public:
  /// All three references must outlive it. Throws InputError where the plasma is not valid.
  Solver(const Experiment& experiment, const Preview& preview, const Backend& backend,
         const Demands& demands);
  /// For a static plasma, on the mesh of a solver whose plasma differs at most in its seeds.
  Solver(const Experiment& experiment, const Preview& preview, const Backend& backend,
         const Demands& demands, Mesh mesh);

  /// Solves on a mesh and on half of it, and refines until the two agree. Neighbours of the same
  /// time share their plasma. Throws Stopped, or RunError if a density or an answer is not finite.
  [[nodiscard]] std::vector<Answer> solve(std::span<const Question> questions,
                                          Slopes slopes = Slopes::no,
                                          const Progress& progress = Progress()) const;

  /// The same at each frequency, in one plasma after another. They are static, and differ from the
  /// experiment's only in their seeds, so they share its mesh and all on it but the density.
  [[nodiscard]] std::vector<Answer> solve_seeds(std::span<const Plasma* const> plasmas,
                                                std::span<const double> frequencies,
                                                const Progress& progress) const;

  /// Calls `work(index, stop)` for each index below `count`, on the backend's threads. Throws
  /// Stopped.
  void for_each(std::size_t count,
                const std::function<void(std::size_t, const std::stop_token&)>& work,
                const Progress& progress) const;

  /// One frame, the plasma at t = 0, on the intervals between these edges.
  [[nodiscard]] Batch frozen(std::span<const double> edges, int level) const;

  [[nodiscard]] const Experiment& experiment() const { return experiment_; }
  [[nodiscard]] const Preview& preview() const { return preview_; }
  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  [[nodiscard]] double error_allowed() const { return demands_.error_allowed; }

 private:
  class Chunk;

  /// `plasmas` is empty, or has one for each question. A thread takes up to `most_waves` at a time.
  [[nodiscard]] std::vector<Answer> solve_in_chunks(std::span<const Question> questions,
                                                    std::span<const Plasma* const> plasmas,
                                                    std::size_t most_waves, Slopes slopes,
                                                    const Progress& progress) const;

  /// The same on `mesh_`, made when it is first needed.
  const Batch& shared(int level) const;

  const Experiment& experiment_;
  const Preview& preview_;
  const Backend& backend_;
  Demands demands_;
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
