#include <fmt/format.h>

#include "app/analyze/case_analysis.hpp"
#include "app/analyze/profile_table.hpp"
#include "app/analyze/stored_cases.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/python_task.hpp"
#include "app/cli/signals.hpp"
#include "solver/core/names.hpp"
#include "solver/experiment/polarization.hpp"

namespace yeecho {
namespace {

Config config_of(const Reader& file, const ExportOptions& options) {
  for (const std::string& override : options.overrides) {
    if (!lower_case(override).starts_with("antenna"))
      throw InputError(
          "--set", "only places the antenna here; give antenna.r_m, antenna.z_m or antenna.side");
  }
  const ConfigFile config = stored_config(file, {}, options.overrides);
  if (config.is_sweep() || file.text_attribute("/", "kind") == "fit")
    throw InputError(file.name(),
                     "is a sweep or a fit; give the result of one run, or its analysis");
  return config.single();
}

Exit export_table(const ExportOptions& options, Console& console) {
  if (!options.dictionary.empty())
    throw InputError("--dd-version", "is for IMAS, and a .csv has none; leave it out");
  const Reader file = open_result(options.file);
  const Config config = config_of(file, options);
  if (!file.has("/profile"))
    throw InputError(
        file.name(),
        "has no /profile; give the file that `yeecho analyze` makes of a pulse or of chirps");
  console.ignore(config.ignored_warnings);
  console.warn_of(file);
  defer_stop_requests();
  OutputFile output(options.output.path, options.output.existing());
  {
    const StopAtOnce stop(output.temporary());
    write_profile_table(file, config.experiment.antenna, output);
  }
  output.commit();
  console.wrote(output.name());
  return Exit::done;
}

/// The JSON of the Python package's Setup.
std::string setup_of(const ExportOptions& options, Console& console) {
  const Reader file = open_result(options.file);
  const Config one = config_of(file, options);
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
      one.has_waveform ? experiment.waveform().duration().value_or(0) : 0);
}

}  // namespace

Exit export_command(const ExportOptions& options, Console console) {
  if (lower_case(options.output.path.extension().string()) == ".csv")
    return export_table(options, console);
  if (options.output.path.extension() != ".nc")
    throw InputError(options.output.path.string(),
                     "has no format that export knows; end it in .nc for IMAS, or in .csv for a "
                     "table of the profiles");
  const PythonTask task{"export",
                        "yeecho.imas_export",
                        "xarray, netCDF4 and IMAS-Python",
                        "run `pip install xarray netCDF4 imas-python`",
                        "[imas]",
                        {options.dictionary, setup_of(options, console)}};

  return run_python_task(task, options.file, options.output, console);
}

}  // namespace yeecho
