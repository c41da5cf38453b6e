#include "app/cli/planning.hpp"

#include <fmt/core.h>

#include "io/hdf5/result_file.hpp"
#include "solver/model/errors.hpp"

namespace yeecho {

Plan plan_config(const Config& config, const std::string& name, Precision precision) {
  try {
    Plan plan = make_plan(config.spec, precision);
    plan.warnings.insert(plan.warnings.begin(), config.warnings.begin(), config.warnings.end());
    return plan;
  } catch (const InputError& error) {
    throw InputError(name, error.what());
  }
}

std::unique_ptr<Backend> announce(BackendChoice choice, const Console& console) {
  if (!choice.reason.empty()) {
    console.note(fmt::format("auto chose {}: {}", choice.backend->name(), choice.reason));
  }
  return std::move(choice.backend);
}

std::string describe_grid(const Plan& plan) {
  const CellType type = plan.problem.cell_type;
  return fmt::format("{} cells of {} over {:g} m, order {}, {} cells", plan.cells(),
                     format_si(plan.dx(), "m"), plan.spec.grid.length, plan.spec.grid.order,
                     type == CellType::o   ? "O-mode"
                     : type == CellType::x ? "X-mode"
                                           : "full");
}

std::string describe_ray(const Ray& ray, const Plan& plan) {
  const std::string frequency = format_si(ray.frequency, "Hz");
  if (ray.turn == Turn::none) return frequency + " meets no cutoff and leaves the far end";
  std::string place = fmt::format("x = {:.4f} m", ray.position);
  if (const auto& antenna = plan.spec.antenna) {
    place += fmt::format(" (R = {:.4f} m)", major_radius(*antenna, ray.position));
  }
  if (ray.turn == Turn::resonance) return frequency + " is absorbed at a resonance at " + place;
  return fmt::format("{} turns at {} at {}, delay {}", frequency,
                     ray.turn == Turn::wall ? "the wall" : "its cutoff", place,
                     format_si(ray.delay, "s"));
}

std::string describe_backend(const Backend& backend) {
  return fmt::format("{} ({}), {} precision", backend.name(), backend.device(),
                     precision_name(backend.precision()));
}

}  // namespace yeecho
