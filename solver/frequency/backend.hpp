#pragma once
// Where the frequency-domain kernel runs.

#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "solver/core/hardware.hpp"
#include "solver/frequency/kernel/wave.hpp"

namespace yeecho::frequency {

/// The static plasma on a mesh, with all that the kernel needs but the density.
struct Slab {
  Model model = Model::tilted;
  double fineness = 1;  ///< The length of its intervals, over that of the first mesh tried.
  std::vector<MeshPoint> points;
};

/// Waves through one slab, with steps of one stride.
struct WaveList {
  std::vector<PlaneWave> waves;
  std::vector<std::size_t> frames;  ///< Which of the batch's densities each wave sees.
  std::vector<Outcome> outcomes;    ///< A backend fills these in.
};

struct Batch {
  std::shared_ptr<const Slab> slab;
  std::vector<double> densities;  ///< One frame after another, each with a value for every point.
  WaveList fine = {};
  WaveList coarse = {};

  [[nodiscard]] WaveList& list(Stride stride) { return stride == Stride::fine ? fine : coarse; }
};

/// Threads may share a backend. No bit of an outcome depends on the rest of its batch.
class Backend {
 public:
  explicit Backend(int threads) : threads_(threads) {}
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;    ///< "cuda" or "cpu"
  [[nodiscard]] virtual std::string device() const = 0;  ///< Such as "NVIDIA H100" or "AVX2"

  /// How many of the host's threads may prepare and integrate the batches of one call to solve().
  [[nodiscard]] int threads() const { return threads_; }
  void set_threads(int threads) { threads_ = threads; }

  /// About how many waves one call to `integrate` needs in order to run at full speed.
  [[nodiscard]] virtual std::size_t waves_at_once() const = 0;

  /// Fills in the outcomes, unless it is stopped. Throws RunError if the device fails.
  virtual void integrate(std::span<Batch> batches, const std::stop_token& stop) const = 0;

 private:
  int threads_;
};

std::unique_ptr<Backend> make_cpu_backend(int threads = 1, VectorPath path = widest_vector_path());

/// Throws RunError, with the cause and the way out, if this build cannot use that GPU.
std::unique_ptr<Backend> make_cuda_backend(int threads = 1, int device = 0);

/// Integrates a small batch of each model, and throws RunError unless it equals the CPU's.
void self_test(const Backend& backend);

/// As choose_device() does, but `automatic` starts no GPU for a job that would take one core so few
/// `core_seconds` that the CPU is done first. Throws InputError for the reference backend and for
/// single precision.
Choice<Backend> choose_backend(const BackendRequest& request, double core_seconds);

/// On the CPU: the outcome of each interval alone, for each of the batch's fine waves. It is zero
/// where the wave does not reach.
std::vector<std::vector<Outcome>> trace(const Batch& batch, const std::stop_token& stop);

}  // namespace yeecho::frequency
