#include "solver/fdtd2d/scheme/frame.hpp"

#include "solver/core/reductions.hpp"

namespace yeecho::fdtd2d {
namespace {

/// The time step is this fraction of the longest stable one.
constexpr double stable_fraction = 0.99;

/// The square of the highest frequency that one axis holds in vacuum. That wave alternates in sign.
double fastest_squared(Mode mode, const Stencil& stencil) {
  double first = 0;
  double second = 0;
  for (int m = 0; m < reach; ++m) {
    first += 2 * std::abs(stencil.first[m]);
    second += m % 2 == 0 ? 4 * stencil.second[m] : 0;
  }
  return mode == Mode::o ? second : first * first;
}

template <class Real>
AxisWeights<Real> weights_of(const Stencil& stencil, const Frame& frame) {
  AxisWeights<Real> weights{};
  for (int m = 0; m < reach; ++m) {
    weights.derivative[m] = static_cast<Real>(
        frame.dt * (frame.grid->mode == Mode::o ? frame.dt * stencil.second[m] : stencil.first[m]));
    weights.mean[m] = static_cast<Real>(stencil.mean[m]);
  }
  return weights;
}

/// With L the Laplacian, Ez = u obeys
///     (1 + s) u' = (2 - dt² k² (1 - Re eps)) u + dt² L u - (1 - s) u`,
/// where u' and u` are the next and the last value. The conductivity s gives Im eps, of the
/// collisions and the absorbers, exactly at the frame's frequency.
/// `o_centre` is all that multiplies the node's own u, and `o_gain` is 1/(1 + s).
template <class Real>
void fill_o_mode(const Frame& frame, const Medium& medium, Coefficients<Real>& out) {
  const Grid& grid = *frame.grid;
  const double k = frame.antennas->wavenumber;
  const double scale = std::pow(k * frame.dt, 2);
  const double per_loss = scale / (2 * std::sin(frame.angle));
  double centre = 2;
  for (int m = 0; m < reach; ++m)
    centre -= 2 * (double{out.weights.x.derivative[m]} + out.weights.y.derivative[m]);
  const int columns = grid.columns;
  const std::vector<double> no_collisions(columns);
  std::vector<double> side_loss(grid.columns);
  for (int j = 0; j < grid.columns; ++j) side_loss[j] = 2 * grid.absorption_y(j) / k;
  for (int i = 0; i < grid.rows; ++i) {
    const double end_loss = 2 * grid.absorption_x(i) / k;
    const std::size_t first = static_cast<std::size_t>(i) * grid.columns;
    Real* own = &out.values[out.layout.at(i, o_centre)];
    Real* gain = &out.values[out.layout.at(i, o_gain)];
    const double* z = medium.z.empty() ? no_collisions.data() : &medium.z[first];
#pragma omp simd
    for (int j = 0; j < columns; ++j) {
      const double x = medium.x[first + j] / (1 + z[j] * z[j]);
      own[j] = static_cast<Real>(centre - scale * x);
      gain[j] = 1 / static_cast<Real>(1 + per_loss * (x * z[j] + end_loss + side_loss[j]));
    }
  }
}

/// With E taken to the node by the wide mean, and J = Jx + i Jy,
///     Bz' = D (Bz - dt dEy/dx + dt dEx/dy)
///     J'  = D (turn (2 J + dt² k² X E) - J),   turn = 1/(1 + (Z - i Y) tan(angle/2))
///     Ex' = D (Ex + dt dBz'/dy - Jx'),   Ey' = D (Ey - dt dBz'/dx - Jy'),
/// where J goes back to the edges through the same mean, which conserves the energy. D is the
/// damping of the absorbers.
template <class Real>
void fill_x_mode(const Frame& frame, const Medium& medium, Coefficients<Real>& out) {
  const Grid& grid = *frame.grid;
  const Layout& layout = out.layout;
  const double scale = std::pow(frame.antennas->wavenumber * frame.dt, 2);
  const int columns = grid.columns;
  const std::ptrdiff_t plane = layout.plane();
  const std::vector<double> no_collisions(columns);
  const double tangent = std::tan(frame.angle / 2);
  for (int i = 0; i < grid.rows; ++i) {
    const std::size_t first = static_cast<std::size_t>(i) * grid.columns;
    Real* row = &out.values[layout.at(i)];
    const double* z = medium.z.empty() ? no_collisions.data() : &medium.z[first];
#pragma omp simd
    for (int j = 0; j < columns; ++j) {
      const double real = 1 + tangent * z[j];
      const double imaginary = tangent * medium.y[first + j];
      const double inverse = 1 / (real * real + imaginary * imaginary);
      row[x_density * plane + j] = static_cast<Real>(scale * medium.x[first + j]);
      row[x_turn_re * plane + j] = static_cast<Real>(real * inverse);
      row[x_turn_im * plane + j] = static_cast<Real>(imaginary * inverse);
    }
  }
  const auto damping = [&](double rate) { return static_cast<Real>(std::exp(-frame.dt * rate)); };
  for (const bool on_edge : {false, true}) {
    const double shift = on_edge ? 0.5 : 0;
    for (int j = 0; j < grid.columns; ++j)
      out.values[layout.column_damping(on_edge) + j] = damping(grid.absorption_y(j - shift));
    Real* rows = &out.values[layout.row_damping(on_edge)];
    for (int i = 0; i < grid.rows; ++i) {
      rows[i] = damping(grid.absorption_x(i - shift));
      if (i >= grid.rows - mirrored_rows) rows[2 * grid.rows - i - (on_edge ? 0 : 1)] = rows[i];
    }
  }
}

}  // namespace

Frame::Frame(const Grid& on, std::shared_ptr<const Antennas> through, const Medium& medium,
             int steps_of_round)
    : grid(&on), antennas(std::move(through)), round_steps(steps_of_round) {
  const double k = antennas->wavenumber;
  const double densest = highest_of(medium.x);
  dt = 2 * stable_fraction /
       std::sqrt(fastest_squared(on.mode, antennas->along_x) +
                 fastest_squared(on.mode, antennas->along_y) + k * k * densest);
  angle = 2 * std::asin(k * dt / 2);
}

void Frame::put_rounds_in_quadrature() {
  angle = pi * (std::floor(angle * round_steps / pi - 0.5) + 0.5) / round_steps;
  dt = 2 * std::sin(angle / 2) / antennas->wavenumber;
}

template <class Real>
void Frame::beats(std::int64_t first_round, std::span<Beat<Real>> steps) const {
  const bool is_o = grid->mode == Mode::o;
  // A round is no whole number of periods, so its sum also holds the amplitude's conjugate. The
  // weights take that out.
  const Complex turn = std::polar(1.0, angle);
  const Complex window_turn = std::polar(1.0, 2 * pi / round_steps);
  std::vector<Complex> phasors(round_steps);
  std::vector<double> window(round_steps);
  Complex phasor = 1;
  Complex window_phasor = std::polar(1.0, pi / round_steps);
  Complex conjugate = 0;
  for (int n = 0; n < round_steps; ++n, phasor *= turn, window_phasor *= window_turn) {
    phasors[n] = phasor;
    window[n] = (1 - window_phasor.real()) / round_steps;
    conjugate += window[n] * phasor * phasor;
  }
  // After a step, Ez is one step later than the source, and Bz half a step.
  const Complex half_turn = std::polar(1.0, angle / 2);
  const Complex gain = 2 / (1 - norm(conjugate)) * (is_o ? turn : half_turn);
  const double fade_steps = fade_periods * 2 * pi / angle;
  for (std::size_t done = 0; done < steps.size(); done += round_steps) {
    const std::int64_t first = first_round * round_steps + static_cast<std::int64_t>(done);
    const Complex start = std::polar(1.0, angle * static_cast<double>(first));
    for (int n = 0; n < round_steps; ++n) {
      const Complex drive =
          (is_o ? dt * dt : dt) * faded_in(first + n, fade_steps) * conj(start * phasors[n]);
      const Complex late = drive * conj(half_turn);
      const Complex listen = window[n] * gain * start * (phasors[n] - conjugate * conj(phasors[n]));
      steps[done + n] = {static_cast<Real>(drive.real()),  static_cast<Real>(drive.imag()),
                         static_cast<Real>(late.real()),   static_cast<Real>(late.imag()),
                         static_cast<Real>(listen.real()), static_cast<Real>(listen.imag())};
    }
  }
}

template <class Real>
Coefficients<Real>::Coefficients(const Frame& frame, const Medium& medium)
    : layout(frame.grid->layout()),
      weights{weights_of<Real>(frame.antennas->along_x, frame),
              weights_of<Real>(frame.antennas->along_y, frame)},
      values(layout.coefficients()) {
  const bool is_o = frame.grid->mode == Mode::o;
  (is_o ? fill_o_mode<Real> : fill_x_mode<Real>)(frame, medium, *this);
  // A mirror reverses the static field, and so the sense of the turn.
  for (int plane = 0; plane < layout.media; ++plane) {
    const Real sign = !is_o && plane == x_turn_im ? -1 : 1;
    for (int i = layout.rows - mirrored_rows; i < layout.rows; ++i) {
      std::transform(&values[layout.at(i, plane)], &values[layout.at(i, plane) + layout.columns],
                     &values[layout.at(2 * layout.rows - i - (is_o ? 0 : 1), plane)],
                     [sign](Real value) { return sign * value; });
    }
  }
  for (int field = 0; field < (is_o ? 1 : 2); ++field) {
    auto source = frame.antennas->source[field].begin();
    for (int i = layout.first_source_row; layout.has_source(i); ++i) {
      for (int j = 0; j < layout.columns; ++j, ++source) {
        values[layout.source(2 * field, i) + j] = static_cast<Real>(source->real());
        values[layout.source(2 * field + 1, i) + j] = static_cast<Real>(source->imag());
      }
    }
  }
}

template void Frame::beats(std::int64_t, std::span<Beat<float>>) const;
template void Frame::beats(std::int64_t, std::span<Beat<double>>) const;
template struct Coefficients<float>;
template struct Coefficients<double>;

}  // namespace yeecho::fdtd2d
