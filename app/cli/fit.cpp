#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/signals.hpp"

namespace yeecho {
namespace {

void describe(const FitSummary& summary, const Console& console) {
  console.summary("fit",
                  fmt::format("chi^2 is {:.3g} times the number of points, {}", summary.chi_squared,
                              summary.points),
                  {{"reduced_chi_squared", summary.chi_squared},
                   {"points", summary.points},
                   {"names", summary.names},
                   {"values", summary.values},
                   {"errors", summary.errors},
                   {"knots_x_m", summary.knots}});
  for (std::size_t i = 0; i < summary.names.size(); ++i) {
    const std::string value = fmt::format("{:.5g} ± {:.2g}", summary.values[i], summary.errors[i]);
    console.summary("", summary.knots.empty()
                            ? summary.names[i] + " = " + value
                            : fmt::format("at x = {:.4f} m: {} m^-3", summary.knots[i], value));
  }
}

}  // namespace

Exit fit_command(const FitOptions& options, Console console) {
  const ConfigFile config = options.config.read({.may_lack_parts = true});
  console.ignore(config.at(0).ignored_warnings);
  options.output.protect(config);
  defer_stop_requests();
  OutputFile output(options.output.path, options.output.existing());
  FitSummary summary;
  {
    ProgressBar bar(console);
    const Progress progress([&](double) {
      bar.show(0, "searching");  // The number of steps is not known in advance.
      return !stop_requested();
    });
    summary = write_fit(options.request, config, output, progress);
  }
  output.commit();
  console.warn(summary.warnings);
  for (const auto& path : options.request.analyses) console.warn_of(Reader(path));
  describe(summary, console);
  console.wrote(output.name());
  return Exit::done;
}

}  // namespace yeecho
