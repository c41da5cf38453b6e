#pragma once
// Takes the instrument out of a band's chirps.

#include "solver/analysis/chirps.hpp"
#include "solver/experiment/instrument.hpp"

namespace yeecho {

/// A chirp records line × (the plasma's echo + fixed), at each of its frequencies.
struct Calibration {
  std::vector<Complex> line;
  std::vector<Complex> fixed;
  std::optional<double> wall = {};  ///< Its distance, for a reference.
  std::size_t fixed_lines = 0;      ///< How many echoes that reference had in front of the wall.
};

/// A reference at the frequencies of the chirps. Throws InputError if it covers another band.
Chirps on_band_of(const Chirps& chirps, const Chirps& reference);

/// From such a chirp off a metal wall at this distance, without plasma. `width` is that of the
/// spectrogram's window. Throws InputError if it has no echo.
Calibration calibrate(const Chirps& chirps, const Chirps& reference, double distance, double width);

/// From what a config says of the instrument.
Calibration calibrate(const Chirps& chirps, const Instrument& instrument);

/// Leaves the plasma's echo. The fixed reflections may have drifted a little in each chirp.
void apply(const Calibration& calibration, Chirps& chirps);

}  // namespace yeecho
