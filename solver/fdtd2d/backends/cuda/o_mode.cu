// The O mode of scheme/frame.cpp. The planes hold v = (1 + s) Ez at two times, so that
//     v' = centre u + (neighbours of u) + (v` - 2 u`),   u = gain v.
// Each row that arrives is added to the sums of the nine rows that it reaches. Those sums move on
// by one register as they are added to, so no value is ever copied.

#include "solver/fdtd2d/backends/cuda/warp.cuh"

namespace yeecho::fdtd2d {
namespace {

constexpr int o_resident_warps = 8;
/// The rows that are on their way from memory.
constexpr int o_rows_ahead = 3;

template <class Real, int steps>
__global__ void __launch_bounds__(warp_lanes, o_resident_warps)
    o_mode_pass(const __grid_constant__ PassArguments<Real> a) {
  static_assert(reach * steps <= mirrored_rows && 2 * reach * steps <= padding_rows);
  const Lane<Real> lane(a, steps, steps, 2);
  if (lane.first_row >= lane.end_row) return;
  const Layout& layout = lane.layout;
  const Weights<Real> weights = a.frames[blockIdx.y].weights;
  const auto& w = weights.x.derivative;
  const int stride = static_cast<int>(layout.stride());
  const int lag = reach * stride;

  // The rings count the rows that arrive. The gain and the earlier field are `reach` rows ahead.
  constexpr int behind = reach * (steps - 1);
  __shared__ Ring<Real, o_rows_ahead + 1> presents, earliers;
  __shared__ Ring<Real, behind + o_rows_ahead + 1> centres;
  __shared__ Ring<Real, behind + reach + o_rows_ahead + 1> gains;
  int row = lane.first_row - reach * steps;
  const Real* fields = lane.fields + layout.at(row);
  const Real* media = lane.coefficients + layout.at(row);
  YEECHO_EACH(k, behind) centres[k] = {};
  YEECHO_EACH(k, behind) gains[k] = {};
  YEECHO_EACH(k, reach) gains.fetch(behind + k, media + layout.plane() * o_gain + k * stride);
  const auto fetch = [&](int count) {
    presents.fetch(count, fields);
    earliers.fetch(count, fields + layout.plane() + lag);
    centres.fetch(count + behind, media + layout.plane() * o_centre);
    gains.fetch(count + behind + reach, media + layout.plane() * o_gain + lag);
    __pipeline_commit();
    fields += stride;
    media += stride;
  };
  YEECHO_EACH(count, o_rows_ahead) fetch(count);

  Quad<Real> sums[steps][2 * reach] = {};
  YEECHO_KEEP_LOOP
  for (int count = 0; row < lane.end_row + reach * steps; ++row, ++count) {
    fetch(count + o_rows_ahead);
    __pipeline_wait_prior(o_rows_ahead);
    Quad<Real> v = presents[count];
    Quad<Real> start = earliers[count];
    const Quad<Real> start_gain = gains[count + behind + reach];
    YEECHO_EACH(c, lane_columns)
    start.at[c] = fma(Real{-2}, start_gain.at[c] * start.at[c], start.at[c]);

    YEECHO_EACH(step, steps) {
      if (step == steps - 1 && lane.owns(row - reach * step))
        lane.keep(v, row - reach * step, 1, true, -1);
      const Quad<Real> centre = centres[count + behind - reach * step];
      const Quad<Real> gain = gains[count + behind - reach * step];
      Quad<Real> u;
      YEECHO_EACH(c, lane_columns) u.at[c] = gain.at[c] * v.at[c];
      const Wide<Real> wide(u);
      auto& sum = sums[step];
      YEECHO_EACH(c, lane_columns) {
        const Real own = u.at[c];
        const Real finished = fma(w[3], own, sum[0].at[c]);
        YEECHO_EACH(m, reach - 1) sum[m].at[c] = fma(w[2 - m], own, sum[m + 1].at[c]);
        Real level = fma(centre.at[c], own, sum[reach].at[c]);
        YEECHO_EACH(m, reach)
        level = fma(weights.y.derivative[m], wide[c + m + 1] + wide[c - m - 1], level);
        sum[reach - 1].at[c] = level;
        YEECHO_EACH(m, reach - 1) sum[reach + m].at[c] = fma(w[m], own, sum[reach + m + 1].at[c]);
        sum[2 * reach - 1].at[c] = fma(w[3], own, start.at[c]);
        start.at[c] = fma(Real{-2}, own, v.at[c]);
        v.at[c] = finished;
      }
      if (const int done = row - reach * (step + 1); layout.has_source(done)) {
        lane.launch(v, done, 0, lane.beats[step].drive_re, lane.beats[step].drive_im);
        const Quad<Real> done_gain = load(lane.coefficients + layout.at(done, o_gain));
        YEECHO_EACH(c, lane_columns) u.at[c] = done_gain.at[c] * v.at[c];
        lane.listen(u, done, step);
      }
    }
    if (lane.owns(row - reach * steps)) lane.keep(v, row - reach * steps, 0, true, -1);
  }
  __pipeline_wait_prior(0);
}

}  // namespace

template <class Real>
PassKernel<Real> o_mode_kernel() {
  // More steps would need more registers than a thread has.
  constexpr int steps = sizeof(Real) == sizeof(float) ? 4 : 2;
  return {o_mode_pass<Real, steps>, steps, {steps}, 2};
}

template PassKernel<float> o_mode_kernel();
template PassKernel<double> o_mode_kernel();

}  // namespace yeecho::fdtd2d
