#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "solver/model/plasma.hpp"

namespace yeecho {

enum class FarEnd { absorber, wall };

struct Grid {
  double length = 1.0601;
  std::optional<std::size_t> cells = 21203;  ///< E nodes from 0 to length; none means "auto".
  double phase_tolerance = 0.01;
  FarEnd far_end = FarEnd::absorber;
  int order = 4;
};

/// One short pulse that covers low to high, in Hz.
struct Pulse {
  double low = 0;
  double high = 0;
};

/// Fixed frequencies launched together; each is a receiver channel.
struct Comb {
  std::vector<double> frequencies;
};

/// A linear chirp, up or down, from t = 0.
struct Chirp {
  double first = 0;
  double last = 0;
  double sweep_time = 0;
};

/// O has E along the transverse static field, and X across it.
enum class Mode { o, x };

struct Source {
  std::variant<Pulse, Comb, Chirp> signal;
  std::variant<Mode, double> polarization = Mode::o;  ///< A mode, or the angle a in degrees.
  double aligned_at = 0;
};

struct Output {
  std::vector<double> frequencies;  ///< Pulse only: not empty, inside the band, in any order.
  std::optional<double> sample_rate;
  std::variant<std::size_t, std::vector<double>> snapshots = std::size_t{0};  ///< Count or times.
  bool plasma = true;
  bool echo = true;
};

enum class Side { outboard, inboard };

/// Where x = 0 lies in the machine. It only labels results.
struct Antenna {
  double r = 0;
  double z = 0;
  Side side = Side::outboard;
};

/// Everything that defines one run, in SI units.
struct Case {
  std::string description;
  std::optional<Antenna> antenna;
  Grid grid;
  Plasma plasma;
  Source source;
  std::optional<double> duration;  ///< Always set for a comb.
  Output output;
};

}  // namespace yeecho
