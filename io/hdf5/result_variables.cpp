#include "io/hdf5/result_variables.hpp"

#include <fmt/format.h>

#include <span>

#include "solver/signal/digitiser.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// Adds the variables of one group, which share their axes.
class Group {
 public:
  Group(VariableSink sink, std::string path) : sink_(std::move(sink)), path_(std::move(path)) {}

  /// The variables that follow lie on these axes.
  void on(const std::vector<std::string>& axes, Shape shape, std::string coordinates = {}) {
    axes_.clear();
    for (const auto& axis : axes) axes_.push_back(path_ + "/" + axis);
    shape_ = std::move(shape);
    coordinates_ = std::move(coordinates);
  }

  void add(const std::string& name, const char* units, std::string long_name, Values values) {
    sink_({{path_ + "/" + name, axes_, units, std::move(long_name), coordinates_},
           shape_,
           std::move(values)});
  }

  /// Adds a scale, on which the variables that follow lie.
  void axis(const std::string& name, const char* units, std::string long_name, Numbers values) {
    on({name}, {values.size()});
    add(name, units, std::move(long_name), std::move(values));
  }

  /// netCDF has no complex numbers.
  void add(const std::string& name, const std::string& long_name,
           const std::vector<std::span<const Complex>>& rows, const char* units = "1") {
    const auto part = [&](double (*of)(const Complex&)) {
      Numbers all;
      all.reserve(rows.empty() ? 0 : rows.size() * rows.front().size());
      for (const auto& row : rows) std::ranges::transform(row, std::back_inserter(all), of);
      return all;
    };
    add(name + "_re", units, long_name + ", real part",
        part([](const Complex& value) { return value.real(); }));
    add(name + "_im", units, long_name + ", imaginary part",
        part([](const Complex& value) { return value.imag(); }));
  }

  /// The scale x, and the major radius beside it where the antenna's place is known.
  void positions(const std::optional<Antenna>& antenna, const std::string& suffix, Numbers x) {
    const std::string name = "x" + suffix;
    axis(name, "m", "distance from the antenna", x);

    if (!antenna) return;
    for (double& value : x) value = antenna->major_radius(value);
    const Shape shape{x.size()};
    add("R" + suffix, "m", "major radius", std::move(x));
    on({name}, shape, "R" + suffix);
  }

  /// The scales x and y, with the machine's coordinates beside them if they are known.
  void plane(const std::optional<Antenna>& antenna, const PlasmaMap& map) {
    positions(antenna, "", map.x);
    axis("y", "m", "distance from the line of sight", map.y);
    if (antenna) {
      Numbers z = map.y;
      for (double& value : z) value += antenna->z;
      add("Z", "m", "height in the machine", std::move(z));
    }
    on({"x", "y"}, {map.x.size(), map.y.size()}, antenna ? "R Z" : "");
  }

 private:
  VariableSink sink_;
  std::string path_;
  std::vector<std::string> axes_;
  Shape shape_;
  std::string coordinates_;
};

constexpr std::array directions{'x', 'y', 'z'};

void add_plasma(Group group, const Experiment& experiment, const PlasmaSamples& plasma) {
  group.positions(experiment.antenna, "", plasma.x);
  group.add("density", "m-3", "electron density at t = 0", plasma.density);
  group.add("temperature", "eV", "electron temperature", plasma.temperature);
  group.add("collision_rate", "s-1", "electron collision rate", plasma.collision_rate);
  for (std::size_t i = 0; i < 3; ++i) {
    group.add(fmt::format("B{}", directions[i]), "T",
              fmt::format("static magnetic field along {}", directions[i]),
              plasma.magnetic_field[i]);
  }
  if (const auto& psi_n = experiment.plasma.psi_n)
    group.add("psi_n", "1", "normalised poloidal flux", sample(*psi_n, plasma.x));
}

void add_echo(Group group, const Echo& echo) {
  group.axis("time", "s", "time since the pulse's peak left the antenna", echo.time);
  group.add("launched", "V m-1", "launched field at the antenna", echo.launched);
  group.add("co", "V m-1", "co-polarized outgoing field", echo.co);
  group.add("cross", "V m-1", "cross-polarized outgoing field", echo.cross);
}

