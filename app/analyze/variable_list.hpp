#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/hdf5/variable.hpp"
#include "solver/analysis/ridge.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho {

/// The variables of an analysis or a fit, as they are found.
struct VariableList {
  std::vector<Variable> variables = {};

  void add_axis(const std::string& path, const char* units, const char* long_name,
                std::vector<double> values);

  /// `axes` are the names of scales already added to the same group.
  void add(const std::string& path, const std::vector<std::string>& axes, const char* units,
           const char* long_name, Values values);

  /// Adds the major radius of each x, if the antenna's is known.
  void add_radius(const std::string& path, const char* axis, const char* long_name,
                  std::vector<double> x, const std::optional<Antenna>& antenna);

  /// Adds the normalised flux at each x, if the plasma has one.
  void add_flux(const std::string& path, const char* axis, std::vector<double> x,
                const Plasma& plasma);

  void add_delays(const std::vector<double>& frequency, const std::vector<double>& phase,
                  const std::vector<double>& delay, const std::vector<double>& error,
                  const std::vector<double>& amplitude);
  void add_spectrogram(const Spectrogram& spectrogram);
  /// Without a `long_name` for it, the density is left out.
  void add_plasma(const PlasmaSamples& plasma, const char* long_name, const Experiment& experiment);
};

}  // namespace yeecho
