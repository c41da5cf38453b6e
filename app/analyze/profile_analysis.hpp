#pragma once

#include "app/analyze/case_report.hpp"
#include "solver/optics/cyclotron.hpp"

namespace yeecho {

/// Whether a launch is tilted, which rules out a profile. If so, it adds the warning.
bool refuses_tilt(const Source& source, CaseReport& report);

/// Throws InputError if the assumptions do not fit the plasma or the mode.
void check_assumptions(const Assumptions& assumptions, const PlasmaSamples& plasma, Mode mode);

/// Adds /profile, and compares what was found with `plasma`.
void add_profile(const Inversion& found, const std::vector<double>& frequency,
                 const Experiment& experiment, const PlasmaSamples& plasma,
                 const Assumptions& assumptions, CaseReport& report);

/// Adds the loss at each frequency of that profile, and warns where it is large.
void add_cyclotron_loss(const CyclotronLoss& estimate, CaseReport& report);

}  // namespace yeecho
