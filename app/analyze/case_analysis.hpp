#pragma once

#include <vector>

#include "app/analyze/findings.hpp"
#include "app/analyze/stored_cases.hpp"
#include "solver/analysis/chirps.hpp"
#include "solver/optics/cyclotron.hpp"

namespace yeecho {

/// The variables of one case's analysis; none if it has no signal that can be analysed.
std::vector<Variable> analyse_case(StoredCases& cases, std::size_t index,
                                   const Assumptions& assumptions, Findings& findings);

/// Fewer samples give neither a slope nor a spectrum.
inline constexpr std::size_t fewest_samples = 3;

/// Adds /spectrum and /correlation, for the fixed frequencies of one case. A single detector has no
/// phase.
void add_comb(const Reception& reception, bool has_phase, StoredCases& cases, std::size_t index,
              CaseReport& report);

/// Adds /doppler, for fixed frequencies in two dimensions whose beam is tilted to the cutoff.
void add_doppler(const Reception& reception, bool has_phase, StoredCases& cases, std::size_t index,
                 CaseReport& report);

/// Where the frequencies are reflected in a case's plasma without its fluctuations, or NaN. For a
/// beam in two dimensions, that is where the flux surface of its turning point crosses y = 0.
std::vector<double> cutoff_positions(StoredCases& cases, std::size_t index,
                                     std::span<const double> frequencies);

/// Whether a launch is tilted, which rules out a profile. If so, it adds the warning.
bool refuses_tilt(const Source& source, CaseReport& report);

/// Throws InputError if the assumptions do not fit the plasma or the mode.
void check_assumptions(const Assumptions& assumptions, const PlasmaSamples& plasma, Mode mode);

/// Adds /profile, and compares what was found with `plasma`, if that has a density.
void add_profile(const Inversion& found, const std::vector<double>& frequency,
                 const Experiment& experiment, const PlasmaSamples& plasma,
                 const Assumptions& assumptions, CaseReport& report);

/// Adds the loss at each frequency of that profile, and warns where it is large.
void add_cyclotron_loss(const CyclotronLoss& estimate, CaseReport& report);

/// A simulated chirp or burst, as a digitiser would have it.
Recording recording_of(const Reception& reception, const std::string& name);

/// The plasma that a config describes, without its fluctuations.
PlasmaSamples known_plasma(Experiment experiment);

/// Whether a config gives a density, with which a measurement can be compared.
bool has_density(const PlasmaSamples& plasma);

/// A discharge has too many bursts to keep all that each one shows.
enum class Detail { full, brief };

/// Adds /delay, /spectrogram and /profile, for calibrated bands. Throws InputError, before it adds
/// anything, if they have no echo.
void add_measurement(std::span<const Chirps> bands, const Layout& layout,
                     const Experiment& experiment, PlasmaSamples plasma,
                     const Assumptions& assumptions, CaseReport& report,
                     Detail detail = Detail::full);

}  // namespace yeecho
