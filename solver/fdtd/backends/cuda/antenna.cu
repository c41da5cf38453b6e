#include "solver/fdtd/backends/cuda/antenna.cuh"
#include "solver/fdtd/backends/cuda/tiling.hpp"

namespace yeecho::fdtd::cuda {
namespace {

__device__ double launched_after(const SegmentView& segment, std::int64_t steps) {
  const double amplitude = segment.window.at(steps);
  if (amplitude == 0) return 0;
  double field = 0;
  for (std::size_t k = 0; k < segment.tones.size(); ++k)
    field += cospi(2 * segment.tones[k].cycles(segment.clock.time(steps)));
  return amplitude * field;
}

/// One thread for each step of each segment.
__global__ void make_source(const AntennaArguments a) {
  const auto step = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (step >= a.steps) return;
  const SegmentView& segment = a.segments[blockIdx.y];
  const double after = launched_after(segment, segment.first_step + step + 1);
  const std::size_t place = std::size_t{blockIdx.y} * a.steps + step;
  a.launched[place] = after;
  a.launched_mean[place] = (launched_after(segment, segment.first_step + step) + after) / 2;
}

/// The order of the additions is fixed, so every run rounds alike.
__device__ double sum_over_warp(double value) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

/// One warp for each bin and signal of each segment.
__global__ void mix_bins(const AntennaArguments a) {
  constexpr int points = scheme::bin_points;
  const int signals = a.tones * a.polarizations;
  const int bins = a.steps / a.bin_steps;
  const auto warp = static_cast<int>((blockIdx.x * blockDim.x + threadIdx.x) / warp_size);
  const auto lane = static_cast<int>(threadIdx.x % warp_size);
  if (warp >= bins * signals) return;
  const int bin = warp / signals;
  const int signal = warp % signals;
  const int polarization = signal % a.polarizations;
  const int first = bin * a.bin_steps;
  const std::size_t index = blockIdx.y;

  const SegmentView& segment = a.segments[index];
  const Tone tone = segment.tones[signal / a.polarizations];
  const double* const field =
      a.recorded.range((index * a.polarizations + polarization) * a.steps + first, a.bin_steps);
  const double* const launched = a.launched.range(index * a.steps + first, a.bin_steps);
  double sums[2 * points] = {};
  double size = 0;
  for (int n = lane; n < a.bin_steps; n += warp_size) {
    const double outgoing = polarization == 0 ? field[n] - launched[n] : field[n];
    size += fabs(field[n]);
    double sine = 0;
    double cosine = 0;
    sincospi(2 * tone.cycles(segment.clock.time(segment.first_step + first + n + 1)), &sine,
             &cosine);
#pragma unroll
    for (int point = 0; point < points; ++point) {
      const double weighted = scheme::bin_weight(point, n, a.bin_steps) * outgoing;
      sums[2 * std::size_t(point)] += weighted * cosine;
      sums[2 * std::size_t(point) + 1] += weighted * sine;
    }
  }
#pragma unroll
  for (int k = 0; k < 2 * points; ++k) {
    const double sum = sum_over_warp(sums[k]);
    if (lane == 0)
      a.sums[(((index * bins + bin) * points + k / 2) * signals + signal) * 2 + k % 2] = sum;
  }
  size = sum_over_warp(size);
  if (lane == 0 && signal == 0)
    a.sums[(a.segments.size() * points * signals * 2 + index) * bins + bin] = size;
}

}  // namespace

void launch_source(const AntennaArguments& a, const gpu::Stream& stream) {
  launch(make_source, gpu::LaunchShape::covering(a.steps, a.segments.size()), stream, a);
}

void launch_mixer(const AntennaArguments& a, const gpu::Stream& stream) {
  const std::size_t warps = std::size_t(a.steps / a.bin_steps) * a.tones * a.polarizations;
  launch(mix_bins, gpu::LaunchShape::covering(warps * warp_size, a.segments.size()), stream, a);
}

}  // namespace yeecho::fdtd::cuda
