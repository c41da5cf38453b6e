// The X mode of scheme/frame.cpp. A step takes the fields of one row and the Ey of four rows later,
// and gives the fields of that row and the Ey of three rows earlier. So the next step is seven rows
// behind, and the other fields wait for it in shared memory.

#include "solver/fdtd2d/backends/cuda/warp.cuh"

namespace yeecho::fdtd2d {
namespace {

constexpr int x_resident_warps = 8;
/// The rows that are on their way from memory.
constexpr int x_rows_ahead = 2;
constexpr int x_lag = 2 * reach - 1;

template <class Real>
struct Row {
  Quad<Real> ex, bz, jx, jy;
};

/// What one step keeps from row to row.
template <class Real>
struct Step {
  Quad<Real> ey[x_lag];    ///< The present Ey, from three rows before to three rows after.
  Quad<Real> sums[x_lag];  ///< The next Ey of the same rows, as far as it is known.
};

template <class Real>
struct Cells {
  Quad<Real> media[x_media];
  Real damping, edge_damping;  ///< Of this row, and of the Ey that is finished with it.
};

template <class Real>
__device__ __forceinline__ void step_bz_and_current(Row<Real>& f, const Quad<Real>& newest,
                                                    const Step<Real>& step,
                                                    const Cells<Real>& cells,
                                                    const Weights<Real>& w,
                                                    const Quad<Real>& sides) {
  const Wide<Real> ex(f.ex);
  YEECHO_EACH(c, lane_columns) {
    Real bz = f.bz.at[c];
    Real mean_x = 0;
    Real mean_y = 0;
    YEECHO_EACH(m, reach) {
      const Real above = m == reach - 1 ? newest.at[c] : step.ey[min(reach + m, x_lag - 1)].at[c];
      const Real below = step.ey[reach - 1 - m].at[c];
      bz = fma(w.y.derivative[m], ex[c + 1 + m] - ex[c - m], bz);
      bz = fma(w.x.derivative[m], below - above, bz);
      mean_x = fma(w.y.mean[m], ex[c + 1 + m] + ex[c - m], mean_x);
      mean_y = fma(w.x.mean[m], above + below, mean_y);
    }
    const Real px = fma(cells.media[x_density].at[c], mean_x, f.jx.at[c] + f.jx.at[c]);
    const Real py = fma(cells.media[x_density].at[c], mean_y, f.jy.at[c] + f.jy.at[c]);
    const Real damping = cells.damping * sides.at[c];
    f.bz.at[c] = damping * bz;
    f.jx.at[c] = damping * fma(cells.media[x_turn_re].at[c], px,
                               -fma(cells.media[x_turn_im].at[c], py, f.jx.at[c]));
    f.jy.at[c] = damping * fma(cells.media[x_turn_re].at[c], py,
                               fma(cells.media[x_turn_im].at[c], px, -f.jy.at[c]));
  }
}

/// `ey` comes as the newest row of the present Ey, and leaves as the finished row of the next.
template <class Real>
__device__ __forceinline__ void step_ex_and_ey(Row<Real>& f, Quad<Real>& ey, Step<Real>& step,
                                               const Cells<Real>& cells, const Weights<Real>& w,
                                               const Quad<Real>& sides,
                                               const Quad<Real>& edge_sides) {
  const Wide<Real> bz(f.bz);
  const Wide<Real> jx(f.jx);
  YEECHO_EACH(c, lane_columns) {
    Real ex = f.ex.at[c];
    YEECHO_EACH(m, reach) {
      ex = fma(w.y.derivative[m], bz[c + m] - bz[c - 1 - m], ex);
      ex = fma(-w.y.mean[m], jx[c + m] + jx[c - 1 - m], ex);
    }
    f.ex.at[c] = cells.damping * edge_sides.at[c] * ex;

    const auto added = [&](Real sum, int place) {
      const int m = place < reach ? reach - 1 - place : place - reach;
      return fma(place < reach ? -w.x.derivative[m] : w.x.derivative[m], f.bz.at[c],
                 fma(-w.x.mean[m], f.jy.at[c], sum));
    };
    const Real finished = added(step.sums[0].at[c], 0);
    YEECHO_EACH(k, x_lag - 1) {
      step.sums[k].at[c] = added(step.sums[k + 1].at[c], k + 1);
      step.ey[k].at[c] = step.ey[k + 1].at[c];
    }
    step.sums[x_lag - 1].at[c] = added(ey.at[c], x_lag);
    step.ey[x_lag - 1].at[c] = ey.at[c];
    ey.at[c] = cells.edge_damping * sides.at[c] * finished;
  }
}

template <class Real>
__device__ __forceinline__ void exchange(Quad<Real>& a, Quad<Real>& b) {
  const Quad<Real> kept = a;
  a = b;
  b = kept;
}

template <class Real, int steps>
__global__ void __launch_bounds__(warp_lanes, x_resident_warps)
    x_mode_pass(const __grid_constant__ PassArguments<Real> a) {
  static_assert(x_lag * steps <= mirrored_rows && 2 * x_lag * steps <= padding_rows);
  __shared__ Ring<Real, x_rows_ahead + 1> arriving[x_fields + int{x_media}];
  __shared__ Ring<Real, (steps > 1 ? x_lag : 1)> waiting[4];
  static_assert(steps <= 2);
  const Lane<Real> lane(a, steps, 2 * steps, x_fields);
  if (lane.first_row >= lane.end_row) return;
  const Layout& layout = lane.layout;
  const Weights<Real> w = a.frames[blockIdx.y].weights;
  const int stride = static_cast<int>(layout.stride());
  const std::ptrdiff_t plane = layout.plane();
  const Quad<Real> sides = load(lane.coefficients + layout.column_damping(false));
  const Quad<Real> edge_sides = load(lane.coefficients + layout.column_damping(true));
  const Real* ends = a.frames[blockIdx.y].coefficients.range(0, layout.coefficients());
  const Real* edge_ends = ends + layout.row_damping(true) - (reach - 1);
  ends += layout.row_damping(false);
  YEECHO_EACH(field, 4) YEECHO_EACH(k, (steps - 1) * x_lag) waiting[field][k] = {};

  Step<Real> states[steps] = {};
  int row = lane.first_row - x_lag * steps - reach;
  const Real* fields = lane.fields + layout.at(row);
  const Real* media = lane.coefficients + layout.at(row);
  const auto fetch = [&](int count) {
    YEECHO_EACH(k, x_fields)
    arriving[k].fetch(count, fields + k * plane + (k == field_ey ? reach * stride : 0));
    YEECHO_EACH(k, x_media) arriving[x_fields + k].fetch(count, media + k * plane);
    __pipeline_commit();
    fields += stride;
    media += stride;
  };
  YEECHO_EACH(count, x_rows_ahead) fetch(count);

  // What the second step needs again, and the dampings, are loaded a row before they are used.
  Cells<Real> cells[steps];
  const auto load_cells = [&](int step, int own) {
    cells[step].damping = __ldg(ends + own);
    cells[step].edge_damping = __ldg(edge_ends + own);
    const Real* again = lane.coefficients + layout.at(own);
    YEECHO_EACH(k, step > 0 ? int{x_media} : 0) cells[step].media[k] = load(again + k * plane);
  };
  YEECHO_EACH(step, steps) load_cells(step, row - step * x_lag);

  YEECHO_KEEP_LOOP
  for (int count = 0; row < lane.end_row + x_lag * steps - reach; ++row, ++count) {
    fetch(count + x_rows_ahead);
    __pipeline_wait_prior(x_rows_ahead);
    Row<Real> f{arriving[field_ex][count], arriving[field_bz][count], arriving[field_jx][count],
                arriving[field_jy][count]};
    Quad<Real> ey = arriving[field_ey][count];
    YEECHO_EACH(k, x_media) cells[0].media[k] = arriving[x_fields + k][count];

    YEECHO_EACH(step, steps) {
      const int own = row - step * x_lag;
      if (step > 0) {
        exchange(f.ex, waiting[0][count]);
        exchange(f.bz, waiting[1][count]);
        exchange(f.jx, waiting[2][count]);
        exchange(f.jy, waiting[3][count]);
      }
      step_bz_and_current(f, ey, states[step], cells[step], w, sides);
      if (layout.has_source(own)) {
        lane.launch(f.bz, own, 0, lane.beats[step].drive_re, lane.beats[step].drive_im);
        lane.listen(f.bz, own, step);
      }
      step_ex_and_ey(f, ey, states[step], cells[step], w, sides, edge_sides);
      load_cells(step, own + 1);
      if (layout.has_source(own - (reach - 1)))
        lane.launch(ey, own - (reach - 1), 2, lane.beats[step].late_re, lane.beats[step].late_im);
    }

    const int last = row - (steps - 1) * x_lag;
    if (lane.owns(last)) {
      lane.keep(f.ex, last, field_ex, false, 1);
      lane.keep(f.bz, last, field_bz, false, 1);
      lane.keep(f.jx, last, field_jx, false, 1);
      lane.keep(f.jy, last, field_jy, false, -1);
    }
    if (lane.owns(last - (reach - 1))) lane.keep(ey, last - (reach - 1), field_ey, true, -1);
  }
  __pipeline_wait_prior(0);
}

}  // namespace

template <class Real>
PassKernel<Real> x_mode_kernel() {
  // More steps would need more registers than a thread has.
  constexpr int steps = sizeof(Real) == sizeof(float) ? 2 : 1;
  return {x_mode_pass<Real, steps>, steps, {2 * steps}, x_fields};
}

template PassKernel<float> x_mode_kernel();
template PassKernel<double> x_mode_kernel();

}  // namespace yeecho::fdtd2d
