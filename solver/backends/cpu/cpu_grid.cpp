#include "solver/backends/cpu/cpu_grid.hpp"

#include <cassert>

#include "solver/backends/cpu/strip_store.hpp"
#include "solver/backends/filter_times.hpp"
#include "solver/scheme/filter.hpp"

namespace yeecho::cpu {
namespace {

template <class Cell>
class GridOf : public CpuGrid {
  using Real = typename Cell::Real;
  using Site = scheme::Site<Cell>;
  using Medium = typename Cell::Medium;

 public:
  GridOf(const Problem& problem, int round_steps, Sweeper sweeper, Team* team)
      : problem_(problem),
        round_steps_(round_steps),
        sweeper_(sweeper),
        team_(team),
        store_(problem,
               lay_out_strips(problem, sweeper.lanes, round_steps,
                              team ? useful_threads(problem, sweeper.lanes, team->size()) : 1),
               scheme::numbers_in<Site, Real>, scheme::numbers_in<Medium, Real>) {
    GridOf::set_plasma(problem.plasma);
  }

  void advance(std::int64_t steps_done, const PortSignals& port, int member) override {
    const std::size_t total = port.launched.size();
    for (std::size_t n = 0; n < total;) {
      const auto wanted = static_cast<std::int64_t>(std::min<std::size_t>(round_steps_, total - n));
      const auto steps =
          static_cast<int>(steps_to_filter(problem_.filter_interval, steps_done, wanted));
      for_strips_of(member, [&](std::size_t strip) { store_.refresh_state(strip); });
      meet();
      for_strips_of(member, [&](std::size_t strip) {
        const StripLayout& layout = store_.strips()[strip];
        sweeper_.sweep({layout.role, store_.rows(strip), layout.rows, steps, problem_.stencil,
                        port_plasma_, &port.launched[n], &port.ez[n],
                        port.ey.empty() ? nullptr : &port.ey[n]});
      });
      meet();
      n += steps;
      steps_done += steps;
      if (filter_is_due(problem_.filter_interval, steps_done)) filter(member);
    }
  }

  [[nodiscard]] State state() const override {
    State state(problem_.nodes());
    for (std::size_t node = 0; node < problem_.nodes(); ++node) {
      export_site(site(node), medium(node), problem_.stencil, node, state);
    }
    return state;
  }

  void set_state(const State& state) override {
    for (std::size_t node = 0; node < problem_.nodes(); ++node) {
      set_site(node, import_site<Cell>(state, node, medium(node), problem_.stencil));
    }
  }

  void set_plasma(std::span<const double> plasma) override {
    assert(plasma.size() == problem_.nodes());
    port_plasma_ = plasma[0];
    for (std::size_t node = 0; node < plasma.size(); ++node) {
      const auto [first, stride] = store_.medium(node);
      scheme::scatter(scheme::medium_of<Cell>(problem_.stencil, problem_.at(node, plasma[node])),
                      first, stride);
    }
    for (std::size_t strip = 0; strip < store_.strips().size(); ++strip) {
      store_.refresh_medium(strip);
    }
    if (problem_.filter_interval != 0) {
      plasma_.assign(plasma.begin(), plasma.end());
      ripples_.resize(plasma.size() + std::size_t{2} * scheme::filter_reach);
    }
  }

 private:
  [[nodiscard]] Site site(std::size_t node) const {
    return scheme::gather<Site>(store_.state(node).first, store_.state(node).stride);
  }
  [[nodiscard]] Medium medium(std::size_t node) const {
    return scheme::gather<Medium>(store_.medium(node).first, store_.medium(node).stride);
  }
  void set_site(std::size_t node, const Site& site) {
    scheme::scatter(site, store_.state(node).first, store_.state(node).stride);
  }

  void meet() {
    if (team_ != nullptr) team_->meet();
  }

  template <class Work>
  void for_strips_of(int member, const Work& work) {
    for (std::size_t strip = 0; strip < store_.strips().size(); ++strip) {
      if (store_.strips()[strip].member == member) work(strip);
    }
  }

  template <class Work>
  void for_nodes_of(int member, const Work& work) {
    for_strips_of(member, [&](std::size_t strip) {
      const StripLayout& layout = store_.strips()[strip];
      for (int node = layout.begin; node < layout.end; ++node) work(static_cast<std::size_t>(node));
    });
  }

  void filter(int member) {
    scheme::Ripple<Real>* const ripples = &ripples_[scheme::filter_reach];
    for_nodes_of(member, [&](std::size_t node) {
      if (node == 0 || node + 1 == plasma_.size()) return;
      ripples[node] = scheme::ripple_of(site(node), medium(node), problem_.stencil, plasma_[node]);
    });
    meet();
    for_nodes_of(member, [&](std::size_t node) {
      Site filtered = site(node);
      scheme::filter(filtered, medium(node), ripples + node);
      set_site(node, filtered);
    });
    meet();
  }

  const Problem& problem_;
  int round_steps_;
  Sweeper sweeper_;
  Team* team_;
  StripStore<Real> store_;
  double port_plasma_ = 0;
  std::vector<double> plasma_;  ///< For the filter.
  std::vector<scheme::Ripple<Real>> ripples_;
};

}  // namespace

std::unique_ptr<CpuGrid> make_grid(const Problem& problem, const CpuOptions& options,
                                   Sweeper sweeper, Team* team) {
  // A longer round reads the strips from the outer caches less often, but widens the overlap.
  // It is a multiple of the O cell's three steps a pass.
  const int rows = static_cast<int>(problem.nodes()) / sweeper.lanes;
  const int round_steps = options.round_steps.value_or(3 * std::clamp(rows / 180, 3, 16));
  const auto make = [&]<class Cell>(Cell) -> std::unique_ptr<CpuGrid> {
    return std::make_unique<GridOf<Cell>>(problem, round_steps, sweeper, team);
  };
  return options.precision == Precision::single_precision
             ? with_cell<float>(CellKind(problem), make)
             : with_cell<double>(CellKind(problem), make);
}

}  // namespace yeecho::cpu
