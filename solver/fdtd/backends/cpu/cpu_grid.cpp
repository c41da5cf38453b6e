#include "solver/fdtd/backends/cpu/cpu_grid.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "solver/fdtd/backends/cpu/filter_store.hpp"
#include "solver/fdtd/backends/cpu/strip_store.hpp"
#include "solver/fdtd/backends/filter_times.hpp"

namespace yeecho::fdtd::cpu {
namespace {

bool is_same_plasma(const NodePlasma& a, const NodePlasma& b) {
  return a.w == b.w && a.r[0] == b.r[0] && a.r[1] == b.r[1] && a.r[2] == b.r[2] && a.nu == b.nu &&
         a.metal == b.metal;
}

template <class Update>
class GridOf : public CpuGrid {
  using Real = typename Update::Real;
  using NodeState = scheme::NodeState<Update>;
  using Coefficients = typename Update::Coefficients;

 public:
  GridOf(const Problem& problem, int round_steps, Kernel kernel, ThreadTeam* team)
      : problem_(problem),
        round_steps_(round_steps),
        kernel_(kernel),
        team_(team),
        store_(problem,
               lay_out_strips(problem, kernel.lanes, std::max(round_steps, scheme::filter_reach),
                              team ? useful_threads(problem, kernel.lanes, team->size()) : 1),
               scheme::numbers_in<NodeState, Real>, scheme::numbers_in<Coefficients, Real>) {
    GridOf::set_wp_dt_squared(problem.wp_dt_squared);
    GridOf::set_filter_interval(problem.filter_interval);
  }

  void advance(std::int64_t steps_done, const PortSignals& port, int thread) override {
    const std::size_t total = port.ez.size();
    std::vector<double> launched(total);
    std::ranges::copy(port.launched, launched.begin());
    for (std::size_t n = 0; n < total;) {
      const auto wanted = static_cast<std::int64_t>(std::min<std::size_t>(round_steps_, total - n));
      const auto steps = static_cast<int>(steps_to_filter(filter_interval_, steps_done, wanted));
      for_strips_of(thread, [&](std::size_t strip) { store_.fill_state_halo(strip); });
      barrier(thread);
      for_strips_of(thread, [&](std::size_t strip) {
        const StripLayout& layout = store_.strips()[strip];
        kernel_.step_strip({layout.role, store_.rows(strip), layout.rows, steps, problem_.stencil,
                            wp_dt_squared_[0], &launched[n], &port.ez[n],
                            port.ey.empty() ? nullptr : &port.ey[n]});
      });
      barrier(thread);
      n += steps;
      steps_done += steps;
      if (filter_is_due(filter_interval_, steps_done)) filter(thread);
    }
  }

  [[nodiscard]] State state() const override {
    State state(problem_.nodes());
    for (std::size_t node = 0; node < problem_.nodes(); ++node) {
      export_node(node_state(node), coefficients(node), problem_.stencil, node, state);
    }
    return state;
  }

  void set_state(const State& state) override {
    for (std::size_t node = 0; node < problem_.nodes(); ++node) {
      set_node_state(node, import_node<Update>(state, node, coefficients(node), problem_.stencil));
    }
  }

  void set_wp_dt_squared(std::span<const double> wp_dt_squared) override {
    assert(wp_dt_squared.size() == problem_.nodes());
    wp_dt_squared_.resize(wp_dt_squared.size(), NAN);
    // The coefficients cost as much as ten steps. Often most nodes keep theirs, and an absorber's
    // nodes all have the same.
    Coefficients made{};
    NodePlasma made_for{.w = NAN};
    for (std::size_t node = 0; node < wp_dt_squared.size(); ++node) {
      const double w = wp_dt_squared[node];
      if (std::exchange(wp_dt_squared_[node], w) == w) continue;
      const NodePlasma plasma = problem_.at(node, w);
      if (!is_same_plasma(plasma, made_for)) {
        made = scheme::coefficients_of<Update>(problem_.stencil, plasma);
        made_for = plasma;
      }
      const auto [first, stride] = store_.coefficients(node);
      scheme::scatter(made, first, stride);
    }
    for (std::size_t strip = 0; strip < store_.strips().size(); ++strip) {
      store_.fill_coefficient_halo(strip);
    }
    for (FilterStore<Real>& weights : filter_weights_) weights.mark_stale();
  }

  void set_filter_interval(std::int64_t interval) override {
    if (interval != 0 && filter_weights_.empty())
      filter_weights_ =
          std::vector<FilterStore<Real>>(store_.strips().begin(), store_.strips().end());
    filter_interval_ = interval;
  }

 private:
  [[nodiscard]] NodeState node_state(std::size_t node) const {
    return scheme::gather<NodeState>(store_.state(node).first, store_.state(node).stride);
  }
  [[nodiscard]] Coefficients coefficients(std::size_t node) const {
    return scheme::gather<Coefficients>(store_.coefficients(node).first,
                                        store_.coefficients(node).stride);
  }
  void set_node_state(std::size_t node, const NodeState& node_state) {
    scheme::scatter(node_state, store_.state(node).first, store_.state(node).stride);
  }

  void barrier(int thread) {
    if (thread != alone) team_->barrier();
  }

  template <class Work>
  void for_strips_of(int thread, const Work& work) {
    for (std::size_t strip = 0; strip < store_.strips().size(); ++strip) {
      if (thread == alone || store_.strips()[strip].thread == thread) work(strip);
    }
  }

  void filter(int thread) {
    for_strips_of(thread, [&](std::size_t strip) { store_.fill_state_halo(strip); });
    barrier(thread);
    for_strips_of(thread, [&](std::size_t strip) {
      const StripLayout& layout = store_.strips()[strip];
      kernel_.filter_strip({layout.role, store_.rows(strip),
                            filter_weights_[strip].rows(problem_.stencil, wp_dt_squared_),
                            layout.first_row, layout.first_row + layout.lane_nodes});
    });
    barrier(thread);
  }

  const Problem& problem_;
  int round_steps_;
  Kernel kernel_;
  ThreadTeam* team_;
  StripStore<Real> store_;
  std::vector<double> wp_dt_squared_;
  std::int64_t filter_interval_ = 0;
  std::vector<FilterStore<Real>> filter_weights_;  ///< One for each strip, once the filter is on.
};

}  // namespace

std::unique_ptr<CpuGrid> make_grid(const Problem& problem, const CpuOptions& options, Kernel kernel,
                                   ThreadTeam* team) {
  // A longer round reads the strips from the outer caches less often, but widens the halo. The
  // length is a multiple of 3, because the O-mode kernel takes three steps in one pass.
  const int rows = static_cast<int>(problem.nodes()) / kernel.lanes;
  const int round_steps = options.round_steps.value_or(3 * std::clamp(rows / 180, 3, 16));
  const auto make = [&]<class Update>(Update) -> std::unique_ptr<CpuGrid> {
    return std::make_unique<GridOf<Update>>(problem, round_steps, kernel, team);
  };
  return options.precision == Precision::single_precision
             ? with_update<float>(UpdateKind(problem.size()), make)
             : with_update<double>(UpdateKind(problem.size()), make);
}

}  // namespace yeecho::fdtd::cpu
