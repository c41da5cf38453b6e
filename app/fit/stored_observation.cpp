#include "app/fit/fit_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/analyze/case_analysis.hpp"
#include "app/analyze/stored_cases.hpp"
#include "solver/experiment/polarization.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// The delays within this fraction of a window above the first fringe are blurred by it.
constexpr double blurred_fraction = 0.75;
/// Delays are averaged over this many Hz at least. A ripple, as from the foot of a ramp, would give
/// false minima.
constexpr double least_window = 2e9;
/// Without a profile to tell, an echo counts from this amplitude on.
constexpr double least_amplitude = 0.1;
/// Antennas whose heights differ by more than this many metres see different plasmas.
constexpr double same_height = 0.02;
/// Another antenna may look in from a place with at most this fraction of the peak density.
constexpr double thinnest_edge = 0.02;

Reader open_analysis(const std::filesystem::path& path) {
  Reader file = open_result(path);
  if (file.text_attribute("/", "kind") != "analysis")
    throw InputError(file.name(),
                     "is not an analysis; make one with `yeecho analyze`, and give that");
  if (file.has("/case"))
    throw InputError(file.name(),
                     "is the analysis of a sweep; give that of one run or one measurement");
  if (file.has("/delay/time"))
    throw InputError(file.name(),
                     "holds profiles in time, and a fit takes one; analyse the chirps of one burst "
                     "without --burst");
  if (!file.has("/delay/group_delay"))
    throw InputError(file.name(), "has no delays; give the analysis of a pulse or of chirps");
  return file;
}

Viewpoint viewpoint_of(const Experiment& own, const Experiment& common, const std::string& name,
                       Warnings& warnings) {
  Viewpoint viewpoint{own.source};
  if (!own.antenna) return viewpoint;
  if (!common.antenna) {
    warnings.push_back(
        {"other_antenna", name,
         fmt::format("its antenna is at R = {:g} m, and the config does not say where its own is, "
                     "so both are taken to be at x = 0; give the config an antenna",
                     own.antenna->r)});
    return viewpoint;
  }
  if (std::abs(own.antenna->z - common.antenna->z) > same_height) {
    warnings.push_back(
        {"other_antenna", name,
         fmt::format("its antenna is at Z = {:g} m and the config's at {:g} m, but one profile is "
                     "fitted to both lines of sight; fit them apart if their plasmas differ",
                     own.antenna->z, common.antenna->z)});
  }
  viewpoint.x =
      (common.antenna->r - own.antenna->r) * (common.antenna->side == Side::outboard ? 1 : -1);
  viewpoint.reversed = own.antenna->side != common.antenna->side;
  if (viewpoint.x == 0 && !viewpoint.reversed) return viewpoint;
  const double start = std::clamp(viewpoint.x, 0.0, common.length);
  const bool looks_away = start == (viewpoint.reversed ? 0 : common.length);
  if (looks_away || (start != viewpoint.x &&
                     sample(common.plasma, {start}).density.front() >
                         thinnest_edge * std::ranges::max(known_plasma(common).density))) {
    throw InputError(name,
                     fmt::format("its antenna is at R = {:g} m, and the config's line of sight, "
                                 "from R = {:g} to {:g} m, does not hold the plasma in front of "
                                 "it; change the config's antenna or grid.length_m",
                                 own.antenna->r, common.antenna->r,
                                 common.antenna->major_radius(common.length)));
  }
  return viewpoint;
}

}  // namespace

Observation read_observation(const std::filesystem::path& path, const Experiment& experiment,
                             std::span<const Band> omitted, Warnings& warnings) {
  const Reader file = open_analysis(path);
  const Experiment own = stored_config(file).single().experiment;
  Observation seen{file.name(),
                   viewpoint_of(own, experiment, file.name(), warnings),
                   file.numbers("/delay/frequency"),
                   {},
                   {}};
  const Numbers& frequency = seen.frequency;
  const std::size_t count = frequency.size();
  const auto column = [&](const std::string& name) {
    Numbers values = file.numbers(name);
    if (count == 0 || values.empty() || values.size() % count != 0)
      throw InputError(file.name(),
                       "is damaged: " + name + " does not fit the rest of the file; make it again");
    return values;
  };
  seen.delay = column("/delay/group_delay");
  const double window = file.number_attribute("/", "window_hz").value_or(0);
  seen.window = std::max(window, std::min(least_window, frequency.back() - frequency.front()));
  if (const std::string name = "/delay/group_delay_replicates"; file.has(name)) {
    const Numbers all = column(name);
    for (std::size_t first = 0; first < all.size(); first += count)
      seen.replicates.emplace_back(&all[first], &all[first] + count);
  }

  const PlasmaSamples plasma = known_plasma(own);
  const std::optional<double> fringe = file.number_attribute("/", "first_fringe_hz");
  seen.known_density = Table("density", plasma.x, plasma.density, Interpolation::linear);
  seen.edge = file.number_attribute("/", "edge_m");
  seen.peeled.cutoff =
      cutoff_met(plasma, polarization_of(own, plasma).mode, frequency.back(), {seen.edge});
  if (const auto name =
          std::ranges::find(cutoff_names, file.text_attribute("/", "cutoff").value_or(""));
      name != cutoff_names.end())
    seen.peeled.cutoff = static_cast<Cutoff>(name - cutoff_names.begin());

  std::vector<bool> is_echo(count);
  if (file.has("/profile")) {
    const Numbers flags = column("/profile/flag");
    const Numbers x = column("/profile/x");
    const Numbers density = column("/profile/density");
    // An older analysis has no errors. It was of a clean signal, which is good to this.
    const Numbers x_error =
        file.has("/profile/x_error") ? column("/profile/x_error") : Numbers(count, 2e-4);
    for (std::size_t k = 0; k < count; ++k) {
      const auto is = [&](Flag flag) { return flags[k] == static_cast<double>(flag); };
      is_echo[k] = is(Flag::good) || is(Flag::hidden) || is(Flag::inconsistent);
      if (!is(Flag::good)) continue;
      seen.peeled_frequency.push_back(frequency[k]);
      seen.peeled.x.push_back(x[k]);
      seen.peeled.x_error.push_back(x_error[k]);
      seen.peeled.density.push_back(density[k]);
    }
    if (fringe && !seen.edge && !seen.peeled.x.empty()) seen.edge = seen.peeled.x.front();
  } else {
    const Numbers amplitude = column("/delay/amplitude");
    for (std::size_t k = 0; k < count; ++k) is_echo[k] = amplitude[k] > least_amplitude;
  }
  for (std::size_t k = 0; k < count; ++k) {
    const bool is_omitted = std::ranges::any_of(omitted, [&](const Band& band) {
      return frequency[k] >= band.low && frequency[k] <= band.high;
    });
    if (!is_echo[k] || is_omitted || (fringe && frequency[k] < *fringe + blurred_fraction * window))
      seen.delay[k] = NAN;
  }
  return seen;
}

}  // namespace yeecho
