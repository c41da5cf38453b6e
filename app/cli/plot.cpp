#include "app/cli/commands.hpp"
#include "app/cli/python_task.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/names.hpp"

namespace yeecho {

Exit plot_command(const PlotOptions& options, const Console& console) {
  const std::string ending = lower_case(options.output.path.extension().string());
  if (ending != ".png" && ending != ".pdf" && ending != ".svg" && ending != ".gif") {
    throw InputError(options.output.path.string(),
                     "has no format that plot knows; end it in .png, .pdf, .svg or .gif");
  }
  if (lower_case(options.file.extension().string()) == ".json") {
    options.output.protect(CaseOptions{options.file, {}, {}}.read({.may_lack_parts = true}));
  } else if (const Reader file = open_result(options.file);
             file.text_attribute("/", "status") != "complete") {
    console.warn_of(file);
  }
  return run_python_task({"plot",
                          "yeecho.figures.page",
                          "xarray, netCDF4 and Matplotlib",
                          "run `pip install xarray netCDF4 matplotlib` or `apt install "
                          "python3-xarray python3-netcdf4 python3-matplotlib`",
                          "",
                          {ending.substr(1)}},
                         options.file, options.output, console);
}

}  // namespace yeecho
