#pragma once
// The analysis of chirps that may be noisy, whether they were measured or simulated.

#include "app/analyze/case_report.hpp"
#include "solver/analysis/chirps.hpp"

namespace yeecho {

/// A simulated chirp or burst, as a digitiser would have it.
Recording recording_of(const Reception& reception, const std::string& name);

/// The plasma that a config describes, without its fluctuations.
PlasmaSamples known_plasma(Experiment experiment);

/// Adds /delay, /spectrogram and /profile, for calibrated bands. Throws InputError, before it adds
/// anything, if they have no echo.
void add_measurement(std::span<const Chirps> bands, const Experiment& experiment,
                     const PlasmaSamples& plasma, const Assumptions& assumptions,
                     CaseReport& report);

}  // namespace yeecho
