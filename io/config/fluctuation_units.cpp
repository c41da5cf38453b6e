#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/config/units.hpp"
#include "solver/core/constants.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

/// No dn/n comes near this, and no dn in m^-3 that a microwave can see is below it.
constexpr double not_relative = 1e9;

/// The range of the finite values seen. The run itself reports any other.
struct Extent {
  double least = 0;
  double most = 0;

  void add(double value) {
    if (!std::isfinite(value)) return;
    least = std::min(least, value);
    most = std::max(most, value);
  }
  [[nodiscard]] double peak() const { return std::max(most, -least); }
};

/// A pulse's run is about as long as light's round trip.
double rough_duration(const Experiment& experiment) {
  return experiment.plasma_end_time().value_or(2 * experiment.length / speed_of_light);
}

/// Over the grid from t = 0 to `duration`, at points that keep step with no periodic mode.
Extent extent_of(const Formula& formula, double length, double duration) {
  const auto scattered = [](int count, double end) {
    std::vector<double> points(count);
    for (int k = 0; k < count; ++k) points[k] = end * std::fmod(k * std::numbers::phi, 1.0);
    return points;
  };
  const std::vector<double> x = scattered(length > 0 ? 256 : 1, length);
  Extent extent;
  for (const double time : scattered(formula.uses_time() && duration > 0 ? 8 : 1, duration)) {
    for (const double value : formula.sample(x, time)) extent.add(value);
  }
  return extent;
}

/// Every case of a sweep is checked, so a large file is only sampled.
Extent extent_of(const Replay& replay) {
  const Frames& frames = *replay.frames;
  Extent extent;
  const std::size_t frames_seen = frames.plane ? 3 : 20'000 / frames.x.size() + 8;
  for (std::size_t index = 0; index < frames.time.size();
       index += frames.time.size() / frames_seen + 1) {
    const auto [least, most] = frames.range(index);
    extent.add(replay.factor * least);
    extent.add(replay.factor * most);
  }
  return extent;
}

/// For a dn in m^-3. `relative_key` is the key that takes dn/n instead.
void check_absolute(const std::string& key, double peak, const char* relative_key,
                    Warnings& warnings) {
  if (peak < 1e-6 || peak >= 1e13) return;
  const std::string advice =
      peak < 1e4
          ? fmt::format(R"(if it is dn/n, give it as "{}", and if in 1e19 m^-3, multiply by that)",
                        relative_key)
          : "if it is in cm^-3, multiply by 1e6";
  warnings.push_back(doubtful_unit(
      key, fmt::format("reaches about {:.2g} m^-3, which no microwave sees; {}", peak, advice)));
}

/// `early` leaves out what a growing mode reaches later on.
void check_size(const std::string& term, Scale scale, Extent seen, Extent early,
                Warnings& warnings) {
  if (scale == Scale::absolute)
    return check_absolute(term + ".absolute_m3", seen.peak(), "relative", warnings);
  if (early.peak() >= not_relative) {
    throw InputError(
        term + ".relative",
        fmt::format(R"(reaches about {:.2g}, but is dn/n; if it is dn, give it as "absolute_m3")",
                    early.peak()));
  }
  // A blob may be several times denser than its surroundings, but no hole is deeper than they are.
  if (seen.least >= -1.001 && early.most <= 100) return;
  warnings.push_back(
      doubtful_unit(term + ".relative",
                    fmt::format("runs from about {:.2g} to {:.2g}, but is dn/n, and at -1 the "
                                "density is cut off at zero; if it is in percent, divide by 100",
                                seen.least, seen.most)));
}

void check_turbulence(const std::string& term, const Turbulence& turbulence, double length,
                      Warnings& warnings) {
  if (const double size = turbulence.correlation_length; size > length / 2) {
    warnings.push_back(doubtful_unit(
        term + ".correlation_length_m",
        fmt::format("{:g} m is more than half the grid; {}", size, if_not_metres(size))));
  }
  if (const auto& poloidal = turbulence.poloidal;
      poloidal && poloidal->wavenumber > 0 &&
      poloidal->wavenumber * poloidal->correlation_length < 0.2) {
    warnings.push_back(doubtful_unit(
        term + ".poloidal_wavenumber_per_m",
        fmt::format("{:g} per m is too low to make a peak; if it is per cm, write {:g}",
                    poloidal->wavenumber, 100 * poloidal->wavenumber)));
  }
  const bool absolute = turbulence.scale == Scale::absolute;
  const std::string key = term + (absolute ? ".rms_m3" : ".rms");
  const std::vector<double> x = evenly_spaced(0, length, 257);
  const std::vector<double> levels = sample(turbulence.rms, x);
  if (const auto least = std::ranges::min_element(levels); *least < 0) {
    throw InputError(key, fmt::format("is {:g} at x = {:g} m; an rms cannot be negative", *least,
                                      x[least - levels.begin()]));
  }
  const double rms = std::ranges::max(levels);
  if (absolute) return check_absolute(key, rms, "rms", warnings);
  if (rms >= not_relative) {
    throw InputError(
        key, fmt::format(R"(reaches {:g}, but is dn/n; if it is dn, give it as "rms_m3")", rms));
  }
  if (rms >= 1) {
    warnings.push_back(doubtful_unit(
        key,
        fmt::format("reaches {:g}, but is dn/n; if it is in percent, write {:g}", rms, rms / 100)));
  }
}

void check_replay(const std::string& term, const Replay& replay, const Experiment& experiment,
                  Warnings& warnings) {
  const Frames& frames = *replay.frames;
  const Extent extent = extent_of(replay);
  check_size(term, replay.scale, extent, extent, warnings);
  warnings = warnings + check_extent(term + ".x_m", "file", frames.x.back(), experiment.length);

  // A pulse or a chirp is meant to see a frozen plasma, and a fixed frequency one that moves.
  if (frames.time.size() < 2 || !experiment.waveform().is_steady()) return;
  const double step =
      (frames.time.back() - frames.time.front()) / static_cast<double>(frames.time.size() - 1);
  if (step < 10 * rough_duration(experiment)) return;
  warnings.push_back(doubtful_unit(
      term + ".time_s",
      fmt::format("the frames are {:.3g} s apart, so the plasma stands still in a run of {:g} s; "
                  "if the file's times are in ms or another unit, convert them to seconds",
                  step, rough_duration(experiment))));
}

}  // namespace

Warnings fluctuation_warnings(const Experiment& experiment) {
  Warnings warnings;
  const double length = experiment.length;
  const double duration = rough_duration(experiment);
  for (std::size_t i = 0; i < experiment.plasma.fluctuations.size(); ++i) {
    const std::string key = fmt::format("plasma.fluctuations.{}", i);
    const Fluctuation& term = experiment.plasma.fluctuations[i];
    if (const auto* given = std::get_if<FormulaFluctuation>(&term)) {
      check_size(key, given->scale, extent_of(given->formula, length, duration),
                 extent_of(given->formula, length, 0), warnings);
    } else if (const auto* replay = std::get_if<Replay>(&term)) {
      check_replay(key, *replay, experiment, warnings);
    } else {
      check_turbulence(key, std::get<Turbulence>(term), length, warnings);
    }
  }
  if (const auto& displacement = experiment.plasma.displacement) {
    if (const double shift = extent_of(*displacement, 0, duration).peak(); shift > length) {
      warnings.push_back(
          doubtful_unit("plasma.displacement_m",
                        fmt::format("reaches about {:.2g} m, more than the whole grid; if it is in "
                                    "cm, divide by 100, and if in mm, by 1000",
                                    shift)));
    }
  }
  return warnings;
}

}  // namespace yeecho
