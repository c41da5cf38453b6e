#include "app/fit/fit_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/analyze/case_analysis.hpp"
#include "io/config/units.hpp"
#include "io/hdf5/writer.hpp"
#include "io/import/frames.hpp"
#include "io/limits.hpp"
#include "solver/analysis/fit.hpp"
#include "solver/analysis/free_form.hpp"
#include "solver/core/names.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;
using Overrides = std::vector<std::string>;

constexpr int fewest_knots = 4;

/// A fit is poor if χ² exceeds this many times the number of points.
constexpr double poorest_fit = 3;
/// The density's derivatives, for its error, are taken over this fraction of each parameter's
/// error.
constexpr double error_step = 1e-3;

void check(const FitRequest& request) {
  if (request.free.empty() && !request.knots)
    throw InputError(
        "--free",
        "is missing; name the config's parameters to fit, or give --knots for a free-form profile");
  if (request.knots && (*request.knots < fewest_knots || *request.knots > limits::knots)) {
    throw InputError("--knots", fmt::format("is {}; give {} to {}, such as 20", *request.knots,
                                            fewest_knots, limits::knots));
  }
  for (const auto& [low, high] : request.omitted) {
    if (!(low >= 1e9 && high > low))
      throw InputError(
          "--omit",
          fmt::format(
              "is {:g} {:g}; give the lower and the upper frequency in Hz, such as 40e9 43e9", low,
              high));
  }
}

Numbers values_named(const std::vector<std::string>& names, const Config& config,
                     const std::string& place) {
  std::vector<std::string_view> known;
  known.reserve(config.parameters.size());
  for (const auto& entry : config.parameters) known.emplace_back(entry.first);
  Numbers values;
  for (const std::string& name : names) {
    const auto found = config.parameters.find(lower_case(name));
    if (found == config.parameters.end()) {
      throw InputError(
          "--free",
          fmt::format("{} is not among the parameters of {}; {}", in_quotes(name), place,
                      known.empty() ? "it has none, so name some and use them in its formulas"
                                    : suggestion(name, known)));
    }
    if (std::ranges::count_if(names,
                              [&](const std::string& other) { return same_name(name, other); }) > 1)
      throw InputError("--free", in_quotes(name) + " is there twice; name it once");
    values.push_back(found->second);
  }
  return values;
}

Overrides overrides_of(const std::vector<std::string>& names, const Numbers& values) {
  Overrides overrides(names.size());
  for (std::size_t i = 0; i < names.size(); ++i)
    overrides[i] = fmt::format("parameters.{}={}", names[i], values[i]);
  return overrides;
}

/// The standard deviation of the density that the covariance gives, to first order.
Numbers density_error(const Family& family, const Fit& fit, const Numbers& density) {
  Columns slopes;
  for (std::size_t i = 0; i < fit.values.size(); ++i) {
    const double step = error_step * std::sqrt(fit.covariance[i][i]);
    Numbers values = fit.values;
    values[i] += step;
    Numbers& slope = slopes.emplace_back(density.size(), NAN);
    try {
      const Numbers other = known_plasma(family.experiment(values)).density;
      for (std::size_t k = 0; k < slope.size(); ++k) slope[k] = (other[k] - density[k]) / step;
    } catch (const InputError&) {
      continue;  // The parameter sits at a bound, so the error stays unknown.
    }
  }
  Numbers error(density.size());
  for (std::size_t k = 0; k < error.size(); ++k) {
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      for (std::size_t j = 0; j < slopes.size(); ++j)
        error[k] += slopes[i][k] * fit.covariance[i][j] * slopes[j][k];
    }
    error[k] = std::sqrt(std::abs(error[k]));
  }
  return error;
}

void add_plasma(const Family& family, const Fit& fit, VariableList& report) {
  const Experiment experiment = family.experiment(fit.values);
  const PlasmaSamples plasma = known_plasma(experiment);
  report.add_plasma(plasma, "fitted electron density", experiment);
  report.add("/plasma/density_error", {"x"}, "m-3", "standard deviation of the fitted density",
             density_error(family, fit, plasma.density));
}

