#pragma once

#include <memory>

#include "solver/experiment/numerics.hpp"
#include "solver/fdtd/grid/discretise.hpp"
#include "solver/fdtd/plan/schedule.hpp"

namespace yeecho::fdtd {

struct ExactPulse;

/// Who may change the fields and the density while the case runs. A caller may set any field, so
/// its case gets the full equations, and a time step that leaves room for a higher density.
enum class Control { case_alone, caller };

/// An experiment that has been checked and made ready for the FDTD solver.
struct Plan {
  Experiment experiment;
  Numerics numerics;
  Preview preview;  ///< On the grid's nodes.
  Timeline timeline;
  GridDesign design;
  Schedule schedule;
  Problem problem;
  double max_density = 0;  ///< The highest that the time step allows for.
  double shift = 0;        ///< About how far the plasma's changes move the echo, in Hz.
  Warnings warnings;
  Control control = Control::case_alone;
  Precision asked_precision = Precision::automatic;  ///< The design has the one that was chosen.
  /// Only for a pulse in a static plasma. Copies of a plan share it.
  std::shared_ptr<ExactPulse> exact = {};

  [[nodiscard]] const PlasmaSamples& plasma() const { return preview.plasma; }
  [[nodiscard]] std::size_t cells() const { return problem.cells; }
  [[nodiscard]] double dx() const { return plasma().spacing(); }
};

/// Makes every physical check, and throws InputError, naming the key, for a case that cannot run.
Plan make_plan(const Experiment& experiment, Numerics numerics, Precision precision,
               Control control = Control::case_alone);

/// The cost of one step with its fraction of the density updates, and that of an unbroken run. The
/// unit is one update of a node with the O-mode equations.
double step_cost(const Plan& plan);
double run_cost(const Plan& plan);

}  // namespace yeecho::fdtd
