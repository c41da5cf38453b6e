#pragma once
// Profiles in time, one from each burst of a measurement.

#include "app/analyze/findings.hpp"
#include "app/analyze/measurement.hpp"
#include "app/analyze/plasma_in_time.hpp"
#include "io/hdf5/writer.hpp"

namespace yeecho {

struct Bursts {
  std::optional<std::size_t> chirps;  ///< In each. Without it, all chirps give one profile.
  std::optional<std::size_t> stride;  ///< From the first chirp of one to that of the next.
  std::optional<int> threads;
};

/// Writes /delay, /spectrogram and /profile with a leading axis of time. It reads the chirps as it
/// goes, and tells `progress` the fraction done. Throws InputError if no burst gives a profile.
void write_discharge(Writer& writer, const Measurement& measurement, const PlasmaInTime& plasma,
                     const Assumptions& assumptions, const Bursts& bursts, Findings& findings,
                     const std::function<void(double)>& progress);

}  // namespace yeecho
