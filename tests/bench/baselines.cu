// What a plain CUDA code does with the same cells: the bare interior update on a ring, with two
// kernels a step. Also measures the card's FP64 rate. Prints JSON for bench.py.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <memory>
#include <vector>

#include "solver/backends/cuda/launch.cuh"
#include "solver/scheme/full_cell.hpp"
#include "solver/scheme/o_cell.hpp"
#include "solver/scheme/site.hpp"
#include "solver/scheme/x_cell.hpp"

namespace yeecho::cuda {
namespace {

using namespace scheme;

constexpr int cells = 21203;
constexpr int steps = 100;  // In one graph, and in the run that is checked.

/// One case: each number of its sites and media has a row of `cells`, so that loads coalesce.
template <class Cell>
struct Ring {
  using Field = typename Cell::Field;
  using Medium = typename Cell::Medium;
  static constexpr std::size_t field_size = std::size_t{cells} * numbers_in<Field, double>;
  static constexpr std::size_t sites_size = std::size_t{cells} * numbers_in<Site<Cell>, double>;
  static constexpr std::size_t media_size = std::size_t{cells} * numbers_in<Medium, double>;

  double* sites;
  const double* media;

  [[nodiscard]] YEECHO_INLINE WaveOf<Cell> wave(int i) const {
    return Cell::wave(gather<Field>(sites + i, cells), gather<Medium>(media + i, cells));
  }
  [[nodiscard]] YEECHO_INLINE double* link(int i) const { return sites + 2 * field_size + i; }

  YEECHO_INLINE void faraday(int i) const {
    const auto h = gather<WaveOf<Cell>>(link(i), cells);
    const Damping<double, false> lossless{};
    scatter(next_link(h, wave(i), wave(i + 1 == cells ? 0 : i + 1), lossless), link(i), cells);
  }

  YEECHO_INLINE void ampere(int i) const {
    auto site = gather<Site<Cell>>(sites + i, cells);
    const auto h_before = gather<WaveOf<Cell>>(link(i == 0 ? cells - 1 : i - 1), cells);
    advance_node(site, gather<Medium>(media + i, cells), h_before, Damping<double, false>{});
    scatter(site.e, sites + i, cells);
    scatter(site.v, sites + field_size + i, cells);
  }
};

struct Batch {
  DeviceSpan<double> sites;
  DeviceSpan<const double> media;
};

template <class Cell, bool faraday>
__global__ void half_step(Batch batch) {
  using Case = Ring<Cell>;
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= cells) return;
  const Case ring{batch.sites.range(blockIdx.y * Case::sites_size, Case::sites_size),
                  batch.media.range(blockIdx.y * Case::media_size, Case::media_size)};
  if constexpr (faraday) {
    ring.faraday(i);
  } else {
    ring.ampere(i);
  }
}

/// A case, and where the host finds it after `steps`.
struct Trial {
  std::vector<double> start;
  std::vector<double> media;
  std::vector<double> end;
};

template <class Cell>
Trial make_trial() {
  Trial trial;
  trial.start.resize(Ring<Cell>::sites_size);
  trial.media.resize(Ring<Cell>::media_size);
  for (std::size_t k = 0; k < trial.start.size(); ++k)
    trial.start[k] = std::sin(0.05 * static_cast<double>(k));
  for (int i = 0; i < cells; ++i) {
    const NodePlasma plasma{.w = 0.005 * i / cells, .r = {0.01, 0.05, 0.02}};
    scatter(Cell::medium({.order = 4, .courant_squared = 0.99}, plasma), &trial.media[i], cells);
  }
  trial.end = trial.start;
  const Ring<Cell> ring{trial.end.data(), trial.media.data()};
  for (int step = 0; step < steps; ++step) {
    for (int i = 0; i < cells; ++i) ring.faraday(i);
    for (int i = 0; i < cells; ++i) ring.ampere(i);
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

template <class Cell>
double seconds_a_step(const Stream& stream, const Trial& trial, int cases, bool in_graph) {
  DeviceArray<double> sites(stream, repeated(trial.start, cases));
  const DeviceArray<double> media(stream, repeated(trial.media, cases));
  const auto launch_steps = [&] {
    const LaunchShape shape = LaunchShape::covering(cells, cases);
    for (int step = 0; step < steps; ++step) {
      launch(half_step<Cell, true>, shape, stream, Batch{sites.span(), media.view()});
      launch(half_step<Cell, false>, shape, stream, Batch{sites.span(), media.view()});
    }
  };
  const auto check_and_time = [&](const auto& work) {
    work();
    require_equal(sites, trial.end);
    return best_seconds(stream, work) / steps;
  };
  if (!in_graph) return check_and_time(launch_steps);
  const auto graph = record_graph(stream, launch_steps);
  return check_and_time(
      [&] { check(cudaGraphLaunch(graph.get(), stream.get()), "starting a graph"); });
}

template <class Cell>
void report(const Stream& stream, const char* name) {
  const Trial trial = make_trial<Cell>();
  std::printf(R"("%s": {"instructions": %d)", name, Cell::instructions);
  for (const bool in_graph : {false, true}) {
    const double lone = seconds_a_step<Cell>(stream, trial, 1, in_graph);
    double rate = 0;
    for (const int cases : {6, 12, 24, 48, 128})  // The best batch just fits in the L2 cache.
      rate = std::max(rate, cases * cells / seconds_a_step<Cell>(stream, trial, cases, in_graph));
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
      for (double& v : value) v = add_product(v, factor, factor);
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
  const Stream stream;
  std::printf("{");
  report<OCell<double, Collisions::no>>(stream, "O");
  report<XCell<double, Collisions::no>>(stream, "X");
  report<FullCell<double, Collisions::no>>(stream, "full");
  std::printf("\"fma_rate\": %.4g}\n", fma_rate(stream));
}

}  // namespace
}  // namespace yeecho::cuda

int main() {
  try {
    yeecho::cuda::report_all();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
