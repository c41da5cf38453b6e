#pragma once

#include <vector>

#include "solver/fdtd/backends/cuda/kernels.cuh"
#include "solver/gpu/launch.cuh"

namespace yeecho::fdtd::cuda {

/// One problem in device memory.
///
/// Copies start at once, but kernels are deferred until `prepare`. Another thread's batch may
/// occupy the whole device, and a copy queued behind a kernel would then have to wait too.
template <class Real>
class DeviceGrid {
 public:
  DeviceGrid(const Problem& problem, const Kernels<Real>& kernels, const Stream& stream)
      : problem_(&problem),
        kernels_(&kernels),
        stream_(&stream),
        filter_interval_(problem.filter_interval),
        wp_dt_squared_(stream, problem.wp_dt_squared),
        nu_dt_(stream, problem.nu_dt),
        e_damping_(stream, problem.e_damping),
        b_damping_(stream, problem.b_damping),
        coefficients_(stream, kernels.coefficient_numbers * problem.nodes()) {
    if (problem.equations != Equations::o_mode) {
      for (int axis = 0; axis < 3; ++axis) wc_dt_[axis] = {stream, problem.wc_dt[axis]};
    }
    for (auto& states : states_) states = {stream, kernels.state_numbers * problem.nodes()};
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
  [[nodiscard]] GridView<Real> view() {
    return {problem_->stencil,
            static_cast<int>(problem_->cells),
            static_cast<int>(problem_->nodes()),
            filter_interval_,
            wp_dt_squared_.view(),
            {wc_dt_[0].view(), wc_dt_[1].view(), wc_dt_[2].view()},
            nu_dt_.view(),
            e_damping_.view(),
            b_damping_.view(),
            coefficients_.span(),
            {states_[0].span(), states_[1].span()}};
  }

  /// Records that the kernels have left the newest state in the view's `states[current]`.
  void set_current(int current) {
    if (current == 1) std::swap(states_[0], states_[1]);
  }

  void prepare() {
    if (std::exchange(coefficients_are_stale_, false)) {
      launch(kernels_->compute_coefficients, LaunchShape::covering(problem_->nodes()), *stream_,
             view());
    }
    if (std::exchange(state_is_unset_, false)) states_[0].fill_with_zeros();
  }

  void set_wp_dt_squared(std::span<const double> wp_dt_squared) {
    wp_dt_squared_.upload(wp_dt_squared);
    stream_->wait();
    coefficients_are_stale_ = true;
  }

  /// For a kernel that sets the density, and the coefficients with it.
  [[nodiscard]] DeviceSpan<double> wp_dt_squared() { return wp_dt_squared_.span(); }

  /// From the view's `states[current]`.
  [[nodiscard]] State state(int current = 0) {
    prepare();
    std::vector<Real> states(states_[0].size());
    states_[current].download(states);
    State state(problem_->nodes());
    for_each_node(
        [&]<class Update>(Update, std::size_t node, const typename Update::Coefficients& frame) {
          export_node(scheme::gather<scheme::NodeState<Update>>(&states[node], problem_->nodes()),
                      frame, problem_->stencil, node, state);
        });
    return state;
  }

  void set_state(const State& state) {
    std::vector<Real> states(states_[0].size());
    for_each_node(
        [&]<class Update>(Update, std::size_t node, const typename Update::Coefficients& frame) {
          scheme::scatter(import_node<Update>(state, node, frame, problem_->stencil), &states[node],
                          problem_->nodes());
        });
    states_[0].upload(states);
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

  const Problem* problem_;
  const Kernels<Real>* kernels_;
  const Stream* stream_;
  std::int64_t filter_interval_;
  DeviceArray<double> wp_dt_squared_;
  DeviceArray<double> wc_dt_[3];
  DeviceArray<double> nu_dt_;
  DeviceArray<double> e_damping_;
  DeviceArray<double> b_damping_;
  DeviceArray<Real> coefficients_;
  DeviceArray<Real> states_[2];
  bool coefficients_are_stale_ = true;
  bool state_is_unset_ = true;
};

}  // namespace yeecho::fdtd::cuda
