#pragma once
// The steps from a config to a run that several subcommands take and report alike.

#include <memory>
#include <string>

#include "app/cli/console.hpp"
#include "io/config/config.hpp"
#include "solver/backends/choose.hpp"
#include "solver/run/plan.hpp"

namespace yeecho {

/// make_plan, with the config's name before an error and its warnings before the plan's.
Plan plan_config(const Config& config, const std::string& name, Precision precision);

/// The chosen backend, having said why `auto` chose it.
std::unique_ptr<Backend> announce(BackendChoice choice, const Console& console);

/// "21203 cells of 50 µm over 1.06 m, order 4, O-mode cells"
std::string describe_grid(const Plan& plan);

/// "50 GHz turns at its cutoff at x = 0.3012 m, delay 2.4 ns"
std::string describe_ray(const Ray& ray, const Plan& plan);

/// "cuda (NVIDIA H100), double precision"
std::string describe_backend(const Backend& backend);

}  // namespace yeecho
