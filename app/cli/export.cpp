#include <fmt/format.h>

#include "app/analyze/case_analysis.hpp"
#include "app/analyze/stored_cases.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/python_task.hpp"
#include "solver/core/names.hpp"
#include "solver/experiment/polarization.hpp"

namespace yeecho {
namespace {

/// The JSON of the Python package's Setup.
std::string setup_of(const ExportOptions& options, Console& console) {
  for (const std::string& override : options.overrides) {
    if (!lower_case(override).starts_with("antenna"))
      throw InputError(
          "--set", "only places the antenna here; give antenna.r_m, antenna.z_m or antenna.side");
  }
  const Reader file = open_result(options.file);
  const ConfigFile config = stored_config(file, {}, options.overrides);
  if (config.is_sweep() || file.text_attribute("/", "kind") == "fit")
    throw InputError(file.name(),
                     "is a sweep or a fit; give the result of one run, or its analysis");
  const Config one = config.single();
  const Experiment& experiment = one.experiment;
  if (experiment.source.direction.is_tilted())
    throw InputError(
        file.name(),
        "has a tilted launch, but export describes only a line of sight along the major radius");
  if (!experiment.antenna) {
    throw InputError(file.name(),
                     "has no antenna.r_m, and IMAS needs positions in the machine; add --set "
                     "antenna.r_m=R, with the antenna's major radius in m");
  }
  const Antenna& antenna = *experiment.antenna;
  if (const double end = antenna.major_radius(experiment.length); end < 0) {
    throw InputError("antenna.r_m",
                     fmt::format("from {:g} m the line of sight would end at R = {:g} m; give the "
                                 "antenna's major radius, or antenna.side=inboard",
                                 antenna.r, end));
  }
  console.ignore(one.ignored_warnings);
  console.warn_of(file);
  return fmt::format(
      R"({{"mode": "{}", "antenna_r": {:.16e}, "end_r": {:.16e}, "z": {:.16e}, "sweep_time": {:.16e}}})",
      name_of(polarization_of(experiment, known_plasma(experiment)).mode), antenna.r,
      antenna.major_radius(experiment.length), antenna.z,
      experiment.waveform().duration().value_or(0));
}

}  // namespace

Exit export_command(const ExportOptions& options, Console console) {
  if (options.output.path.extension() != ".nc")
    throw InputError(options.output.path.string(),
                     "IMAS-Python knows a netCDF file by its ending; end it in .nc");
  const PythonTask task{"export",
                        "yeecho.imas_export",
                        "xarray, netCDF4 and IMAS-Python",
                        "run `pip install xarray netCDF4 imas-python`",
                        "[imas]",
                        {options.dictionary, setup_of(options, console)}};

  return run_python_task(task, options.file, options.output, console);
}

}  // namespace yeecho