void add_delays(const Fit& fit, VariableList& report) {
  std::vector<std::int64_t> analysis;
  Numbers frequency;
  Numbers measured;
  Numbers error;
  Numbers fitted;
  for (std::size_t index = 0; index < fit.measured.size(); ++index) {
    const DelayPoints& points = fit.measured[index];
    analysis.insert(analysis.end(), points.delay.size(), static_cast<std::int64_t>(index));
    std::ranges::copy(points.frequency, std::back_inserter(frequency));
    std::ranges::copy(points.delay, std::back_inserter(measured));
    std::ranges::copy(points.error, std::back_inserter(error));
    std::ranges::copy(fit.fitted[index], std::back_inserter(fitted));
  }
  report.variables.push_back(index_scale("/delay/point", "averaged delay", analysis.size()));
  report.add("/delay/analysis", {"point"}, "1", "analysis that the point is from, counted from 0",
             analysis);
  report.add("/delay/frequency", {"point"}, "Hz", "frequency", frequency);
  report.add("/delay/measured", {"point"}, "s", "measured group delay", measured);
  report.add("/delay/measured_error", {"point"}, "s", "standard deviation of the measured delay",
             error);
  report.add("/delay/fitted", {"point"}, "s", "group delay in the fitted plasma", fitted);
}

void add_peeled(std::span<const Observation> observations, VariableList& report) {
  std::vector<std::int64_t> analysis;
  Numbers x;
  Numbers density;
  for (std::size_t index = 0; index < observations.size(); ++index) {
    const Observation& one = observations[index];
    analysis.insert(analysis.end(), one.peeled.x.size(), static_cast<std::int64_t>(index));
    for (const double distance : one.peeled.x) x.push_back(one.viewpoint.place(distance));
    std::ranges::copy(one.peeled.density, std::back_inserter(density));
  }
  if (x.empty()) return;
  report.variables.push_back(
      index_scale("/layers/layer", "layer that the inversion found", x.size()));
  report.add("/layers/analysis", {"layer"}, "1", "analysis that the layer is from, counted from 0",
             analysis);
  report.add("/layers/x", {"layer"}, "m", "position on the config's line of sight", x);
  report.add("/layers/density", {"layer"}, "m-3", "density at the cutoff", density);
}

/// For a free-form profile the values become densities. Those of `fit` are their logarithms.
void add_parameters(const Fit& fit, FitSummary& summary, VariableList& report) {
  const std::size_t count = fit.values.size();
  const bool is_free_form = !summary.knots.empty();
  summary.values = fit.values;
  if (is_free_form)
    std::ranges::transform(fit.values, summary.values.begin(),
                           [](double value) { return std::exp(value); });
  Numbers covariance;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < count; ++j)
      covariance.push_back(fit.covariance[i][j] *
                           (is_free_form ? summary.values[i] * summary.values[j] : 1));
    summary.errors.push_back(std::sqrt(covariance[i * count + i]));
  }
  const char* units = is_free_form ? "m-3" : "1";
  report.variables.push_back(index_scale("/parameters/parameter", "fitted parameter", count));
  report.variables.push_back(
      index_scale("/parameters/other_parameter", "other fitted parameter", count));
  report.add("/parameters/name", {"parameter"}, "1", "name", summary.names);
  report.add("/parameters/value", {"parameter"}, units, "fitted value", summary.values);
  report.add("/parameters/error", {"parameter"}, units, "standard deviation", summary.errors);
  report.add("/parameters/covariance", {"parameter", "other_parameter"}, is_free_form ? "m-6" : "1",
             "covariance", covariance);
  if (is_free_form)
    report.add("/parameters/x", {"parameter"}, "m", "position of the knot", summary.knots);
}

