#pragma once

#include "solver/fdtd/run/simulate.hpp"
#include "solver/interface/solver.hpp"

namespace yeecho::fdtd {

class FdtdPlan : public CasePlan {
 public:
  /// Throws InputError if the plan cannot be cut into its time segments.
  explicit FdtdPlan(Plan of, std::optional<std::size_t> in_ensemble = {})
      : plan(std::move(of)), task(plan), ensemble(in_ensemble) {
    warnings = plan.warnings;
  }
  FdtdPlan(const FdtdPlan&) = delete;
  FdtdPlan& operator=(const FdtdPlan&) = delete;

  [[nodiscard]] const Experiment& experiment() const override { return plan.experiment; }
  [[nodiscard]] const Numerics& numerics() const override { return plan.numerics; }
  [[nodiscard]] const PlasmaSamples& plasma() const override { return plan.plasma(); }
  [[nodiscard]] Cost cost() const override;
  [[nodiscard]] std::optional<Precision> precision() const override {
    return plan.design.precision;
  }
  [[nodiscard]] Summary describe() const override;
  [[nodiscard]] Summary describe(const Result& result) const override;
  [[nodiscard]] Attributes attributes(const Result& result) const override;
  [[nodiscard]] std::unique_ptr<CasePlan> finer() const override;
  [[nodiscard]] Refinement refined(const Result& result) const override;

  const Plan plan;
  const Task task;
  const std::optional<std::size_t> ensemble;  ///< See Case.

 private:
  [[nodiscard]] std::string segments_in_words() const;
};

}  // namespace yeecho::fdtd
