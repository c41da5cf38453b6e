#pragma once
// From frozen solutions at evenly spaced moments to the samples of the I/Q receiver.

#include "solver/signal/frozen/sample_errors.hpp"

namespace yeecho::frozen {

/// Where a block's samples go. Beyond the first oversampling, they replace those of half of it.
struct BlockTarget {
  Reception& reception;
  std::optional<Reception>& transmission;
  std::size_t place;  ///< Of its first sample.
  std::span<SampleErrors> errors;
};

/// Solves a stretch and its margins at `oversampling` moments a sample. Throws as
/// FrozenSolver::solve does.
void solve_block(const ToneSetup& setup, const Stretch& stretch, std::size_t oversampling,
                 const Progress& progress, const BlockTarget& target);

}  // namespace yeecho::frozen
