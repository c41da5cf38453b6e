#pragma once

#include <vector>

#include "solver/backends/cuda/kernels.cuh"
#include "solver/backends/cuda/launch.cuh"

namespace yeecho::cuda {

/// One problem in device memory.
///
/// Copies start at once, but kernels wait for `prepare`. Another thread's batch may hold the whole
/// device, and each copy queued behind a kernel would wait for its turn.
template <class Real>
class DeviceGrid {
 public:
  DeviceGrid(const Problem& problem, const Kernels<Real>& kernels, const Stream& stream)
      : problem_(&problem),
        kernels_(&kernels),
        stream_(&stream),
        plasma_(stream, problem.plasma),
        collisions_(stream, problem.collisions),
        node_damping_(stream, problem.node_damping),
        link_damping_(stream, problem.link_damping),
        media_(stream, kernels.medium_numbers * problem.nodes()) {
    if (problem.cell_type != CellType::o) {
      for (int axis = 0; axis < 3; ++axis) gyration_[axis] = {stream, problem.gyration[axis]};
    }
    for (auto& sites : sites_) sites = {stream, kernels.site_numbers * problem.nodes()};
  }

  /// At most this much for each node.
  static std::size_t node_bytes(const Kernels<Real>& kernels) {
    return 5 * sizeof(double) + (kernels.medium_numbers + 2 * kernels.site_numbers) * sizeof(Real);
  }

  [[nodiscard]] const Problem& problem() const { return *problem_; }

  /// Its `sites[0]` are the current ones.
  [[nodiscard]] GridView<Real> view() {
    return {problem_->stencil,
            static_cast<int>(problem_->cells),
            static_cast<int>(problem_->nodes()),
            problem_->filter_interval,
            plasma_.view(),
            {gyration_[0].view(), gyration_[1].view(), gyration_[2].view()},
            collisions_.view(),
            node_damping_.view(),
            link_damping_.view(),
            media_.span(),
            {sites_[0].span(), sites_[1].span()}};
  }

  /// Kernels have left the current sites in the view's `sites[current]`.
  void settle(int current) {
    if (current == 1) std::swap(sites_[0], sites_[1]);
  }

  void prepare() {
    if (std::exchange(media_are_stale_, false)) {
      launch(kernels_->prepare_media, LaunchShape::covering(problem_->nodes()), *stream_, view());
    }
    if (std::exchange(sites_are_new_, false)) sites_[0].fill_with_zeros();
  }

  void set_plasma(std::span<const double> plasma) {
    plasma_.upload(plasma);
    stream_->wait();
    media_are_stale_ = true;
  }

  [[nodiscard]] State state() {
    prepare();
    std::vector<Real> sites(sites_[0].size());
    sites_[0].download(sites);
    State state(problem_->nodes());
    for_each_node([&]<class Cell>(Cell, std::size_t node, const typename Cell::Medium& frame) {
      export_site(scheme::gather<scheme::Site<Cell>>(&sites[node], problem_->nodes()), frame,
                  problem_->stencil, node, state);
    });
    return state;
  }

  void set_state(const State& state) {
    std::vector<Real> sites(sites_[0].size());
    for_each_node([&]<class Cell>(Cell, std::size_t node, const typename Cell::Medium& frame) {
      scheme::scatter(import_site<Cell>(state, node, frame, problem_->stencil), &sites[node],
                      problem_->nodes());
    });
    sites_[0].upload(sites);
    stream_->wait();
    sites_are_new_ = false;
  }

 private:
  /// Visits each node with a medium that has its frame, which the static field alone decides.
  template <class Visit>
  void for_each_node(const Visit& visit) const {
    with_cell<Real>(CellKind(*problem_), [&]<class Cell>(Cell cell) {
      for (std::size_t node = 0; node < problem_->nodes(); ++node) {
        visit(cell, node, scheme::medium_of<Cell>(problem_->stencil, problem_->at(node, 0)));
      }
    });
  }

  const Problem* problem_;
  const Kernels<Real>* kernels_;
  const Stream* stream_;
  DeviceArray<double> plasma_;
  DeviceArray<double> gyration_[3];
  DeviceArray<double> collisions_;
  DeviceArray<double> node_damping_;
  DeviceArray<double> link_damping_;
  DeviceArray<Real> media_;
  DeviceArray<Real> sites_[2];
  bool media_are_stale_ = true;
  bool sites_are_new_ = true;
};

}  // namespace yeecho::cuda
