// The baseline: a plain CUDA code with the same updates, on a periodic grid with no port or
// absorber, and two kernels a step. Also measures the card's FP64 rate. Prints JSON for bench.py.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <memory>
#include <vector>

#include "solver/fdtd/scheme/full.hpp"
#include "solver/fdtd/scheme/node_state.hpp"
#include "solver/fdtd/scheme/o_mode.hpp"
#include "solver/fdtd/scheme/x_mode.hpp"
#include "solver/gpu/launch.cuh"

namespace yeecho::fdtd {
namespace {

using namespace gpu;
using namespace scheme;

constexpr int cells = 21203;
constexpr int steps = 100;  // In one graph, and in the run that is checked.

/// One case on a periodic grid. Each number of the state and the coefficients has its own row of
/// `cells` values, so that loads coalesce.
template <class Update>
struct PeriodicGrid {
  using Field = typename Update::Field;
  using Coefficients = typename Update::Coefficients;
  static constexpr std::size_t field_size = std::size_t{cells} * numbers_in<Field, double>;
  static constexpr std::size_t states_size =
      std::size_t{cells} * numbers_in<NodeState<Update>, double>;
  static constexpr std::size_t coefficients_size =
      std::size_t{cells} * numbers_in<Coefficients, double>;

  double* states;
  const double* coefficients;

  [[nodiscard]] YEECHO_INLINE WaveOf<Update> wave(int i) const {
    return Update::wave(gather<Field>(states + i, cells),
                        gather<Coefficients>(coefficients + i, cells));
  }
  [[nodiscard]] YEECHO_INLINE double* h_at(int i) const { return states + 2 * field_size + i; }

  YEECHO_INLINE void faraday(int i) const {
    const auto h = gather<WaveOf<Update>>(h_at(i), cells);
    const Damping<double, false> lossless{};
    scatter(advance_b(h, wave(i), wave(i + 1 == cells ? 0 : i + 1), lossless), h_at(i), cells);
  }

  YEECHO_INLINE void ampere(int i) const {
    auto state = gather<NodeState<Update>>(states + i, cells);
    const auto h_before = gather<WaveOf<Update>>(h_at(i == 0 ? cells - 1 : i - 1), cells);
    advance_node(state, gather<Coefficients>(coefficients + i, cells), h_before,
                 Damping<double, false>{});
    scatter(state.e, states + i, cells);
    scatter(state.v, states + field_size + i, cells);
  }
};

struct Batch {
  DeviceSpan<double> states;
  DeviceSpan<const double> coefficients;
};

template <class Update, bool faraday>
__global__ void half_step(Batch batch) {
  using Case = PeriodicGrid<Update>;
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= cells) return;
  const Case grid{
      batch.states.range(blockIdx.y * Case::states_size, Case::states_size),
      batch.coefficients.range(blockIdx.y * Case::coefficients_size, Case::coefficients_size)};
  if constexpr (faraday) {
    grid.faraday(i);
  } else {
    grid.ampere(i);
  }
}

/// A case, with the state that the host computes after `steps`.
struct Trial {
  std::vector<double> start;
  std::vector<double> coefficients;
  std::vector<double> end;
};

template <class Update>
Trial make_trial() {
  Trial trial;
  trial.start.resize(PeriodicGrid<Update>::states_size);
  trial.coefficients.resize(PeriodicGrid<Update>::coefficients_size);
  for (std::size_t k = 0; k < trial.start.size(); ++k)
    trial.start[k] = std::sin(0.05 * static_cast<double>(k));
  for (int i = 0; i < cells; ++i) {
    const NodePlasma plasma{.w = 0.005 * i / cells, .r = {0.01, 0.05, 0.02}};
    scatter(Update::coefficients({.order = 4, .courant_squared = 0.99}, plasma),
            &trial.coefficients[i], cells);
  }
  trial.end = trial.start;
  const PeriodicGrid<Update> grid{trial.end.data(), trial.coefficients.data()};
  for (int step = 0; step < steps; ++step) {
    for (int i = 0; i < cells; ++i) grid.faraday(i);
    for (int i = 0; i < cells; ++i) grid.ampere(i);
  }
  return trial;
}

std::vector<double> repeated(const std::vector<double>& one, int count) {
  std::vector<double> all;
  for (int k = 0; k < count; ++k) all.insert(all.end(), one.begin(), one.end());
  return all;
}

/// Every case on the device must equal the host's, bit for bit.
void require_equal(const DeviceArray<double>& array, const std::vector<double>& expected) {
  std::vector<double> found(array.size());
  array.download(found);
  if (found != repeated(expected, static_cast<int>(found.size() / expected.size())))
    throw RunError("the GPU's answer differs from the host's");
}

/// The least time that `work` takes, from the means of a few rounds.
template <class Work>
double best_seconds(const Stream& stream, const Work& work) {
  constexpr int calls = 4;
  double best = INFINITY;
  for (int round = 0; round < 3; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) work();
    stream.wait();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    best = std::min(best, taken.count() / calls);
  }
  return best;
}

