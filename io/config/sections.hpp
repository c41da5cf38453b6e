#pragma once

#include "io/config/files.hpp"
#include "io/config/node.hpp"
#include "solver/experiment/experiment.hpp"

/// The meaning of each part of a config.
namespace yeecho::config {

/// A sweep's cases write less by default.
enum class Defaults { lone_run, sweep };

/// Evaluates the parameters, which may use each other in any order, into the node's scope.
void read_parameters(const Node& node);

/// Reads a whole config that has no sweep, and whose files are pinned. It fills in only what a
/// solver takes.
Config read_case(const Node& root, const Files& files, Defaults defaults,
                 const ReadingRules& rules);

/// What the plasma's keys are checked against.
struct Surroundings {
  double grid_length;
  std::optional<Antenna> antenna;
  const Files* files;
  Node digests;  ///< The root's "sha256".
  ReadingRules rules;
};

/// A number, a formula, a table or a map, for a grid of this length. It is 0 if it is not given.
Profile read_profile(const Node& node, double length);

/// Fails if the ascending positions of `what` all lie off the grid.
void check_on_grid(const Node& node, const char* what, const std::vector<double>& x, double length);

/// The one of a fluctuation's "relative" and "absolute_m3" that is given, which holds `what`.
std::pair<Node, Scale> read_scale(const Node& term, const char* what);

Replay read_replay(const Node& term, const Surroundings& surroundings);

Plasma read_plasma(const Node& node, const Surroundings& surroundings);

std::optional<Instrument> read_instrument(const Node& node, const Waveform& waveform);

/// Reads "source", "receivers", "duration_s" and "output", which depend on each other, into
/// `experiment`.
void read_source_and_output(const Node& root, Defaults defaults, Experiment& experiment);

/// Whether "source" says what is launched, and not only how.
bool has_waveform(const Node& source);

/// For a source without a waveform. It gets a chirp above every real band.
Source read_antenna_of_source(const Node& node, double length);

}  // namespace yeecho::config
