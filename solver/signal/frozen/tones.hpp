#pragma once
// What the I/Q receiver of a comb or a chirp would record.

#include "solver/signal/frozen/tone_block.hpp"

namespace yeecho::frozen {

/// The receiver's filter may change the echo by this much before that counts as an error.
inline constexpr double noticeable_loss = 0.03;

struct ToneRecord {
  Reception reception;
  std::optional<Reception> transmission;  ///< With a vacuum far end.
  Errors errors;

  /// Adds the samples that follow its own, on the way to `samples` in all.
  void append(const ToneRecord& later, std::size_t samples);
  /// Adds the channels of a later chirp, which has the same samples.
  void add_chirp(ToneRecord later);
};

/// Solves at moments that are dense enough for the echo's spectrum, and then does to those
/// solutions what the delay and the receiver's filter do.
class ToneRecorder {
 public:
  /// `shift` is about how far the plasma's changes move the echo, in Hz. Aliased samples are solved
  /// again more densely, but at no more than `most_moments` a sample.
  ToneRecorder(const FrozenSolver& solver, double rate, double shift,
               double most_moments = HUGE_VAL);

  /// The moments that a stretch of so many samples is first solved at, with its margins.
  [[nodiscard]] std::size_t first_moments(std::size_t samples) const;

  /// The longest stretch that `record` should be given, since its memory grows with that.
  [[nodiscard]] std::size_t longest_stretch() const;

  /// `each_sample`, if given, gets the errors of each. Throws as FrozenSolver::solve does.
  [[nodiscard]] ToneRecord record(const Stretch& stretch, const Progress& progress,
                                  std::vector<Errors>* each_sample = nullptr) const;

 private:
  /// For steady tones in a static plasma.
  void record_constant(ToneRecord& record, const Progress& progress) const;

  ToneSetup setup_;
  double most_oversampling_;
};

/// How many moments a sample a record starts with.
std::size_t first_oversampling(const Waveform& waveform, double rate, double shift);

}  // namespace yeecho::frozen
