#include "solver/fdtd/backends/reference/reference_backend.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "solver/core/flush_subnormals.hpp"

namespace yeecho::fdtd {
namespace {

struct Vec {
  double x, y, z;
};

Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vec operator*(double factor, Vec a) { return {factor * a.x, factor * a.y, factor * a.z}; }
double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vec cross(Vec a, Vec b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The u for which (diagonal u) - axis × u = b.
Vec solve(Vec diagonal, Vec axis, Vec b) {
  const Vec d = diagonal;
  const Vec scaled_axis{d.x * axis.x, d.y * axis.y, d.z * axis.z};
  const Vec cofactors{d.y * d.z * b.x, d.x * d.z * b.y, d.x * d.y * b.z};
  const double determinant = d.x * d.y * d.z + dot(axis, scaled_axis);
  return (1 / determinant) * (cofactors + cross(scaled_axis, b) + dot(axis, b) * axis);
}

Vec get(const std::array<std::vector<double>, 3>& field, std::size_t i) {
  return {field[0][i], field[1][i], field[2][i]};
}

void put(std::array<std::vector<double>, 3>& field, std::size_t i, Vec value) {
  field[0][i] = value.x;
  field[1][i] = value.y;
  field[2][i] = value.z;
}

class ReferenceGrid {
 public:
  explicit ReferenceGrid(const Problem& problem)
      : problem_(&problem), filter_interval_(problem.filter_interval), state_(problem.nodes()) {
    set_wp_dt_squared(problem.wp_dt_squared);
  }

  void set_wp_dt_squared(std::span<const double> wp_dt_squared) {
    admittance_ = vacuum_admittance(problem_->stencil, wp_dt_squared[0]);
    nodes_.clear();
    const bool has_friction = problem_->equations == Equations::full && !problem_->nu_dt.empty();
    for (std::size_t i = 0; i < wp_dt_squared.size(); ++i) {
      const NodePlasma at = problem_->at(i, wp_dt_squared[i]);
      const Terms terms = terms_of(problem_->stencil, at);
      const Vec r{at.r[0], at.r[1], at.r[2]};
      nodes_.push_back({terms.big_w, terms.eps, has_friction ? at.friction() : at.nu,
                        terms.r_factor * r, terms.g_factor * r});
    }
  }

  void set_filter_interval(std::int64_t interval) { filter_interval_ = interval; }

  [[nodiscard]] const State& state() const { return state_; }

  void set_state(const State& state) {
    state_ = state;
    put(state_.e, metal(), {});
    put(state_.v, metal(), {});
    state_.by[metal()] = state_.bz[metal()] = 0;
  }

  void advance(std::int64_t steps_done, const PortSignals& port) {
    for (std::size_t n = 0; n < port.ez.size(); ++n) {
      advance_b();
      advance_v();
      advance_e(n < port.launched.size() ? port.launched[n] : 0);
      port.ez[n] = state_.e[2][0];
      if (!port.ey.empty()) port.ey[n] = state_.e[1][0];
      if (filter_interval_ != 0 && ++steps_done % filter_interval_ == 0) filter();
    }
  }

 private:
  struct Node {
    double big_w, eps, nu;
    Vec big_r, big_g;
  };

  [[nodiscard]] std::size_t metal() const { return nodes_.size() - 1; }
  [[nodiscard]] double courant() const { return std::sqrt(problem_->stencil.courant_squared); }
  [[nodiscard]] double damping(const std::vector<double>& factors, std::size_t i) const {
    return i < problem_->cells ? 1 : factors[i - problem_->cells];
  }

  /// by' = by + S (Ez[i+1] - Ez[i]),  bz' = bz - S (Ey[i+1] - Ey[i])
  void advance_b() {
    const double s = courant();
    auto& [e, v, by, bz] = state_;
    for (std::size_t i = 0; i < metal(); ++i) {
      const double keep = damping(problem_->b_damping, i);
      by[i] = keep * (by[i] + s * (e[2][i + 1] - e[2][i]));
      bz[i] = keep * (bz[i] - s * (e[1][i + 1] - e[1][i]));
    }
  }

  /// v' - v = E + (R × - nu) (v' + v)/2
  void advance_v() {
    for (std::size_t i = 0; i < metal(); ++i) {
      const Node& node = nodes_[i];
      const Vec v = get(state_.v, i);
      const double diagonal = 1 + node.nu / 2;
      const Vec change = solve({diagonal, diagonal, diagonal}, 0.5 * node.big_r,
                               get(state_.e, i) + cross(node.big_r, v) - node.nu * v);
      put(state_.v, i, damping(problem_->e_damping, i) * (v + change));
    }
  }

  /// eps (E' - E) = S (0, -(bz[i] - bz[i-1]), by[i] - by[i-1]) - W v' + G × (E' + E)/2
  ///
  /// Node 0 is half a cell. At its face, (-bz, by) is (E' + E)/2 less twice the launched field,
  /// times the admittance.
  void advance_e(double launched) {
    const double s = courant();
    const auto& by = state_.by;
    const auto& bz = state_.bz;
    for (std::size_t i = 0; i < metal(); ++i) {
      const Node& node = nodes_[i];
      const Vec e = get(state_.e, i);
      const Vec curl = i == 0 ? 2 * s *
                                    Vec{0, -bz[0] - admittance_ * e.y,
                                        by[0] - admittance_ * (e.z - 2 * launched)}
                              : s * Vec{0, bz[i - 1] - bz[i], by[i] - by[i - 1]};
      const double transverse = i == 0 ? node.eps + admittance_ * s : node.eps;
      const Vec change = solve({node.eps, transverse, transverse}, 0.5 * node.big_g,
                               curl - node.big_w * get(state_.v, i) + cross(node.big_g, e));
      put(state_.e, i, damping(problem_->e_damping, i) * (e + change));
    }
  }

  /// D4(least weight × D4 u) / (256 weight), from every five adjacent nodes between the port and
  /// the metal. Taking it from u lowers the sum of weight × u².
  [[nodiscard]] std::vector<double> ripples(const std::vector<double>& u,
                                            const std::vector<double>& weight) const {
    constexpr std::array<double, 5> fourth_difference{1, -4, 6, -4, 1};
    std::vector<double> found(u.size());
    for (std::size_t first = 1; first + 4 < metal(); ++first) {
      double sum = 0;
      double least = HUGE_VAL;
      for (std::size_t k = 0; k < 5; ++k) {
        sum += fourth_difference[k] * u[first + k];
        least = std::min(least, weight[first + k]);
      }
      for (std::size_t k = 0; k < 5 && least > 0; ++k)
        found[first + k] += fourth_difference[k] * sum * (least / weight[first + k]) / 256;
    }
    return found;
  }

  /// The upper-hybrid filter. It smooths v + E/2, Ex and B at the time of E, each with the other
  /// two held fixed.
  void filter() {
    std::vector<double> big_w;
    big_w.reserve(nodes_.size());
    for (const Node& node : nodes_) big_w.push_back(node.big_w);
    for (int axis = 0; axis < 3; ++axis) filter_velocity(axis, big_w);
    filter_ex(big_w);
    filter_b(state_.by, state_.e[2], courant());
    filter_b(state_.bz, state_.e[1], -courant());
  }

  void filter_velocity(int axis, const std::vector<double>& big_w) {
    std::vector<double> u = state_.v[axis];
    for (std::size_t i = 0; i < metal(); ++i) u[i] += state_.e[axis][i] / 2;
    const std::vector<double> loss = ripples(u, big_w);
    for (std::size_t i = 0; i < metal(); ++i) state_.v[axis][i] -= loss[i];
  }

  /// Ex has the energy (eps - W/4) Ex², which is W u² for u = Ex / `scale`.
  void filter_ex(const std::vector<double>& big_w) {
    std::vector<double> scale(nodes_.size());
    std::vector<double> u(nodes_.size());
    for (std::size_t i = 0; i < metal(); ++i) {
      scale[i] = std::sqrt(big_w[i] / (nodes_[i].eps - big_w[i] / 4));
      if (scale[i] > 0) u[i] = state_.e[0][i] / scale[i];
    }
    const std::vector<double> loss = ripples(u, big_w);
    for (std::size_t i = 0; i < metal(); ++i) {
      state_.e[0][i] -= scale[i] * loss[i];
      state_.v[0][i] += scale[i] * loss[i] / 2;
    }
  }

  /// In a whole step, `b` would gain `coupling` times the difference of `e`.
  void filter_b(std::vector<double>& b, const std::vector<double>& e, double coupling) const {
    std::vector<double> u = b;
    for (std::size_t i = 0; i < metal(); ++i) u[i] += coupling * (e[i + 1] - e[i]) / 2;
    const std::vector<double> loss = ripples(u, std::vector<double>(u.size(), 1));
    for (std::size_t i = 0; i < metal(); ++i) b[i] -= loss[i];
  }

  const Problem* problem_;
  std::int64_t filter_interval_;
  std::vector<Node> nodes_;
  double admittance_ = 1;
  State state_;
};

class ReferenceStepper : public Stepper {
 public:
  explicit ReferenceStepper(std::span<const Problem* const> problems) {
    for (const Problem* problem : problems) grids_.emplace_back(*problem);
  }

  void advance(std::int64_t steps_done, std::span<const PortSignals> ports) override {
    const FlushSubnormals flush;
    for (const PortSignals& port : ports) grids_.at(port.problem).advance(steps_done, port);
  }
  State state(std::size_t problem) override { return grids_.at(problem).state(); }
  void set_state(std::size_t problem, const State& state) override {
    grids_.at(problem).set_state(state);
  }
  void set_wp_dt_squared(std::size_t problem, std::span<const double> wp_dt_squared) override {
    grids_.at(problem).set_wp_dt_squared(wp_dt_squared);
  }
  void set_filter_interval(std::size_t problem, std::int64_t interval) override {
    grids_.at(problem).set_filter_interval(interval);
  }

 private:
  std::vector<ReferenceGrid> grids_;
};

class ReferenceBackend : public Backend {
 public:
  [[nodiscard]] std::string name() const override { return "reference"; }
  [[nodiscard]] std::string device() const override { return "CPU, plain loops"; }
  [[nodiscard]] Precision precision() const override { return Precision::double_precision; }
  [[nodiscard]] std::unique_ptr<Stepper> load(
      std::span<const Problem* const> problems) const override {
    return std::make_unique<ReferenceStepper>(problems);
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() { return std::make_unique<ReferenceBackend>(); }

}  // namespace yeecho::fdtd
