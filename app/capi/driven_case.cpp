#include "app/capi/driven_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/capi/datasets.hpp"
#include "io/config/planning.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/warning_text.hpp"
#include "solver/fdtd/solver/fdtd_solver.hpp"

namespace yeecho {
namespace {

void require_finite(const char* name, std::span<const double> values) {
  const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  if (bad == values.end()) return;
  throw InputError(fmt::format("{}[{}]", name, bad - values.begin()),
                   fmt::format("is {}; give a finite number", *bad));
}

std::unique_ptr<const CasePlan> plan_for_caller(Config config, Precision precision) {
  if (config.solver != &fdtd::solver()) {
    throw InputError(
        "solver",
        fmt::format(R"(is "{}", but libyeecho steps the fields in time, which only the FDTD )"
                    R"(solver does; set it to "fdtd", or give this config to `yeecho run`)",
                    config.solver->name()));
  }
  if (config.experiment.waveform().is_burst()) {
    throw InputError("source.chirps",
                     "is above 1, but libyeecho steps one unbroken run; leave it out, or give this "
                     "config to `yeecho run`");
  }
  if (config.experiment.instrument)
    throw InputError("instrument",
                     "is given, but libyeecho has only the ideal receiver; leave it out, or give "
                     "this config to `yeecho run`");
  config.solver = &fdtd::solver(fdtd::Control::caller);
  return plan_case(config, precision);
}

}  // namespace

void require_length(const std::string& name, std::size_t given, std::size_t needed,
                    std::string_view rule) {
  if (given == needed) return;
  throw InputError(name, fmt::format("has {} values; give {}, which is {}", given, needed, rule));
}

DrivenCase::DrivenCase(const Config& config, const BackendRequest& request)
    : ignored_warnings_(config.ignored_warnings),
      planned_(plan_for_caller(config, request.precision)),
      plan_(fdtd::stepped_plan(*planned_)),
      backend_(fdtd::choose_backend(request).backend),
      simulation_({&plan_}, *backend_) {}

yeecho_info DrivenCase::info() const {
  return {.cells = static_cast<std::int64_t>(plan_.cells()),
          .steps = simulation_.steps(),
          .expected_steps = plan_.schedule.expected_steps,
          .running = !failure_ && simulation_.running() ? 1 : 0,
          .dx = plan_.dx(),
          .dt = plan_.schedule.dt,
          .time = plan_.schedule.time(simulation_.steps()),
          .max_density = plan_.max_density};
}

std::string DrivenCase::warnings() const {
  return coded_lines(
      without(planned_->warnings + simulation_.result(0).warnings, ignored_warnings_));
}

std::vector<double> DrivenCase::dataset(std::string_view path) const {
  require_sound();
  Result result = simulation_.result(0);
  if (planned_->hot) planned_->hot->apply(planned_->experiment(), result);
  return find_dataset(*planned_, result, path);
}

std::int64_t DrivenCase::advance(std::int64_t steps) {
  if (steps < 0) throw InputError("steps", fmt::format("is {}; give 0 or more", steps));
  require_sound();
  const std::int64_t first = simulation_.steps();
  try {
    while (simulation_.running() && simulation_.steps() - first < steps)
      simulation_.advance(steps - (simulation_.steps() - first));
  } catch (const std::exception& error) {
    failure_ = error.what();
  }
  if (!failure_ && !simulation_.running()) {
    const Result result = simulation_.result(0);
    if (result.failure) failure_ = result.failure->what();
  }
  require_sound();
  return simulation_.steps() - first;
}

void DrivenCase::get_fields(std::span<double> exyz, std::span<double> bxyz) {
  require_field_lengths(exyz.size(), bxyz.size());
  require_sound();
  const Snapshot fields = simulation_.fields(0);
  for (std::size_t i = 0; i < exyz.size(); ++i) exyz[i] = fields.e[i % 3][i / 3];
  for (std::size_t i = 0; i < fields.by.size(); ++i) {
    bxyz[3 * i] = 0;
    bxyz[3 * i + 1] = fields.by[i];
    bxyz[3 * i + 2] = fields.bz[i];
  }
}

void DrivenCase::set_fields(std::span<const double> exyz, std::span<const double> bxyz) {
  require_field_lengths(exyz.size(), bxyz.size());
  require_finite("exyz", exyz);
  require_finite("bxyz", bxyz);
  require_sound();
  Snapshot fields;
  for (std::size_t i = 0; i < exyz.size(); ++i) fields.e[i % 3].push_back(exyz[i]);
  for (std::size_t i = 0; i < bxyz.size(); i += 3) {
    if (bxyz[i] != 0) {
      throw InputError(fmt::format("bxyz[{}]", i),
                       fmt::format("is {:g} T, but a wave along x has no Bx; give 0, and put a "
                                   "static field in plasma.magnetic_field_T",
                                   bxyz[i]));
    }
    fields.by.push_back(bxyz[i + 1]);
    fields.bz.push_back(bxyz[i + 2]);
  }
  simulation_.set_fields(0, fields);
}

void DrivenCase::set_density(std::span<const double> density) {
  if (changes(plan_.experiment.plasma)) {
    throw InputError("density",
                     "the config's plasma changes in time, and would replace it; remove "
                     "plasma.displacement_m and the fluctuations that depend on time");
  }
  require_length("density", density.size(), plan_.cells(), "cells");
  require_finite("density", density);
  for (std::size_t i = 0; i < density.size(); ++i) {
    if (density[i] >= 0 && density[i] <= plan_.max_density) continue;
    throw InputError(fmt::format("density[{}]", i),
                     density[i] < 0
                         ? fmt::format("is {:g}; give 0 or more", density[i])
                         : fmt::format("is {:g}, and the time step allows for {:g}; set a higher "
                                       "plasma.max_density_m3 in the config",
                                       density[i], plan_.max_density));
  }
  require_sound();
  simulation_.set_density(0, density);
}

void DrivenCase::require_sound() const {
  if (failure_) throw RunError("the run has failed: " + *failure_);
}

void DrivenCase::require_field_lengths(std::size_t exyz, std::size_t bxyz) const {
  require_length("exyz", exyz, 3 * plan_.cells(), "3 * cells");
  require_length("bxyz", bxyz, 3 * (plan_.cells() - 1), "3 * (cells - 1)");
}

}  // namespace yeecho
