#include "solver/backends/cpu/cpu_backend.hpp"

#include <algorithm>
#include <atomic>

#include "solver/backends/cpu/cpu_grid.hpp"
#include "solver/backends/cpu/strip_layout.hpp"
#include "solver/backends/flush_subnormals.hpp"

namespace yeecho {
namespace {

cpu::Sweeper sweeper_for(const Problem& problem, const CpuOptions& options) {
  const CellKind kind(problem);
#ifdef __x86_64__
  if (options.path == VectorPath::avx512) return cpu::avx512_sweeper(kind, options.precision);
  if (options.path == VectorPath::avx2) return cpu::avx2_sweeper(kind, options.precision);
#endif
  return cpu::portable_sweeper(kind, options.precision);
}

/// The threads that the largest problem can keep busy.
int threads_within(std::span<const Problem* const> problems, const CpuOptions& options) {
  int threads = 1;
  for (const Problem* problem : problems) {
    const int lanes = sweeper_for(*problem, options).lanes;
    threads = std::max(threads, cpu::useful_threads(*problem, lanes, options.threads));
  }
  return threads;
}

/// Threads take whole problems if there are enough of those, and otherwise share each one.
class CpuStepper : public Stepper {
 public:
  CpuStepper(std::span<const Problem* const> problems, const CpuOptions& options)
      : shared_(std::ssize(problems) < threads_within(problems, options)),
        team_(shared_ ? threads_within(problems, options)
                      : static_cast<int>(
                            std::min<std::ptrdiff_t>(std::ssize(problems), options.threads))) {
    for (const Problem* problem : problems) {
      grids_.push_back(cpu::make_grid(*problem, options, sweeper_for(*problem, options),
                                      shared_ ? &team_ : nullptr));
    }
  }

  void advance(std::int64_t steps_done, std::span<const PortSignals> ports) override {
    std::atomic<std::size_t> taken = 0;
    team_.run([&](int member) {
      const FlushSubnormals flush;
      if (shared_) {
        for (const PortSignals& port : ports)
          grids_[port.problem]->advance(steps_done, port, member);
        return;
      }
      for (std::size_t k = taken++; k < ports.size(); k = taken++) {
        grids_[ports[k].problem]->advance(steps_done, ports[k], 0);
      }
    });
  }

  State state(std::size_t problem) override { return grids_.at(problem)->state(); }
  void set_state(std::size_t problem, const State& state) override {
    grids_.at(problem)->set_state(state);
  }
  void set_plasma(std::size_t problem, std::span<const double> plasma) override {
    grids_.at(problem)->set_plasma(plasma);
  }

 private:
  bool shared_;
  cpu::Team team_;
  std::vector<std::unique_ptr<cpu::CpuGrid>> grids_;
};

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(const CpuOptions& options) : options_(options) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] std::string device() const override { return name_of(options_.path); }
  [[nodiscard]] Precision precision() const override { return options_.precision; }
  [[nodiscard]] std::size_t batch_size(const Problem& /*problem*/) const override {
    return static_cast<std::size_t>(options_.threads);
  }
  [[nodiscard]] std::unique_ptr<Stepper> load(
      std::span<const Problem* const> problems) const override {
    return std::make_unique<CpuStepper>(problems, options_);
  }

 private:
  CpuOptions options_;
};

}  // namespace

std::vector<VectorPath> usable_vector_paths() {
  std::vector<VectorPath> paths{VectorPath::portable};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    paths.push_back(VectorPath::avx2);
    if (__builtin_cpu_supports("avx512f")) paths.push_back(VectorPath::avx512);
  }
#endif
  return paths;
}

std::string name_of(VectorPath path) {
  return path == VectorPath::avx512 ? "AVX-512" : path == VectorPath::avx2 ? "AVX2" : "portable";
}

std::unique_ptr<Backend> make_cpu_backend(const CpuOptions& options) {
  return std::make_unique<CpuBackend>(options);
}

}  // namespace yeecho