Warnings warnings_of(const Fit& fit, const FitSummary& summary) {
  Warnings warnings;
  if (!fit.converged)
    warnings.push_back({"poor_fit", "",
                        "the search did not settle, so these may not be the best values; start it "
                        "from them, or free fewer parameters"});
  if (fit.chi_squared > poorest_fit) {
    warnings.push_back(
        {"poor_fit", "",
         fmt::format(
             "chi^2 is {:.3g} times the number of points, so this plasma does not give the "
             "measured delays, and the errors are too small; {}, --omit the frequencies where the "
             "delay peaks, or check the field and the calibration",
             fit.chi_squared,
             summary.knots.empty()                               ? "change the shape or the start"
             : std::ranges::count(fit.is_determined, false) == 0 ? "use more --knots"
                                                                 : "fit a formula with --free")});
  }
  std::vector<std::string> loose;
  for (std::size_t i = 0; i < summary.names.size(); ++i) {
    if (!fit.is_determined[i])
      loose.push_back(summary.knots.empty() ? summary.names[i]
                                            : fmt::format("{:.4f}", summary.knots[i]));
  }
  if (loose.empty()) return warnings;
  if (summary.knots.empty()) {
    warnings.push_back({"undetermined", "--free",
                        fmt::format("the delays do not determine {}; fit fewer parameters, or add "
                                    "a measurement that depends on them",
                                    fmt::join(loose, ", "))});
  } else {
    warnings.push_back(
        {"undetermined", "--knots",
         fmt::format("the delays do not determine the density at x = {} m; use fewer "
                     "knots, or add a measurement that is reflected there",
                     fmt::join(loose, ", "))});
  }
  return warnings;
}

}  // namespace

FitSummary write_fit(const FitRequest& request, const ConfigFile& config, const OutputFile& output,
                     const Progress& progress) {
  check(request);
  const Config start = config.single();
  FitSummary summary{request.free, {}, {}, {}, 0, 0, start.warnings + naming(config.name(), [&] {
                                                       return unit_warnings(start.experiment);
                                                     })};
  Family family{{}, values_named(request.free, start, config.name())};
  std::vector<Band> omitted(request.omitted.size());
  std::ranges::transform(request.omitted, omitted.begin(),
                         [](const auto& band) { return Band{band.first, band.second}; });
  std::vector<Observation> observations;
  observations.reserve(request.analyses.size());
  for (const auto& path : request.analyses)
    observations.push_back(read_observation(path, start.experiment, omitted, summary.warnings));

  const auto changed = [&](const Overrides& overrides) {
    return ConfigFile(start.resolved, config.name(), {}, overrides, read_frames,
                      {.may_lack_parts = true})
        .single();
  };
  std::optional<FreeForm> form;
  if (request.knots) {
    summary.knots = form.emplace(start.experiment.length, observations, *request.knots).knots();
    for (int knot = 0; knot < *request.knots; ++knot)
      summary.names.push_back(fmt::format("density_{}", knot));
    const auto steeper_by = [&](double fraction) {
      return [&, fraction](const Numbers& values) {
        Experiment experiment = start.experiment;
        experiment.plasma.density = form->density(values, fraction);
        return experiment;
      };
    };
    family = {steeper_by(0), form->start(), summary.knots[1] - summary.knots[0],
              form->first_error(), steeper_by(1)};
  } else {
    family.experiment = [&](const Numbers& values) {
      Overrides overrides = overrides_of(request.free, values);
      overrides.emplace_back("plasma.fluctuations=null");
      return changed(overrides).experiment;
    };
  }
  const Fit fit = fit_delays(family, observations, progress);
  Overrides fitted = overrides_of(request.free, fit.values);
  if (form) {
    const Table table = form->density(fit.values);
    fitted.push_back(fmt::format(R"(plasma.density_m3={{"x_m": [{}], "values": [{}]}})",
                                 fmt::join(table.x(), ","), fmt::join(table.values(), ",")));
  }

  summary.chi_squared = fit.chi_squared;
  for (const DelayPoints& points : fit.measured) summary.points += points.delay.size();
  summary.warnings = summary.warnings + warnings_of(fit, summary);
  VariableList report;
  add_parameters(fit, summary, report);
  add_plasma(family, fit, report);
  add_delays(fit, report);
  add_peeled(observations, report);
  Writer writer(output);
  for (const Variable& variable : report.variables) writer.write(variable);
  writer.set_attributes("/",
                        {{"kind", "fit"},
                         {"status", "complete"},
                         {"chi_squared", fit.chi_squared * static_cast<double>(summary.points)},
                         {"points", static_cast<std::int64_t>(summary.points)}});
  writer.write_provenance(changed(fitted).resolved, summary.warnings);
  writer.close();
  return summary;
}

}  // namespace yeecho
