#pragma once

#include <array>
#include <vector>

#include "solver/fdtd/backends/cuda/kernels.cuh"
#include "solver/gpu/launch.cuh"

namespace yeecho::fdtd::cuda {

/// One problem in device memory. A sweep makes thousands, so it takes only two allocations and one
/// copy. It launches no kernel: another thread's batch may occupy the whole device, and a copy
/// queued behind a kernel would then have to wait too.
template <class Real>
class DeviceGrid {
 public:
  DeviceGrid(const Problem& problem, const Kernels<Real>& kernels, const Stream& stream)
      : problem_(&problem), stream_(&stream), filter_interval_(problem.filter_interval) {
    const auto field = [&](int axis) {
      return problem.equations == Equations::o_mode ? std::span<const double>()
                                                    : problem.wc_dt[axis];
    };
    const std::span<const double> rows[plasma_rows] = {
        problem.wp_dt_squared, field(0),          field(1),         field(2),
        problem.nu_dt,         problem.e_damping, problem.b_damping};
    std::size_t size = 0;
    for (int row = 0; row < plasma_rows; size += rows[row++].size())
      plasma_parts_[row] = {size, rows[row].size()};
    plasma_ = {stream, size};
    plasma_.upload_rows(rows);

    const std::size_t state = kernels.state_numbers * problem.nodes();
    states_ = {{{0, state}, {state, state}}};
    coefficients_ = {2 * state, kernels.coefficient_numbers * problem.nodes()};
    numbers_ = {stream, coefficients_.first + coefficients_.count};
  }

  /// An upper bound on the device memory for each node.
  static std::size_t node_bytes(const Kernels<Real>& kernels) {
    return 5 * sizeof(double) +
           (kernels.coefficient_numbers + 2 * kernels.state_numbers) * sizeof(Real);
  }

  [[nodiscard]] const Problem& problem() const { return *problem_; }

  [[nodiscard]] std::int64_t filter_interval() const { return filter_interval_; }
  void set_filter_interval(std::int64_t interval) { filter_interval_ = interval; }

  /// In the view, `states[0]` is the current buffer.
  [[nodiscard]] GridView<Real> view(Part source) {
    const auto row = [&](int index) { return plasma_.view(plasma_parts_[index]); };
    return {problem_->stencil,
            static_cast<int>(problem_->cells),
            static_cast<int>(problem_->nodes()),
            filter_interval_,
            source,
            coefficients_are_stale_,
            state_is_unset_,
            row(0),
            {row(1), row(2), row(3)},
            row(4),
            row(5),
            row(6),
            numbers_.span(coefficients_),
            {numbers_.span(states_[0]), numbers_.span(states_[1])}};
  }

  /// Records that the kernels have left the newest state in the view's `states[current]`.
  void set_current(int current) {
    if (current == 1) std::swap(states_[0], states_[1]);
  }

  /// Whether it needs `prepare_grids`. The caller must then launch that.
  [[nodiscard]] bool take_preparation() {
    const bool is_stale = std::exchange(coefficients_are_stale_, false);
    return std::exchange(state_is_unset_, false) || is_stale;
  }

  void set_wp_dt_squared(std::span<const double> wp_dt_squared) {
    plasma_.upload(wp_dt_squared, plasma_parts_[0]);
    stream_->wait();
    coefficients_are_stale_ = true;
  }

  /// For a kernel that sets the density, and the coefficients with it.
  [[nodiscard]] DeviceSpan<double> wp_dt_squared() { return plasma_.span(plasma_parts_[0]); }

  /// From the view's `states[current]`.
  [[nodiscard]] State state(int current = 0) {
    std::vector<Real> states(states_[0].count);
    if (!state_is_unset_) numbers_.download(states, states_[current]);
    State state(problem_->nodes());
    for_each_node(
        [&]<class Update>(Update, std::size_t node, const typename Update::Coefficients& frame) {
          export_node(scheme::gather<scheme::NodeState<Update>>(&states[node], problem_->nodes()),
                      frame, problem_->stencil, node, state);
        });
    return state;
  }

  void set_state(const State& state) {
    std::vector<Real> states(states_[0].count);
    for_each_node(
        [&]<class Update>(Update, std::size_t node, const typename Update::Coefficients& frame) {
          scheme::scatter(import_node<Update>(state, node, frame, problem_->stencil), &states[node],
                          problem_->nodes());
        });
    numbers_.upload(states, states_[0]);
    stream_->wait();
    state_is_unset_ = false;
  }

 private:
  /// Visits each node with coefficients that are valid only for changing frames. The frame depends
  /// on the static field alone, so the density is taken as zero.
  template <class Visit>
  void for_each_node(const Visit& visit) const {
    with_update<Real>(UpdateKind(problem_->size()), [&]<class Update>(Update update) {
      for (std::size_t node = 0; node < problem_->nodes(); ++node) {
        visit(update, node,
              scheme::coefficients_of<Update>(problem_->stencil, problem_->at(node, 0)));
      }
    });
  }

  static constexpr int plasma_rows = 7;

  const Problem* problem_;
  const Stream* stream_;
  std::int64_t filter_interval_;
  DeviceArray<double> plasma_;  ///< The problem's lists, end to end.
  std::array<Part, plasma_rows> plasma_parts_;
  DeviceArray<Real> numbers_;  ///< The two states and the coefficients.
  std::array<Part, 2> states_;
  Part coefficients_;
  bool coefficients_are_stale_ = true;
  bool state_is_unset_ = true;
};

}  // namespace yeecho::fdtd::cuda
