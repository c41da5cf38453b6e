// When refinement goes on, and when it gives up.

#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

const std::string ramp = R"j({"grid": {"length_m": 0.1, "cells": "auto"},
    "plasma": {"density_m3": "3e20 * x"}, "source": {"type": "pulse", "band_hz": [20e9, 30e9]}})j";

std::unique_ptr<const CasePlan> planned(const std::vector<std::string>& overrides = {}) {
  return plan_case(ConfigFile(ramp, "test", ".", overrides).single());
}

/// Its one refinement costs a hundred times as much.
class CostlyPlan : public CasePlan {
 public:
  explicit CostlyPlan(double core_seconds) : core_seconds_(core_seconds) {}

  [[nodiscard]] const Experiment& experiment() const override { return real_->experiment(); }
  [[nodiscard]] const Numerics& numerics() const override { return real_->numerics(); }
  [[nodiscard]] const PlasmaSamples& plasma() const override { return real_->plasma(); }
  [[nodiscard]] Cost cost() const override { return {.work = 1, .core_seconds = core_seconds_}; }
  [[nodiscard]] Summary describe() const override { return {}; }
  [[nodiscard]] std::unique_ptr<CasePlan> finer() const override {
    return std::make_unique<CostlyPlan>(100 * core_seconds_);
  }

 private:
  std::unique_ptr<const CasePlan> real_ = planned();
  double core_seconds_;
};

/// Takes so many times the planned work, and has an error of one over the planned seconds.
class SlowEngine : public Engine {
 public:
  explicit SlowEngine(std::int64_t times) : times_(times) {}

  [[nodiscard]] Hardware hardware() const override { return {}; }
  [[nodiscard]] std::vector<Result> run(std::span<const CasePlan* const> plans,
                                        const Observer& /*observer*/) const override {
    std::vector<Result> results(1);
    results[0].stepped_updates = times_;
    results[0].verified_error = results[0].budget.miss.error = 1 / plans[0]->cost().core_seconds;
    return results;
  }

 private:
  std::int64_t times_;
};

TEST(Refinement, ItsBoundIsAMultipleOfTheWorkThatTheFirstRunTook) {
  const auto status_with = [](std::int64_t times) {
    std::array<std::shared_ptr<const CasePlan>, 1> plans{std::make_shared<CostlyPlan>(10)};
    return run_and_check(SlowEngine(times), plans, {}).front().status;
  };
  // The manual's bound is 64 times.
  EXPECT_EQ(status_with(1), Status::failed);
  EXPECT_EQ(status_with(2), Status::complete);
}

TEST(Refinement, PassesItsBoundOnceIfHalfTheErrorWouldKeepTheTolerance) {
  const auto status_with = [](double error) {
    std::array<std::shared_ptr<const CasePlan>, 1> plans{std::make_shared<CostlyPlan>(1 / error)};
    return run_and_check(SlowEngine(1), plans, {}).front().status;
  };
  EXPECT_EQ(status_with(1.9 * default_tolerance), Status::complete);
  EXPECT_EQ(status_with(2.1 * default_tolerance), Status::failed);
}

TEST(Refinement, SpendsNoMoreCellsOnAnEchoThatTheUsersDurationCutsOff) {
  const auto plan = planned({"duration_s=5e-9"});
  Result result;
  result.budget.stalls = 1;
  result.budget.miss.error = 0.1;
  EXPECT_TRUE(plan->refined(result).plan);
  result.still_rings = true;
  EXPECT_FALSE(plan->refined(result).plan);
  result.budget.grid = 0.05;
  result.budget.cells = 2 * plan->cost().nodes;
  EXPECT_EQ(plan->refined(result).plan->cost().nodes, result.budget.cells);
}

}  // namespace
}  // namespace yeecho::tests
