#pragma once
// What a real digitiser and mixer add to the echo, and the sign of Q that they give it.

#include "solver/analysis/chirps.hpp"
#include "solver/experiment/instrument.hpp"

namespace yeecho {

/// Replaces each lone sample that is far larger than its neighbours, such as a mark for a missing
/// value, by their mean. Returns the indices of those samples.
std::vector<std::size_t> remove_spikes(std::vector<Complex>& samples);

/// Removes the chirps that have many times the power of most. Returns their numbers.
std::vector<std::size_t> remove_loud_chirps(std::vector<RecordedChirp>& chirps);

/// The part of the signal that changes slowly with the frequency, and is the same in all chirps.
/// It is empty if it is negligible, and there is none if the echo's own beat is too slow to tell.
std::optional<std::vector<Complex>> baseline_of(const Chirps& chirps);

/// Removes the mean of each chirp, which is the offset of the digitiser.
void remove_offsets(Chirps& chirps);

/// Whether Q has the opposite of a mixer's sign. The reference has the frequencies of the chirps.
/// It, or else the instrument, may be null.
bool has_opposite_q(const Chirps& chirps, const Chirps* reference, const Instrument* instrument);

}  // namespace yeecho
