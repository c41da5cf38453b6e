#include <fmt/format.h>

#include <algorithm>

#include "io/config/range.hpp"
#include "io/config/sections.hpp"
#include "io/limits.hpp"
#include "solver/experiment/chirp.hpp"
#include "solver/experiment/comb.hpp"
#include "solver/experiment/pulse.hpp"

namespace yeecho::config {
namespace {

void check_in_hertz(const Node& node, double frequency) {
  if (frequency <= 0) node.fail(fmt::format("has {:g} Hz; a frequency is above 0", frequency));
  if (frequency < 1e6) {
    const bool giga = frequency < 3000;
    node.fail(fmt::format("{0:g} Hz is no microwave; if it is in {1}, write {0:g}{2}", frequency,
                          giga ? "GHz" : "MHz", giga ? "e9" : "e6"));
  }
  if (frequency > 1e16) {
    node.fail(fmt::format("{:g} Hz is beyond light; was it scaled to Hz twice?", frequency));
  }
}

std::vector<double> read_frequencies(const Node& node, std::size_t most) {
  std::vector<double> frequencies = read_values(node, most);
  if (frequencies.empty()) node.fail("is empty; give at least one frequency");
  for (const double frequency : frequencies) check_in_hertz(node, frequency);
  return frequencies;
}

std::vector<double> read_band(const Node& node) {
  constexpr const char* what = "two frequencies, such as [50e9, 65e9]";
  if (!node.required(what).is_list() || node.size() != 2) node.fail_type(what);
  std::vector<double> band = read_frequencies(node, 2);
  if (band[0] == band[1]) {
    node.fail(
        fmt::format("both ends are {:g} Hz; widen it, or use the source type \"cw\"", band[0]));
  }
  return band;
}

using SharedWaveform = std::shared_ptr<const Waveform>;

SharedWaveform read_pulse(const Node& node) {
  node.allow_only({"type", "band_hz", "polarization", "aligned_at_m", "elevation_deg",
                   "azimuth_deg", "waist_m", "y_m", "focus_m"},
                  "a \"pulse\" source");
  const std::vector<double> band = read_band(node["band_hz"]);
  if (band[0] > band[1]) {
    node["band_hz"].fail(
        fmt::format("a pulse's band runs upwards; write [{:g}, {:g}]", band[1], band[0]));
  }
  return std::make_shared<Pulse>(Band{band[0], band[1]});
}

SharedWaveform read_comb(const Node& node) {
  node.allow_only({"type", "frequency_hz", "polarization", "aligned_at_m", "elevation_deg",
                   "azimuth_deg", "waist_m", "y_m", "focus_m"},
                  "a \"cw\" source");
  const Node list = node["frequency_hz"].required("a frequency, such as 60e9, or a list");
  const std::vector<double> frequencies = read_frequencies(list, limits::channels);
  std::vector<double> sorted = frequencies;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    list.fail(fmt::format("has {:g} Hz twice; keep one", *twice));
  }
  return std::make_shared<Comb>(frequencies);
}

SharedWaveform read_chirp(const Node& node) {
  node.allow_only({"type", "band_hz", "sweep_time_s", "chirps", "period_s", "polarization",
                   "aligned_at_m", "elevation_deg", "azimuth_deg", "waist_m", "y_m", "focus_m"},
                  "an \"fmcw\" source");
  const std::vector<double> band = read_band(node["band_hz"]);
  const double sweep_time =
      node["sweep_time_s"].required("the length of the chirp, such as 10e-6").positive();
  const bool has_count = node["chirps"].given();
  const std::size_t count = node["chirps"].otherwise("1").whole(1, limits::chirps);
  // It is not filled in, so that a stored config still runs with another sweep_time_s.
  const Node given = node["period_s"];
  const double period = given.given() ? given.positive() : sweep_time;
  if (period < sweep_time * (1 - 1e-9)) {  // More than a formula's rounding.
    given.fail(
        fmt::format("{:g} s is shorter than a chirp; use at least source.sweep_time_s, {:g} s",
                    period, sweep_time));
  }
  constexpr double longest_usual_period = 0.1;
  if (given.given() && !has_count)
    given.warn("unused_key", "has no effect on one chirp; set source.chirps, or remove it");
  if (given.given() && period > longest_usual_period)
    given.warn("doubtful_unit",
               fmt::format("{:g} s is very long for a burst; it is in seconds, so 25 µs is 25e-6",
                           period));
  return std::make_shared<Chirp>(band[0], band[1], sweep_time, count, period);
}

/// In radians.
double read_tilt(const Node& node) {
  const double degrees = node.otherwise("0").number();
  if (std::abs(degrees) >= 90) {
    node.fail(
        fmt::format("is {:g}; a wave that is tilted by 90 degrees or more never enters the plasma, "
                    "so give an angle between -90 and 90",
                    degrees));
  }
  return degrees * pi / 180;
}

double read_waist(const Node& node, const Band& band) {
  // A narrower beam has a noticeable part that does not leave the antenna.
  constexpr double least_k_w0 = 4;
  const double waist = node.positive();
  const double least = least_k_w0 * speed_of_light / (2 * pi * band.low);
  if (waist < least) {
    node.fail(
        fmt::format("{:g} m gives k w0 = {:.3g} at {:g} GHz, and a Gaussian beam needs at least "
                    "{:g}; use {:.3g} m or more, or leave it out for a plane wave in one dimension",
                    waist, least_k_w0 * waist / least, band.low / 1e9, least_k_w0, 1.005 * least));
  }
  return waist;
}

/// All of a source but its waveform, which it has already.
Source read_launch(const Node& node, double length, Source source) {
  const Node polarization = node["polarization"].otherwise("\"O\"");
  if (polarization.is_word("X")) {
    source.polarization = Mode::x;
  } else if (!polarization.is_word("O")) {
    source.polarization = polarization.number(R"("O" or "X")");
  }

  source.aligned_at = node["aligned_at_m"].otherwise("0").number();
  if (source.aligned_at < 0 || source.aligned_at > length) {
    node["aligned_at_m"].fail(fmt::format("{:g} m is off the grid; give an x from 0 to {:g} m",
                                          source.aligned_at, length));
  }
  const double elevation = read_tilt(node["elevation_deg"]);
  source.direction = {std::sin(elevation),
                      std::cos(elevation) * std::sin(read_tilt(node["azimuth_deg"]))};
  if (node["waist_m"].given()) source.waist = read_waist(node["waist_m"], source.waveform->band());
  if (node["y_m"].given()) source.y = node["y_m"].number();
  if (node["focus_m"].given()) source.focus = node["focus_m"].number();
  return source;
}

void expect_source_keys(const Node& node) {
  node.expect_keys({"type", "band_hz", "frequency_hz", "sweep_time_s", "chirps", "period_s",
                    "polarization", "aligned_at_m", "elevation_deg", "azimuth_deg", "waist_m",
                    "y_m", "focus_m"});
}

Source read_source(const Node& node, double length) {
  expect_source_keys(
      node.required(R"(an object such as {"type": "pulse", "band_hz": [50e9, 65e9]})"));
  const std::string_view type =
      node["type"].required(R"("pulse", "cw" or "fmcw")").word({"pulse", "cw", "fmcw"});
  return read_launch(node, length,
                     {type == "pulse" ? read_pulse(node)
                      : type == "cw"  ? read_comb(node)
                                      : read_chirp(node)});
}

std::vector<Beam> read_receivers(const Node& list, const Source& source) {
  if (!list.given()) return {};
  if (!list.is_list()) list.fail_type(R"(a list, as in [{"y_m": 0.05, "elevation_deg": -10}])");
  if (list.size() > limits::receivers)
    list.fail(fmt::format("has {} antennas, and the limit is {}; give fewer", list.size(),
                          limits::receivers));
  std::vector<Beam> receivers(list.size(), source.beam());
  for (std::size_t i = 0; i < receivers.size(); ++i) {
    const Node node = list.element(i);
    node.expect_keys({"y_m", "elevation_deg", "waist_m", "focus_m"});
    Beam& beam = receivers[i];
    if (node["y_m"].given()) beam.y = node["y_m"].number();
    if (node["elevation_deg"].given()) beam.elevation = read_tilt(node["elevation_deg"]);
    if (node["waist_m"].given()) beam.waist = read_waist(node["waist_m"], source.waveform->band());
    if (node["focus_m"].given()) beam.focus = node["focus_m"].number();
  }
  return receivers;
}

std::vector<double> read_spectrum(const Node& node, const Node& band, const Band& pulse) {
  std::vector<double> frequencies =
      read_frequencies(node.otherwise(fmt::format(R"({{"from": {}, "to": {}, "count": 201}})",
                                                  band.element(0).json(), band.element(1).json())),
                       limits::frequencies);
  for (double& frequency : frequencies) {
    const double inside = std::clamp(frequency, pulse.low, pulse.high);
    if (std::abs(frequency - inside) > 1e-14 * inside) {  // More than a formula's rounding.
      node.fail(
          fmt::format("{:.12g} Hz is outside source.band_hz, {:.12g} to {:.12g} Hz; remove "
                      "it, or widen the band",
                      frequency, pulse.low, pulse.high));
    }
    frequency = inside;
  }
  return frequencies;
}

Output read_output(const Node& root, Defaults defaults, const Waveform& waveform) {
  const Node node = root["output"];
  node.expect_keys({"frequencies_hz", "sample_rate_hz", "snapshots", "plasma", "echo", "wave"});
  Output output;
  if (waveform.pulse() != nullptr) {
    output.frequencies =
        read_spectrum(node["frequencies_hz"], root["source"]["band_hz"], waveform.band());
  } else if (node["frequencies_hz"].given()) {
    node["frequencies_hz"].fail(
        fmt::format("applies only to a \"pulse\" source, and this one is "
                    "{}; remove it",
                    root["source"]["type"].json()));
  }
  if (const Node rate = node["sample_rate_hz"]; rate.given() && !rate.is_word("auto")) {
    output.sample_rate = rate.positive();
  }

  const bool lone = defaults == Defaults::lone_run;
  const Node snapshots = node["snapshots"].otherwise(lone ? "50" : "0");
  if (snapshots.is_list() || snapshots.is_object()) {
    output.snapshots = read_values(snapshots, limits::snapshots);
  } else {
    output.snapshots = snapshots.whole(0, limits::snapshots, "a list of times in seconds");
  }
  output.plasma = node["plasma"].otherwise(lone ? "true" : "false").boolean();
  output.echo = node["echo"].otherwise(lone ? "true" : "false").boolean();
  output.wave = node["wave"].otherwise("false").boolean();
  return output;
}

}  // namespace

bool has_waveform(const Node& source) {
  expect_source_keys(source);
  return source["type"].given() || source["band_hz"].given() || source["frequency_hz"].given();
}

Source read_antenna_of_source(const Node& node, double length) {
  // Nothing is launched, but every experiment has a waveform.
  return read_launch(node, length, {std::make_shared<Chirp>(1e12, 2e12, 1)});
}

void read_source_and_output(const Node& root, Defaults defaults, Experiment& experiment) {
  experiment.source = read_source(root["source"], experiment.length);
  experiment.receivers = read_receivers(root["receivers"], experiment.source);
  const Node duration = root["duration_s"];
  if (duration.given() || experiment.waveform().is_steady()) {
    experiment.duration = duration.required("the end of a \"cw\" run, such as 1e-6").positive();
  }
  experiment.output = read_output(root, defaults, experiment.waveform());
}

}  // namespace yeecho::config
