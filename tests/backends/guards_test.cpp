// The self-test and the run's checks must catch a backend that fails silently.

#include <functional>

#include "solver/fdtd/backends/choose.hpp"
#include "solver/fdtd/backends/cpu/cpu_backend.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

/// The cpu backend, with a fault between it and its caller.
class FaultyBackend : public Backend {
 public:
  using Advance = std::function<void(Stepper&, std::int64_t, std::span<const PortSignals>)>;

  explicit FaultyBackend(Advance advance, Precision really = Precision::double_precision)
      : inner_(make_cpu_backend({.precision = really})), advance_(std::move(advance)) {}

  [[nodiscard]] std::string name() const override { return "faulty"; }
  [[nodiscard]] std::string device() const override { return "the faulty card"; }
  [[nodiscard]] Precision precision() const override { return Precision::double_precision; }
  [[nodiscard]] std::unique_ptr<Stepper> load(
      std::span<const Problem* const> problems) const override {
    return std::make_unique<FaultyStepper>(inner_->load(problems), advance_);
  }

 private:
  struct FaultyStepper : Stepper {
    FaultyStepper(std::unique_ptr<Stepper> stepper, Advance how)
        : inner(std::move(stepper)), faulty_advance(std::move(how)) {}
    void advance(std::int64_t done, std::span<const PortSignals> ports) override {
      faulty_advance(*inner, done, ports);
    }
    State state(std::size_t problem) override { return inner->state(problem); }
    void set_state(std::size_t problem, const State& state) override {
      inner->set_state(problem, state);
    }
    void set_wp_dt_squared(std::size_t problem, std::span<const double> wp_dt_squared) override {
      inner->set_wp_dt_squared(problem, wp_dt_squared);
    }
    void set_filter_interval(std::size_t problem, std::int64_t interval) override {
      inner->set_filter_interval(problem, interval);
    }

    std::unique_ptr<Stepper> inner;
    Advance faulty_advance;
  };

  std::unique_ptr<Backend> inner_;
  Advance advance_;
};

void honest(Stepper& stepper, std::int64_t done, std::span<const PortSignals> ports) {
  stepper.advance(done, ports);
}

Result run_on(const Backend& backend) {
  const Plan plan = plan_of(R"({"grid": {"length_m": 0.05, "cells": 501},
    "plasma": {"density_m3": "2e21 * x", "magnetic_field_T": {"x": 0.1, "z": 0.5}},
    "source": {"type": "pulse", "band_hz": [40e9, 60e9]}, "output": {"snapshots": 0}})");
  return simulate(tasks_of({&plan, 1}), backend).front();
}

void expect_caught(const FaultyBackend::Advance& fault, const char* message) {
  const FaultyBackend backend(fault);
  EXPECT_THROW(self_test(backend), RunError);
  const Result result = run_on(backend);
  EXPECT_EQ(result.status, Status::failed);
  EXPECT_SAYS(failure_of(result), message);
  EXPECT_FALSE(result.reflection);
}

TEST(Guards, AnHonestBackendPasses) {
  EXPECT_NO_THROW(self_test(FaultyBackend(honest)));
  EXPECT_EQ(run_on(FaultyBackend(honest)).status, Status::complete);
}

TEST(Guards, AResultNeverCopiedBack) {
  expect_caught([](Stepper&, std::int64_t, std::span<const PortSignals>) {}, "not finite");
}

TEST(Guards, HalfOfAResultNeverCopiedBack) {
  expect_caught(
      [](Stepper& stepper, std::int64_t done, std::span<const PortSignals> ports) {
        std::vector<double> lost(ports[0].ey.size());
        const PortSignals port[] = {{0, ports[0].launched, ports[0].ez, lost}};
        stepper.advance(done, port);
      },
      "not finite");
}

TEST(Guards, AnArrayOfZeros) {
  expect_caught(
      [](Stepper&, std::int64_t, std::span<const PortSignals> ports) {
        std::ranges::fill(ports[0].ez, 0);
        std::ranges::fill(ports[0].ey, 0);
      },
      "still zero");
}

TEST(Guards, AKernelThatFillsOnlyItsFirstBlock) {
  const FaultyBackend backend(
      [](Stepper& stepper, std::int64_t done, std::span<const PortSignals> ports) {
        stepper.advance(done, ports);
        State state = stepper.state(0);
        std::fill(state.e[2].begin() + 256, state.e[2].end(), 0);
        stepper.set_state(0, state);
      });
  EXPECT_THROW(self_test(backend), RunError);
}

TEST(Guards, DoubleThatQuietlyBecomesFloat) {
  EXPECT_THROW(self_test(FaultyBackend(honest, Precision::single_precision)), RunError);
}

TEST(Choice, NeverQuietlyChangesTheDevice) {
  EXPECT_THROW(choose_backend({BackendKind::cuda, Precision::double_precision, 1, 99}), RunError);
  EXPECT_THROW(choose_backend({BackendKind::automatic, Precision::double_precision, 1, 99}),
               RunError);
  EXPECT_THROW(choose_backend({BackendKind::cpu, Precision::double_precision, 1, 0}), InputError);
  EXPECT_THROW(backend_of(BackendKind::reference, Precision::single_precision), InputError);
  EXPECT_NE(choose_backend({}).reason, "");
}

}  // namespace
}  // namespace yeecho::tests
