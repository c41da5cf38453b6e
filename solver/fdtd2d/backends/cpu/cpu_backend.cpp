// A pass goes down the rows once and takes several steps on the way, each a few rows behind the one
// before. So the rows that it works on stay in the cache. Threads take the passes in turn, and
// follow one another in the same way.

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "solver/core/flush_subnormals.hpp"
#include "solver/core/threads.hpp"
#include "solver/fdtd2d/backends/backend.hpp"
#include "solver/fdtd2d/backends/cpu/row_kernels.hpp"

namespace yeecho::fdtd2d {
namespace {

/// One step takes this many rows at a time, whose neighbours are then in the first-level cache.
constexpr int rows_at_once = 16;

struct Pass {
  int steps;  ///< Its rows should fit into a second-level cache of a megabyte.
  int lag;    ///< The rows by which each step follows the one before.
};
constexpr Pass o_pass{8, reach};
constexpr Pass x_pass{4, 2 * reach - 1};

VectorKernels kernels_for([[maybe_unused]] VectorPath path) {
#ifdef __x86_64__
  if (path == VectorPath::avx512) return avx512_kernels();
  if (path == VectorPath::avx2) return avx2_kernels();
#endif
  return portable_kernels();
}

/// Numbers that start on a cache line.
template <class Real>
class AlignedArray {
 public:
  explicit AlignedArray(std::size_t size) : room_(size + column_block) {
    void* start = room_.data();
    std::size_t bytes = room_.size() * sizeof(Real);
    data_ = static_cast<Real*>(std::align(64, size * sizeof(Real), start, bytes));
  }
  AlignedArray(const AlignedArray&) = delete;
  AlignedArray& operator=(const AlignedArray&) = delete;

  [[nodiscard]] Real* data() const { return data_; }

 private:
  std::vector<Real> room_;
  Real* data_;
};

/// The row that the first step of a pass has reached.
class Front {
 public:
  void move_to(int row) {
    {
      const std::scoped_lock lock(mutex_);
      row_ = row;
    }
    moved_.notify_one();
  }

  /// After some tens of microseconds the leading thread has probably lost its core. To yield would
  /// then cost this thread its own turn, so it sleeps.
  void wait_for(int row) {
    constexpr int most_spins = 100'000;
    for (int spins = 0; spins < most_spins; ++spins) {
      if (row_ >= row) return;
    }
    std::unique_lock lock(mutex_);
    moved_.wait(lock, [&] { return row_ >= row; });
  }

 private:
  std::atomic<int> row_ = 0;
  std::mutex mutex_;
  std::condition_variable moved_;
};

template <class Real>
class CpuFields : public Fields {
 public:
  CpuFields(const Frame& of, const Coefficients<Real>& given, const Kernels<Real>& kernels)
      : Fields(of),
        layout_(given.layout),
        is_o_(of.grid->mode == Mode::o),
        coefficients_(given.values.size()),
        fields_(layout_.plane() * (is_o_ ? 2 : x_fields)),
        work_{layout_, given.weights, coefficients_.data(), fields_.data()},
        kernels_(kernels) {
    std::ranges::copy(given.values, coefficients_.data());
    const int blocks = layout_.columns / column_block;
    const int count =
        is_o_ ? 1 : (layout_.columns * int{sizeof(Real)} - 1) / widest_piece_bytes + 1;
    for (int k = 0; k < count; ++k)
      pieces_.push_back(
          {k * blocks / count * column_block, (k + 1) * blocks / count * column_block});
  }

  [[nodiscard]] std::vector<std::vector<double>> electric() const override {
    std::vector<std::vector<double>> planes(is_o_ ? 1 : 2);
    for (int plane = 0; plane < std::ssize(planes); ++plane) {
      for (int i = 0; i < layout_.rows; ++i)
        planes[plane].insert(planes[plane].end(), row(i, plane), row(i, plane) + layout_.columns);
    }
    return planes;
  }

  std::vector<Complex> advance(int count, int threads) {
    beats_.resize(static_cast<std::size_t>(count) * frame.round_steps);
    frame.beats<Real>(rounds, beats_);
    heard_.assign(static_cast<std::size_t>(count) * layout_.columns, 0);
    const Pass pass = is_o_ ? o_pass : x_pass;
    std::vector<Front> fronts(beats_.size() / pass.steps);
    std::atomic<int> next = 0;
    const auto take_passes = [&] {
      const FlushSubnormals flush;
      for (int index = next++; index < std::ssize(fronts); index = next++)
        run_pass(pass, index, fronts);
    };
    {
      std::vector<std::jthread> helpers;
      const int useful = layout_.rows / (pass.steps * pass.lag + 2 * rows_at_once);
      for (int k = 1; k < std::min(threads, useful); ++k)
        helpers.push_back(starting_thread([&] { return std::jthread(take_passes); }));
      take_passes();
    }
    return heard_;
  }

 private:
  [[nodiscard]] Real* row(int i, int plane) const { return fields_.data() + layout_.at(i, plane); }

  void run_pass(Pass pass, int index, std::span<Front> fronts) {
    const int end = layout_.rows + (is_o_ ? 0 : reach - 1);
    const int length = pass.steps * pass.lag;
    for (int front = 0; front < end + length; front += rows_at_once) {
      if (index > 0) fronts[index - 1].wait_for(front + rows_at_once + length);
      for (int k = 0; k < pass.steps; ++k) {
        const int first = front - k * pass.lag;
        const int step = index * pass.steps + k;
        for (const Columns columns : pieces_) {
          for (int i = first; i < first + rows_at_once; i += tile_rows)
            is_o_ ? step_o_mode(i, columns, step) : step_x_mode(i, columns, step);
        }
      }
      fronts[index].move_to(front + rows_at_once);
    }
    fronts[index].move_to(std::numeric_limits<int>::max());
  }

