// The equations of docs/two_dimensions.md, as they are written there.

#include "solver/fdtd2d/backends/backend.hpp"

namespace yeecho::fdtd2d {
namespace {

/// A field that is 0 around the grid, but has its mirror image behind the wall.
class PlainField {
 public:
  /// The image of row i is row `mirror` - i, times `sign`.
  PlainField(const Grid& grid, int mirror, double sign)
      : values(grid.size()),
        rows_(grid.rows),
        columns_(grid.columns),
        mirror_(mirror),
        sign_(sign) {}

  [[nodiscard]] double operator()(int i, int j) const {
    const int row = i < rows_ ? i : mirror_ - i;
    if (row < 0 || row >= rows_ || j < 0 || j >= columns_) return 0;
    return (i < rows_ ? 1 : sign_) * values[static_cast<std::size_t>(row) * columns_ + j];
  }

  std::vector<double> values;

 private:
  int rows_;
  int columns_;
  int mirror_;
  double sign_;
};

class PlainFields : public Fields {
 public:
  PlainFields(const Frame& of, Medium medium) : Fields(of), medium_(std::move(medium)) {
    medium_.z.resize(grid_.size());
  }

  [[nodiscard]] std::vector<std::vector<double>> electric() const override {
    if (grid_.mode == Mode::o) return {ez_.values};
    return {ex_.values, ey_.values};
  }

  /// Returns the field that the antennas listen to.
  const PlainField& step(const Beat<double>& beat) {
    const Complex drive(beat.drive_re, beat.drive_im);
    if (grid_.mode == Mode::o) return step_ez(drive);
    step_bz_and_current(drive);
    step_ex_and_ey({beat.late_re, beat.late_im});
    return bz_;
  }

 private:
  template <class Update>
  void each_node(const Update& update) const {
    std::size_t at = 0;
    for (int i = 0; i < grid_.rows; ++i) {
      for (int j = 0; j < grid_.columns; ++j) update(i, j, at++);
    }
  }

  [[nodiscard]] double source(int field, int i, int j, Complex drive) const {
    const int row = i - grid_.front;
    if (row < 0 || row >= source_rows) return 0;
    return (frame.antennas->source[field][row * grid_.columns + j] * drive).real();
  }

  [[nodiscard]] double absorption(double i, double j) const {
    return grid_.absorption_x(i) + grid_.absorption_y(j);
  }

  const PlainField& step_ez(Complex drive) {
    each_node([&](int i, int j, std::size_t at) {
      const Complex eps =
          1.0 - medium_.x[at] / Complex(1, medium_.z[at]) + Complex(0, 2 * absorption(i, j) / k_);
      const double s = std::pow(k_ * dt_, 2) * eps.imag() / (2 * std::sin(frame.angle));
      double laplacian = 0;
      for (int m = 1; m <= reach; ++m)
        laplacian += x_.second[m - 1] * (ez_(i + m, j) - 2 * ez_(i, j) + ez_(i - m, j)) +
                     y_.second[m - 1] * (ez_(i, j + m) - 2 * ez_(i, j) + ez_(i, j - m));
      const double force = laplacian + k_ * k_ * (eps.real() - 1) * ez_(i, j);
      earlier_ez_.values[at] = (2 * ez_(i, j) - (1 - s) * earlier_ez_(i, j) + dt_ * dt_ * force +
                                source(0, i, j, drive)) /
                               (1 + s);
    });
    std::swap(ez_, earlier_ez_);
    return ez_;
  }

