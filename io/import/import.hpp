#pragma once
// A machine's files, or a table, to a config that runs as it is.

#include <optional>
#include <string>

#include "io/import/cut.hpp"
#include "io/import/shot.hpp"
#include "solver/optics/rays.hpp"

namespace yeecho::importing {

struct Request {
  ShotFiles files;
  Sight sight;
  Mode mode = Mode::o;
  std::optional<Band> band;
  std::optional<Cutoff> cutoff;          ///< The X mode's, for the band that import chooses.
  std::vector<double> frequencies = {};  ///< Steady tones, in the place of a pulse.
  bool is_plane = false;                 ///< Whether the plasma has two dimensions.
  std::optional<double> elevation = {};  ///< In degrees.
  std::optional<double> waist = {};
  bool has_first_fringe = false;  ///< Whether the band that import chooses begins below it.
};

struct Imported {
  Cut cut;
  Experiment experiment;  ///< Its description says where it came from.
  Warnings warnings;
  std::string times;  ///< See Shot.

  /// If so, the experiment has no density, and no waveform unless a band was given.
  [[nodiscard]] bool is_field_alone() const {
    return std::holds_alternative<double>(experiment.plasma.density);
  }
};

/// Throws InputError, naming the file and line or the flag.
Imported import_case(const Request& request);

/// The config, as JSON with comments.
std::string config_text(const Imported& imported, const Request& request);

struct ChosenBand {
  Band band;
  Warnings warnings;
};

/// The widest band whose every frequency is reflected at a cutoff on a slope of the measured
/// profile, and comes back promptly and unabsorbed. From outboard, the X mode gets its right-hand
/// cutoff unless another is `wanted`. Throws InputError if there is none.
ChosenBand choose_band(const Cut& cut, Mode mode, std::optional<Cutoff> wanted);

}  // namespace yeecho::importing
