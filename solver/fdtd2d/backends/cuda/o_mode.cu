// The O mode of scheme/frame.cpp. The planes hold v = (1 + s) Ez at two times, so that
//     v' = centre u + (neighbours of u) + (v` - 2 u`),   u = gain v.
// Each row that arrives is added to the sums of the nine rows that it reaches. Those sums move on
// by one register as they are added to, so no value is ever copied.

#include "solver/fdtd2d/backends/cuda/warp.cuh"

namespace yeecho::fdtd2d {
namespace {

constexpr int o_block_warps = 2;
constexpr int o_prefetch_rows = 6;

template <class Real, int steps>
__global__ void __launch_bounds__(o_block_warps* warp_lanes)
    o_mode_pass(const PassArguments<Real> a) {
  static_assert(reach * steps <= mirrored_rows && 2 * reach * steps <= padding_rows);
  const Lane<Real> lane(a, steps, steps, 2);
  if (lane.first_row >= lane.end_row) return;
  const Layout& layout = lane.layout;
  const Weights<Real> weights = a.frames[blockIdx.y].weights;
  const auto& w = weights.derivative;
  const int stride = static_cast<int>(layout.stride());
  const int lag = reach * stride;

  Quad<Real> sums[steps][2 * reach] = {};
  int row = lane.first_row - reach * steps;
  const Real* present = lane.fields + layout.at(row, 0);
  const Real* earlier = lane.fields + layout.at(row + reach, 1);
  const Real* centre = lane.coefficients + layout.at(row, o_centre);
  const Real* gain = lane.coefficients + layout.at(row, o_gain);
  YEECHO_KEEP_LOOP
  for (; row < lane.end_row + reach * steps;
       ++row, present += stride, earlier += stride, centre += stride, gain += stride) {
    prefetch(present + o_prefetch_rows * stride);
    prefetch(earlier + o_prefetch_rows * stride);
    prefetch(centre + o_prefetch_rows * stride);
    prefetch(gain + (o_prefetch_rows + reach) * stride);
    Quad<Real> v = load(present);
    Quad<Real> start = load(earlier);
    const Quad<Real> start_gain = load(gain + lag);
    Quad<Real> centres[steps];
    Quad<Real> gains[steps];
    YEECHO_EACH(step, steps) {
      centres[step] = load(centre - step * lag);
      gains[step] = load(gain - step * lag);
    }
    YEECHO_EACH(c, lane_columns)
    start.at[c] = fma(Real{-2}, start_gain.at[c] * start.at[c], start.at[c]);

    YEECHO_EACH(step, steps) {
      if (step == steps - 1 && lane.owns(row - reach * step))
        lane.keep(v, row - reach * step, 1, true, -1);
      Quad<Real> u;
      YEECHO_EACH(c, lane_columns) u.at[c] = gains[step].at[c] * v.at[c];
      const Wide<Real> wide(u);
      auto& sum = sums[step];
      YEECHO_EACH(c, lane_columns) {
        const Real own = u.at[c];
        const Real finished = fma(w[3], own, sum[0].at[c]);
        YEECHO_EACH(m, reach - 1) sum[m].at[c] = fma(w[2 - m], own, sum[m + 1].at[c]);
        Real level = fma(centres[step].at[c], own, sum[reach].at[c]);
        YEECHO_EACH(m, reach) level = fma(w[m], wide[c + m + 1] + wide[c - m - 1], level);
        sum[reach - 1].at[c] = level;
        YEECHO_EACH(m, reach - 1) sum[reach + m].at[c] = fma(w[m], own, sum[reach + m + 1].at[c]);
        sum[2 * reach - 1].at[c] = fma(w[3], own, start.at[c]);
        start.at[c] = fma(Real{-2}, own, v.at[c]);
        v.at[c] = finished;
      }
      if (const int done = row - reach * (step + 1); layout.has_source(done)) {
        lane.launch(v, done, 0, lane.beats[step].drive_re, lane.beats[step].drive_im);
        const Quad<Real> done_gain = load(gain - (step + 1) * lag);
        YEECHO_EACH(c, lane_columns) u.at[c] = done_gain.at[c] * v.at[c];
        lane.listen(u, done, step);
      }
    }
    if (lane.owns(row - reach * steps)) lane.keep(v, row - reach * steps, 0, true, -1);
  }
}

}  // namespace

template <class Real>
PassKernel<Real> o_mode_kernel() {
  // More steps would need more registers than a thread has.
  constexpr int steps = sizeof(Real) == sizeof(float) ? 4 : 2;
  return {o_mode_pass<Real, steps>, steps, (warp_lanes - 2 * steps) * lane_columns, o_block_warps,
          2};
}

template PassKernel<float> o_mode_kernel();
template PassKernel<double> o_mode_kernel();

}  // namespace yeecho::fdtd2d