  void step_bz_and_current(Complex drive) {
    each_node([&](int i, int j, std::size_t at) {
      double curl = 0;
      Complex e = 0;
      for (int m = 0; m < reach; ++m) {
        curl += x_.first[m] * (ey_(i + 1 + m, j) - ey_(i - m, j)) -
                y_.first[m] * (ex_(i, j + 1 + m) - ex_(i, j - m));
        e += Complex(y_.mean[m] * (ex_(i, j + 1 + m) + ex_(i, j - m)),
                     x_.mean[m] * (ey_(i + 1 + m, j) + ey_(i - m, j)));
      }
      const double damping = std::exp(-dt_ * absorption(i, j));
      bz_.values[at] = damping * (bz_(i, j) - dt_ * curl) + source(0, i, j, drive);
      // dJ/dt = wp² E - (nu - i wc) J, where the last term acts on the mean of two steps.
      const Complex rate = k_ * Complex(medium_.z[at], -medium_.y[at]) / std::cos(frame.angle / 2);
      const Complex current = damping *
                              (Complex(jx_(i, j), jy_(i, j)) * (1.0 - rate * dt_ / 2.0) +
                               dt_ * k_ * k_ * medium_.x[at] * e) /
                              (1.0 + rate * dt_ / 2.0);
      jx_.values[at] = current.real();
      jy_.values[at] = current.imag();
    });
  }

  void step_ex_and_ey(Complex drive) {
    each_node([&](int i, int j, std::size_t at) {
      double rate_x = 0;
      double rate_y = 0;
      for (int m = 0; m < reach; ++m) {
        rate_x += y_.first[m] * (bz_(i, j + m) - bz_(i, j - 1 - m)) -
                  y_.mean[m] * (jx_(i, j + m) + jx_(i, j - 1 - m));
        rate_y -= x_.first[m] * (bz_(i + m, j) - bz_(i - 1 - m, j)) +
                  x_.mean[m] * (jy_(i + m, j) + jy_(i - 1 - m, j));
      }
      ex_.values[at] = std::exp(-dt_ * absorption(i, j - 0.5)) * (ex_(i, j) + dt_ * rate_x);
      ey_.values[at] = std::exp(-dt_ * absorption(i - 0.5, j)) * (ey_(i, j) + dt_ * rate_y) +
                       source(1, i, j, drive);
    });
  }

  const Grid& grid_ = *frame.grid;
  const Stencil& x_ = frame.antennas->along_x;
  const Stencil& y_ = frame.antennas->along_y;
  const double k_ = frame.antennas->wavenumber;
  const double dt_ = frame.dt;
  Medium medium_;
  PlainField ez_{grid_, 2 * grid_.rows, -1};
  PlainField earlier_ez_ = ez_;
  PlainField ey_ = ez_;
  PlainField bz_{grid_, 2 * grid_.rows - 1, 1};
  PlainField ex_ = bz_;
  PlainField jx_ = bz_;
  PlainField jy_{grid_, 2 * grid_.rows - 1, -1};
};

class PlainStepper : public Stepper {
 public:
  std::unique_ptr<Fields> load(const Frame& frame, const Medium& medium) override {
    return std::make_unique<PlainFields>(frame, medium);
  }

 private:
  std::vector<std::vector<Complex>> step(std::span<Fields* const> batch, int rounds) override {
    std::vector<std::vector<Complex>> all;
    for (Fields* fields : batch) {
      const Frame& frame = fields->frame;
      const int columns = frame.grid->columns;
      std::vector<Beat<double>> beats(static_cast<std::size_t>(rounds) * frame.round_steps);
      frame.beats<double>(fields->rounds, beats);
      std::vector<Complex>& heard = all.emplace_back(rounds * columns);
      for (std::size_t n = 0; n < beats.size(); ++n) {
        const PlainField& field = dynamic_cast<PlainFields&>(*fields).step(beats[n]);
        for (int j = 0; j < columns; ++j)
          heard[n / frame.round_steps * columns + j] +=
              Complex(beats[n].listen_re, beats[n].listen_im) *
              field(frame.grid->listening_row(), j);
      }
    }
    return all;
  }
};

class ReferenceBackend : public Backend {
 public:
  [[nodiscard]] std::string name() const override { return "reference"; }
  [[nodiscard]] std::string device() const override { return "plain loops"; }
  [[nodiscard]] std::unique_ptr<Stepper> stepper(Precision /*precision*/,
                                                 Sharing /*sharing*/) const override {
    return std::make_unique<PlainStepper>();
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() { return std::make_unique<ReferenceBackend>(); }

}  // namespace yeecho::fdtd2d
