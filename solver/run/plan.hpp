#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "solver/analysis/optics.hpp"
#include "solver/grid/problem.hpp"
#include "solver/model/case.hpp"
#include "solver/receiver/waveform.hpp"

namespace yeecho {

/// When things happen. The case alone fixes this, so that no result depends on how it is run.
struct Schedule : Clock {
  std::int64_t expected_steps = 0;  ///< The run takes this many; a pulse may need more,
  std::int64_t most_steps = 0;      ///< up to this many.
  std::int64_t hold_steps = 0;      ///< How long a changing plasma is held; 0 for a static one.
  std::vector<std::int64_t> snapshot_steps;  ///< Ascending.
  double sample_rate = 0;                    ///< Of the echo or the receiver.
  std::size_t samples = 0;                   ///< Of the receiver; expected, for an echo.
};

/// A case that has been checked and made ready to run.
struct Plan {
  Case spec;               ///< With `grid.cells` filled in.
  PlasmaSamples plasma;    ///< On the nodes, at t = 0.
  double angle = 0;        ///< The launched E is along (0, sin angle, cos angle).
  Mode mode = Mode::o;     ///< The mode that carries most of the launched wave.
  std::vector<Ray> rays;   ///< Of that mode across the band, by ascending frequency.
  double last_echo = 0;    ///< The longest delay expected of any mode.
  Band launched;           ///< A chirp runs beyond its band, before t = 0 and after its end.
  double max_density = 0;  ///< The highest that the time step allows for.
  Schedule schedule;
  Problem problem;
  std::vector<std::string> warnings;

  [[nodiscard]] std::size_t cells() const { return problem.cells; }
  [[nodiscard]] double dx() const { return spec.grid.length / static_cast<double>(cells() - 1); }
};

/// Who may change the fields and the density while the case runs. A caller may set any field, so
/// its case gets full cells, and a time step that leaves room for a higher density.
enum class Control { case_alone, caller };

/// Makes every physical check, and throws InputError, naming the key, for a case that cannot run.
Plan make_plan(Case spec, Precision precision, Control control = Control::case_alone);

}  // namespace yeecho