  /// Calls `update(kernels, row)` and then `finish(row)` for the rows of a tile that are in the
  /// grid.
  void for_tile(int first, const auto& update, const auto& finish) const {
    const bool is_whole = first >= 0 && first + tile_rows <= layout_.rows;
    if (is_whole) update(kernels_.tile, first);
    for (int i = std::max(first, 0); i < std::min(first + tile_rows, layout_.rows); ++i) {
      if (!is_whole) update(kernels_.one_row, i);
      finish(i);
    }
  }

  void step_o_mode(int first, Columns all, int step) {
    const int next = 1 - step % 2;
    for_tile(
        first, [&](const RowKernels<Real>& kernels, int i) { kernels.ez(work_, i, step % 2); },
        [&](int i) {
          launch(i, all, next, 0, beats_[step].drive_re, beats_[step].drive_im);
          listen(i, all, next, step);
          mirror(i, all, next, 2 * layout_.rows, -1);
        });
  }

  /// Ex and Ey follow when the cells on both sides of them have their Bz.
  void step_x_mode(int first, Columns columns, int step) {
    for_tile(
        first,
        [&](const RowKernels<Real>& kernels, int i) { kernels.bz_and_current(work_, i, columns); },
        [&](int i) {
          launch(i, columns, field_bz, 0, beats_[step].drive_re, beats_[step].drive_im);
          listen(i, columns, field_bz, step);
          mirror(i, columns, field_bz, 2 * layout_.rows - 1, 1);
          mirror(i, columns, field_jy, 2 * layout_.rows - 1, -1);
        });
    const Columns before{std::max(columns.first - column_block, 0),
                         columns.end - (columns.end == layout_.columns ? 0 : column_block)};
    for_tile(
        first, [&](const RowKernels<Real>& kernels, int i) { kernels.ex(work_, i, before); },
        [](int) {});
    for_tile(
        first - (reach - 1),
        [&](const RowKernels<Real>& kernels, int i) { kernels.ey(work_, i, columns); },
        [&](int i) {
          launch(i, columns, field_ey, 2, beats_[step].late_re, beats_[step].late_im);
          mirror(i, columns, field_ey, 2 * layout_.rows, -1);
        });
  }

  void launch(int i, Columns columns, int plane, int part, Real drive_re, Real drive_im) {
    if (!layout_.has_source(i)) return;
    const Real* re = coefficients_.data() + layout_.source(part, i);
    const Real* im = coefficients_.data() + layout_.source(part + 1, i);
    Real* field = row(i, plane);
    // In O mode the source is a part of (1 + s) Ez.
    const Real* gain = coefficients_.data() + layout_.at(i, o_gain);
    const Real has_gain = is_o_ ? 1 : 0;
#pragma omp simd
    for (int j = columns.first; j < columns.end; ++j)
      field[j] += (re[j] * drive_re - im[j] * drive_im) * (has_gain * gain[j] + (1 - has_gain));
  }

  void listen(int i, Columns columns, int plane, int step) {
    if (i != layout_.listening_row) return;
    const Complex weight(beats_[step].listen_re, beats_[step].listen_im);
    Complex* sums = &heard_[static_cast<std::size_t>(step / frame.round_steps) * layout_.columns];
    const Real* field = row(i, plane);
    for (int j = columns.first; j < columns.end; ++j) sums[j] += weight * double{field[j]};
  }

  /// The image of row i is row `sum` - i.
  void mirror(int i, Columns columns, int plane, int sum, Real sign) {
    if (i <= layout_.rows - reach) return;
    std::transform(row(i, plane) + columns.first, row(i, plane) + columns.end,
                   row(sum - i, plane) + columns.first,
                   [sign](Real value) { return sign * value; });
  }

  Layout layout_;
  bool is_o_;
  AlignedArray<Real> coefficients_;
  AlignedArray<Real> fields_;
  RowWork<Real> work_;
  Kernels<Real> kernels_;
  std::vector<Columns> pieces_;
  std::vector<Beat<Real>> beats_;
  std::vector<Complex> heard_;
};

template <class Real>
class CpuStepper : public Stepper {
 public:
  CpuStepper(const Kernels<Real>& kernels, int threads) : kernels_(kernels), threads_(threads) {}

  std::unique_ptr<Fields> load(const Frame& frame, const Medium& medium) override {
    return std::make_unique<CpuFields<Real>>(frame, Coefficients<Real>(frame, medium), kernels_);
  }

 private:
  std::vector<std::vector<Complex>> step(std::span<Fields* const> batch, int rounds) override {
    std::vector<std::vector<Complex>> heard;
    for (Fields* fields : batch)
      heard.push_back(dynamic_cast<CpuFields<Real>&>(*fields).advance(rounds, threads_));
    return heard;
  }

  Kernels<Real> kernels_;
  int threads_;
};

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(VectorPath path) : path_(path) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] std::string device() const override { return name_of(path_); }
  [[nodiscard]] std::unique_ptr<Stepper> stepper(Precision precision,
                                                 Sharing sharing) const override {
    if (precision == Precision::single_precision)
      return std::make_unique<CpuStepper<float>>(kernels_for(path_).single_precision,
                                                 sharing.threads);
    return std::make_unique<CpuStepper<double>>(kernels_for(path_).double_precision,
                                                sharing.threads);
  }

 private:
  VectorPath path_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(VectorPath path) {
  return std::make_unique<CpuBackend>(path);
}

}  // namespace yeecho::fdtd2d