/// `what` is "reflection" or "transmission".
void add_spectrum(Group group, const std::string& what, const Reflection& spectrum) {
  Numbers amplitude;
  for (const Complex& value : spectrum.co) amplitude.push_back(std::abs(value));
  group.axis("frequency", "Hz", "frequency", spectrum.frequency);
  group.add("co", "co-polarized " + what, {spectrum.co});
  group.add("cross", "cross-polarized " + what, {spectrum.cross});
  group.add("amplitude", "1", "amplitude of the co-polarized " + what, std::move(amplitude));
  group.add("phase", "rad", "phase of the co-polarized " + what, spectrum.phase);
  group.add("group_delay", "s", "group delay", spectrum.group_delay);
  if (!spectrum.error.empty()) group.add("error", "1", "error of co and cross", spectrum.error);
  if (!spectrum.replaced.empty()) {
    group.add("group_delay_error", "s", "error of the group delay", spectrum.delay_error);
    group.add("replaced", "1", "1 where the value is the frequency-domain solver's",
              spectrum.replaced);
  }
  if (spectrum.transmitted_power.empty()) return;
  group.add("transmitted_power", "1", "fraction of the launched power that leaves the far end",
            spectrum.transmitted_power);
  group.add("absorbed_power", "1", "fraction of the launched power that the plasma absorbs",
            spectrum.absorbed_power);
}

std::vector<std::span<const Complex>> rows_of(const Reception& reception,
                                              std::vector<Complex> Channel::* part) {
  std::vector<std::span<const Complex>> rows;
  rows.reserve(reception.channels.size());
  for (const Channel& channel : reception.channels) rows.emplace_back(channel.*part);
  return rows;
}

/// Adds a record's axes and its frequency. The variables that follow lie on those axes.
Group record_group(const VariableSink& sink, const std::string& path, const Reception& reception) {
  sink(index_scale(path + "/channel", "receiver channel", reception.channels.size()));
  Group group(sink, path);
  if (!reception.start_times.empty()) {
    group.on({"channel"}, {reception.channels.size()});
    group.add("start_time", "s", "time at which the chirp starts", reception.start_times);
  }
  group.axis("time", "s", "time", reception.time);
  group.on({"channel", "time"}, {reception.channels.size(), reception.time.size()});
  Numbers frequencies;
  frequencies.reserve(reception.channels.size() * reception.time.size());
  for (const Channel& channel : reception.channels)
    frequencies.insert(frequencies.end(), channel.frequency.begin(), channel.frequency.end());
  group.add("frequency", "Hz", "frequency being launched", std::move(frequencies));
  return group;
}

void add_receiver(const VariableSink& sink, const std::string& path, const Reception& reception) {
  Group group = record_group(sink, path, reception);
  group.add("co", "co-polarized signal over the launched one", rows_of(reception, &Channel::co));
  group.add("cross", "cross-polarized signal over the launched one",
            rows_of(reception, &Channel::cross));
  Numbers errors;
  for (const Channel& channel : reception.channels)
    errors.insert(errors.end(), channel.error.begin(), channel.error.end());
  if (!errors.empty() && errors.size() == reception.channels.size() * reception.time.size())
    group.add("error", "1", "error of co and cross, where it was checked", std::move(errors));
}

void add_signal(const VariableSink& sink, const Reception& reception,
                const Instrument& instrument) {
  Numbers in_phase;
  Numbers quadrature;
  for (std::size_t channel = 0; channel < reception.channels.size(); ++channel) {
    for (const Complex& value : digitise(reception, channel, instrument)) {
      in_phase.push_back(value.real());
      quadrature.push_back(value.imag());
    }
  }
  Group group = record_group(sink, "/signal", reception);
  group.add("I", "1", "in-phase signal at the digitiser", std::move(in_phase));
  group.add("Q", "1", "quadrature signal at the digitiser", std::move(quadrature));
}

void add_bistatic(const VariableSink& sink, const Signals& signals) {
  const std::string path = "/bistatic";
  const std::size_t receivers = signals.bistatic.size();
  sink(index_scale(path + "/receiver", "receiving antenna", receivers));
  Group group(sink, path);
  if (const auto& reception = signals.reception) {
    sink(index_scale(path + "/channel", "receiver channel", reception->channels.size()));
    group.axis("time", "s", "time", reception->time);
    group.on({"receiver", "channel", "time"},
             {receivers, reception->channels.size(), reception->time.size()});
  } else {
    group.axis("frequency", "Hz", "frequency", signals.reflection.value().frequency);
    group.on({"receiver", "frequency"}, {receivers, signals.reflection->frequency.size()});
  }
  std::vector<std::span<const Complex>> rows;
  Numbers errors;
  for (const Bistatic& antenna : signals.bistatic) {
    rows.emplace_back(antenna.co);
    errors.insert(errors.end(), antenna.error.begin(), antenna.error.end());
  }
  group.add("co", "received signal over the launched one", rows);
  group.add("error", "1", "error of co, relative to the antenna's rms signal", std::move(errors));
}

