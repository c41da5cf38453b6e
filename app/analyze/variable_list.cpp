#include "app/analyze/variable_list.hpp"

#include <algorithm>

namespace yeecho {

using Numbers = std::vector<double>;

void VariableList::add_axis(const std::string& path, const char* units, const char* long_name,
                            Numbers values) {
  variables.push_back(series({path, {path}, units, long_name}, std::move(values)));
}

void VariableList::add(const std::string& path, const std::vector<std::string>& axes,
                       const char* units, const char* long_name, Values values) {
  Variable variable{{path, {}, units, long_name}, {}, std::move(values)};
  for (const std::string& axis : axes) {
    const std::string scale = path.substr(0, path.rfind('/') + 1) + axis;
    const auto is_scale = [&](const Variable& other) { return other.label.path == scale; };
    variable.label.axes.push_back(scale);
    variable.shape.push_back(std::ranges::find_if(variables, is_scale)->shape.front());
  }
  variables.push_back(std::move(variable));
}

void VariableList::add_radius(const std::string& path, const char* axis, const char* long_name,
                              Numbers x, const std::optional<Antenna>& antenna) {
  if (!antenna) return;
  for (double& value : x) value = antenna->major_radius(value);
  add(path, {axis}, "m", long_name, std::move(x));
}

void VariableList::add_flux(const std::string& path, const char* axis, Numbers x,
                            const Plasma& plasma) {
  if (!plasma.psi_n) return;
  for (double& value : x) {
    if (!std::isnan(value)) value = sample(*plasma.psi_n, {&value, 1}).front();
  }
  add(path, {axis}, "1", "normalised poloidal flux", std::move(x));
}

void VariableList::add_delays(const Numbers& frequency, const Numbers& phase, const Numbers& delay,
                              const Numbers& error, const Numbers& amplitude) {
  add_axis("/delay/frequency", "Hz", "frequency", frequency);
  add("/delay/phase", {"frequency"}, "rad", "continuous phase", phase);
  add("/delay/group_delay", {"frequency"}, "s", "group delay", delay);
  add("/delay/group_delay_error", {"frequency"}, "s", "standard deviation of the group delay",
      error);
  add("/delay/amplitude", {"frequency"}, "1", "amplitude of the co-polarized echo", amplitude);
}

void VariableList::add_spectrogram(const Spectrogram& spectrogram) {
  add_axis("/spectrogram/frequency", "Hz", "frequency arriving", spectrogram.frequency.values());
  add_axis("/spectrogram/delay", "s", "delay", spectrogram.delay.values());
  add("/spectrogram/power", {"frequency", "delay"}, "1", "power of the beat", spectrogram.power);
}

void VariableList::add_plasma(const PlasmaSamples& plasma, const char* long_name,
                              const Experiment& experiment) {
  add_axis("/plasma/x", "m", "distance from the antenna", plasma.x);
  if (long_name != nullptr) add("/plasma/density", {"x"}, "m-3", long_name, plasma.density);
  add_radius("/plasma/R", "x", "major radius", plasma.x, experiment.antenna);
  add_flux("/plasma/psi_n", "x", plasma.x, experiment.plasma);
}

}  // namespace yeecho
