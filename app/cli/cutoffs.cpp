#include "app/cli/cutoffs.hpp"

#include <fmt/format.h>

#include "app/cli/planning.hpp"
#include "io/config/units.hpp"

namespace yeecho {

Exit cutoffs_command(const CaseOptions& options, bool is_long) {
  const ConfigFile file = options.read();
  const Config config = file.single();
  Console console(false);
  console.ignore(config.ignored_warnings);
  console.warn(naming(file.name(), [&] { return unit_warnings(config.experiment); }));
  const Preview seen = preview_config(config, file.name());
  const Experiment& experiment = config.experiment;
  const double none = NAN;
  fmt::print("frequency_hz,x_m,group_delay_s{}\n",
             is_long ? ",cutoff,r_m,density_m3,cyclotron_loss_db" : "");
  std::vector<double> frequencies(seen.rays.size());
  std::ranges::transform(seen.rays, frequencies.begin(), &Ray::frequency);
  const std::vector<double> losses =
      is_long ? cyclotron_loss(experiment, seen.plasma, frequencies).loss : std::vector<double>();
  for (std::size_t k = 0; k < seen.rays.size(); ++k) {
    const Ray& ray = seen.rays[k];
    const bool found = ray.end == RayEnd::cutoff;
    fmt::print("{},{},{}", ray.frequency, found ? ray.position : none, found ? ray.delay : none);
    if (is_long) {
      const auto [cutoff, density] = turning_of(ray, seen.polarization.mode, seen.plasma);
      fmt::print(
          ",{},{},{},{}", found ? cutoff_names[static_cast<std::size_t>(cutoff)] : "none",
          found && experiment.antenna ? experiment.antenna->major_radius(ray.position) : none,
          found ? density : none, losses[k]);
    }
    fmt::print("\n");
  }
  return Exit::done;
}

}  // namespace yeecho