double result_bytes(const Experiment& experiment, std::size_t nodes, std::size_t samples) {
  const Output& output = experiment.output;
  const std::size_t channels = experiment.waveform().channels();
  const std::size_t per_node =
      !output.plasma ? 0 : (experiment.antenna ? 8 : 7) + (experiment.plasma.psi_n ? 1 : 0);
  const std::size_t digitised = experiment.instrument ? 1 + 3 * channels : 0;
  const std::size_t per_sample = channels > 0 ? 1 + 6 * channels + digitised : output.echo ? 4 : 0;
  return static_cast<double>(
      sizeof(double) * (per_node * nodes + per_sample * samples + 11 * output.frequencies.size()));
}

}  // namespace

VariableSink appending_to(std::vector<Variable>& variables) {
  return [&variables](Variable variable) { variables.push_back(std::move(variable)); };
}

void result_variables(const Experiment& experiment, const PlasmaSamples& plasma,
                      const Signals& signals, const VariableSink& sink, Groups groups) {
  const bool all = groups == Groups::all;
  if (all || experiment.output.plasma) add_plasma({sink, "/plasma"}, experiment, plasma);
  if (signals.echo && (all || !signals.echo->time.empty()))
    add_echo({sink, "/echo"}, *signals.echo);
  if (signals.reflection) add_spectrum({sink, "/reflection"}, "reflection", *signals.reflection);
  if (signals.reception && (all || !signals.reception->time.empty())) {
    add_receiver(sink, "/receiver", *signals.reception);
    if (experiment.instrument) add_signal(sink, *signals.reception, *experiment.instrument);
  }
  if (!signals.bistatic.empty()) add_bistatic(sink, signals);
  if (const auto* spectrum = std::get_if<Reflection>(&signals.transmission))
    add_spectrum({sink, "/transmission"}, "transmission", *spectrum);
  if (const auto* record = std::get_if<Reception>(&signals.transmission))
    add_receiver(sink, "/transmission", *record);
}

void cyclotron_variables(const HotEcho* hot, const VariableSink& sink) {
  if (hot == nullptr || hot->cyclotron().frequency.empty()) return;
  const CyclotronLoss& found = hot->cyclotron();
  Group group(sink, "/cyclotron");
  group.axis("frequency", "Hz", "frequency", found.frequency);
  group.add("loss", "dB", "cyclotron loss that was applied, there and back", hot->applied_loss());
  group.add("cutoff_loss", "dB", "relativistic loss of the cutoff's echo alone", found.loss);
  group.add("mass_alone", "1", "1 where the hot electrons have only their mass", found.mass_alone);
}

void plasma_map_variables(const Experiment& experiment, const PlasmaMap* map,
                          const VariableSink& sink) {
  if (map == nullptr || map->density.empty()) return;
  Group group(sink, "/plasma_map");
  group.plane(experiment.antenna, *map);
  group.add("density", "m-3", "electron density at t = 0", map->density);
  group.add("cutoff_frequency", "Hz",
            "frequency of the O cutoff, or of the right-hand one in X mode", map->cutoff_frequency);
  if (!map->psi_n.empty()) group.add("psi_n", "1", "normalised poloidal flux", map->psi_n);
  const std::size_t rays = map->ray_frequency.size();
  group.axis("ray_frequency", "Hz", "frequency of a ray", map->ray_frequency);
  sink(index_scale("/plasma_map/point", "point of a ray", map->ray_x.size() / rays));
  group.on({"ray_frequency", "point"}, {rays, map->ray_x.size() / rays});
  group.add("ray_x", "m", "x of the beam's axis, without fluctuations", map->ray_x);
  group.add("ray_y", "m", "y of the beam's axis, without fluctuations", map->ray_y);
}

