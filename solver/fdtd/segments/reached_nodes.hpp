#pragma once

#include "solver/fdtd/plan/plan.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho::fdtd {

/// Shortens a plan's problem to the nodes from which an echo can return. It stays whole if the
/// plasma's changes cannot be foreseen, or if snapshots show the rest.
class ReachedNodes {
 public:
  /// The plan must outlive it.
  explicit ReachedNodes(const Plan& plan);

  /// For a source that launches only frequencies in these bands.
  [[nodiscard]] Problem part_for(std::span<const Band> bands) const;

 private:
  struct KnownEcho {
    double omega_dt;
    bool is_of_thinnest;
    Response value;
  };
  using Echoes = std::vector<KnownEcho>;

  [[nodiscard]] Problem thinned(Problem problem) const;
  [[nodiscard]] Echoes echoes_of(const Problem& problem, std::span<const Band> bands) const;
  [[nodiscard]] bool agrees(const Problem& problem, const Echoes& wanted) const;
  [[nodiscard]] double omega_dt(double frequency) const;
  [[nodiscard]] double index_squared(Mode mode, std::size_t node, double w, double frequency) const;

  [[nodiscard]] std::optional<Problem> ended_by_metal(double highest) const;
  [[nodiscard]] std::size_t end_of_cutoffs(std::span<const Band> bands) const;
  [[nodiscard]] std::optional<Problem> ended_by_absorber(std::span<const Band> bands) const;

  const Plan& plan_;
  // For each node, the values of w that the plasma stays between. Both are empty if it stays whole.
  std::vector<double> least_;
  std::vector<double> most_;
};

}  // namespace yeecho::fdtd