template <class Work>
auto record_graph(const Stream& stream, const Work& work) {
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal), "starting a graph");
  work();
  check(cudaStreamEndCapture(stream.get(), &graph), "ending a graph");
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> owner(graph, cudaGraphDestroy);
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiateWithFlags(&ready, graph, 0), "preparing a graph");
  return std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)>(ready,
                                                                          cudaGraphExecDestroy);
}

template <class Update>
double seconds_a_step(const Stream& stream, const Trial& trial, int cases, bool in_graph) {
  DeviceArray<double> states(stream, repeated(trial.start, cases));
  const DeviceArray<double> coefficients(stream, repeated(trial.coefficients, cases));
  const auto launch_steps = [&] {
    const LaunchShape shape = LaunchShape::covering(cells, cases);
    for (int step = 0; step < steps; ++step) {
      launch(half_step<Update, true>, shape, stream, Batch{states.span(), coefficients.view()});
      launch(half_step<Update, false>, shape, stream, Batch{states.span(), coefficients.view()});
    }
  };
  const auto check_and_time = [&](const auto& work) {
    work();
    require_equal(states, trial.end);
    return best_seconds(stream, work) / steps;
  };
  if (!in_graph) return check_and_time(launch_steps);
  const auto graph = record_graph(stream, launch_steps);
  return check_and_time(
      [&] { check(cudaGraphLaunch(graph.get(), stream.get()), "starting a graph"); });
}

template <class Update>
void report(const Stream& stream, const char* name) {
  const Trial trial = make_trial<Update>();
  std::printf(R"("%s": {"instructions": %d)", name, Update::instructions);
  for (const bool in_graph : {false, true}) {
    const double lone = seconds_a_step<Update>(stream, trial, 1, in_graph);
    double rate = 0;
    for (const int cases : {6, 12, 24, 48, 128})  // The best batch just fits in the L2 cache.
      rate = std::max(rate, cases * cells / seconds_a_step<Update>(stream, trial, cases, in_graph));
    std::printf(R"(, "%s": {"ns_a_step": %.1f, "batch_rate": %.4g})",
                in_graph ? "graph" : "kernels", lone * 1e9, rate);
  }
  std::printf("},\n");
}

constexpr int chains = 8;  // Independent ones hide the instruction's latency.
constexpr int chain_length = 1 << 16;

YEECHO_INLINE double run_chains(double factor) {
  double value[chains];
  for (int k = 0; k < chains; ++k) value[k] = k;
  for (int round = 0; round < chain_length; round += 32) {
    for (int n = 0; n < 32; ++n)
      for (double& v : value) v = fmadd(v, factor, factor);
  }
  double sum = 0;
  for (const double v : value) sum += v;
  return sum;
}

struct Chains {
  DeviceSpan<double> sums;
  double factor;
};

__global__ void fma_chains(Chains work) {
  work.sums[blockIdx.x * blockDim.x + threadIdx.x] = run_chains(work.factor);
}

double fma_rate(const Stream& stream) {
  int multiprocessors = 0;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0),
        "counting multiprocessors");
  DeviceArray<double> sums(stream, std::size_t{2048} * multiprocessors);
  constexpr double factor = 1 - 1e-6;
  const double seconds = best_seconds(stream, [&] {
    launch(fma_chains, LaunchShape::covering(sums.size()), stream, Chains{sums.span(), factor});
  });
  require_equal(sums, {run_chains(factor)});
  return static_cast<double>(sums.size()) * chains * chain_length / seconds;
}

void report_all() {
  const gpu::Device device(0, reinterpret_cast<const void*>(fma_chains));
  const Stream stream(device);
  std::printf("{");
  report<OModeUpdate<double, Collisions::no>>(stream, "O");
  report<XModeUpdate<double, Collisions::no>>(stream, "X");
  report<FullUpdate<double, Collisions::no>>(stream, "full");
  std::printf("\"fma_rate\": %.4g}\n", fma_rate(stream));
}

}  // namespace
}  // namespace yeecho::fdtd

int main() {
  try {
    yeecho::fdtd::report_all();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