std::vector<Variable> snapshot_positions(const Experiment& experiment, const Numbers& x) {
  Numbers between(x.size() - 1);
  for (std::size_t i = 0; i < between.size(); ++i) between[i] = (x[i] + x[i + 1]) / 2;
  std::vector<Variable> variables;
  Group group(appending_to(variables), "/snapshots");
  group.positions(experiment.antenna, "", x);
  group.positions(experiment.antenna, "_half", std::move(between));
  return variables;
}

std::vector<Variable> snapshot_rows(const Experiment& experiment, const Snapshot& snapshot) {
  const bool radius = experiment.antenna.has_value();
  std::vector<Variable> variables;
  Group group(appending_to(variables), "/snapshots");
  group.axis("time", "s", "time", {snapshot.time});
  group.on({"time", "x"}, {1, snapshot.e[0].size()}, radius ? "R" : "");
  for (std::size_t i = 0; i < 3; ++i) {
    group.add(fmt::format("E{}", directions[i]), "V m-1",
              fmt::format("wave electric field along {}", directions[i]), snapshot.e[i]);
  }
  if (!snapshot.density.empty()) group.add("density", "m-3", "electron density", snapshot.density);
  group.on({"time", "x_half"}, {1, snapshot.by.size()}, radius ? "R_half" : "");
  group.add("By", "T", "wave magnetic field along y, half a step earlier", snapshot.by);
  group.add("Bz", "T", "wave magnetic field along z, half a step earlier", snapshot.bz);
  return variables;
}

std::vector<Variable> wave_positions(const CasePlan& plan) {
  const Experiment& experiment = plan.experiment();
  std::vector<Variable> variables;
  Group group(appending_to(variables), "/wave");
  if (const PlasmaMap* map = plan.plasma_map()) {
    group.plane(experiment.antenna, *map);
  } else {
    group.positions(experiment.antenna, "", evenly_spaced(0, experiment.length, plan.cost().nodes));
  }
  return variables;
}

std::vector<Variable> wave_rows(const Experiment& experiment, const WaveField& field) {
  std::vector<Variable> variables;
  Group group(appending_to(variables), "/wave");
  group.axis("frequency", "Hz", "frequency", {field.frequency});
  const std::size_t nodes = field.sensitivity.size();
  if (field.columns == 0) {
    group.on({"frequency", "x"}, {1, nodes}, experiment.antenna ? "R" : "");
  } else {
    group.on({"frequency", "x", "y"}, {1, nodes / field.columns, field.columns},
             experiment.antenna ? "R Z" : "");
  }
  for (std::size_t i = 0; i < 3; ++i) {
    group.add(fmt::format("E{}", directions[i]),
              fmt::format("wave electric field along {}", directions[i]), {field.e[i]}, "V m-1");
  }
  group.add("sensitivity",
            field.columns == 0 ? "change of co for each electron per square metre"
                               : "change of co for each electron per metre",
            {field.sensitivity}, field.columns == 0 ? "m2" : "m");
  return variables;
}

double output_bytes(const Experiment& experiment, const Cost& cost) {
  const std::size_t per_wave_node = cost.wave_frequencies == 0 ? 0 : 8 * cost.wave_frequencies + 2;
  const std::size_t wave_nodes = cost.map_nodes == 0 ? cost.nodes : cost.map_nodes;
  const std::size_t per_receiver =
      3 * (experiment.waveform().channels() * cost.samples + experiment.output.frequencies.size());
  return result_bytes(experiment, cost.nodes, cost.samples) +
         (cost.has_transmission ? result_bytes(experiment, 0, cost.samples) : 0) +
         snapshot_bytes(experiment, cost.nodes, cost.snapshots) +
         static_cast<double>(sizeof(double) * (wave_nodes * per_wave_node +
                                               (experiment.output.plasma ? 2 * cost.map_nodes : 0) +
                                               experiment.receivers.size() * per_receiver));
}

const char* smaller_advice(const Cost& cost) {
  if (cost.wave_frequencies > 0 && cost.map_nodes > 0)
    return "/wave holds every frequency on the whole plane, so ask for fewer frequencies, or set "
           "output.wave to false";
  if (cost.wave_frequencies > 0)
    return "/wave holds every frequency at every node, so lower grid.cells, ask for fewer "
           "frequencies, or set output.wave to false";
  return cost.snapshots > 0 ? "lower output.snapshots or output.sample_rate_hz"
                            : "lower output.sample_rate_hz or grid.cells";
}

}  // namespace yeecho
