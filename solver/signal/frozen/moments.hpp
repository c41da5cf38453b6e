#pragma once
// The frozen solutions from which a stretch of the I/Q receiver's samples is made.

#include "solver/signal/frozen/freezing.hpp"
#include "solver/signal/frozen/frozen_solver.hpp"

namespace yeecho::frozen {

// Of the moments' spectrum, the part up to 0.3 of their rate is kept whole, and nothing from 0.5.
// The edge between is an error function, so the filter reaches only a few moments either way.
inline constexpr double edge_centre = 0.4;
inline constexpr double edge_width = 0.03;
inline constexpr std::size_t edge_reach = 32;

/// Consecutive samples of a record.
struct Stretch {
  std::size_t first = 0;
  std::size_t count = 0;
  double start = 0;  ///< The plasma's time at the record's t = 0; see Waveform::start_times.
};

/// What all blocks of one record share.
struct ToneSetup {
  const FrozenSolver& solver;
  double rate;
  std::size_t first_oversampling;
  std::vector<Tone> tones;
  double slope = 0;  ///< The fastest change of a tone's frequency.
  bool is_changing;
  double shift;  ///< Of the echo by the plasma, in Hz.

  ToneSetup(const FrozenSolver& of, double sample_rate, double expected_shift,
            std::size_t oversampling);

  /// A later echo of a chirp beats too fast for the receiver. It is 0 for steady tones.
  [[nodiscard]] double latest_heard() const;
  /// Whether it is a chirp in a static plasma, where nothing but its beat shifts the echo.
  [[nodiscard]] bool has_only_beats() const { return slope != 0 && !is_changing; }
  /// The most samples by which delaying moves a part of the echo.
  [[nodiscard]] std::size_t lag() const;
  /// The samples before and after a stretch that its filters reach.
  [[nodiscard]] std::size_t margin(std::size_t oversampling) const;
};

/// The echo, or the wave that goes through.
using Path = Outgoing FrozenSolution::*;
/// Its co-polar or its cross-polar part.
using Component = Complex Response::*;

/// Evenly spaced moments that cover a stretch and its margins, each with its solution.
class Moments {
 public:
  /// Solves them. Throws as FrozenSolver::solve does.
  Moments(const ToneSetup& of, const Stretch& samples, std::size_t per_sample,
          const Progress& progress);

  [[nodiscard]] double time(std::size_t moment) const;
  [[nodiscard]] std::size_t moment_of(std::size_t sample) const {
    return margin + sample * oversampling;
  }
  /// A chirp fades no faster than in its Fresnel time, since only then is a fade in time a fade in
  /// frequency too.
  [[nodiscard]] double fade_width() const;
  /// A chirp has always run, and ends a little after its record. Further out it could reach
  /// frequencies whose echoes are late.
  [[nodiscard]] double envelope(double when) const;
  /// A short chirp's margins could reach frequencies that make no sense, so it stays near its band.
  [[nodiscard]] double frequency(const Tone& tone, double when) const;
  [[nodiscard]] Complex damped_frequency(const Tone& tone, double when) const {
    return {frequency(tone, when), damping / (2 * pi)};
  }
  /// Adds a case for each tone.
  void ask(double when, std::vector<FrozenCase>& cases) const;
  [[nodiscard]] const FrozenSolution& solution(std::size_t moment, std::size_t channel) const {
    return solutions_[moment * setup.tones.size() + channel];
  }
  /// The change of a response with the plasma alone, per second. Only the moments of a chirp
  /// that has aliased have it.
  [[nodiscard]] bool has_drift() const { return !earlier_.empty(); }
  [[nodiscard]] Complex drift(std::size_t moment, Path path, Component component) const;
  /// An error, with the frequency and the time of a moment.
  [[nodiscard]] LargestError at(std::size_t moment, std::size_t channel, double error) const {
    return {error, setup.tones[channel].frequency(time(moment)), stretch.start + time(moment)};
  }

  const ToneSetup& setup;
  const Stretch stretch;
  const std::size_t oversampling;
  const std::size_t margin;  ///< In moments.
  const std::size_t count;
  const double damping;  ///< An echo is solved as exp(-damping × delay) times itself.

 private:
  std::vector<FrozenSolution> solutions_;
  double earlier_by_ = 0;
  std::vector<FrozenSolution> earlier_;  ///< At the same frequencies, in an earlier plasma.
};

}  // namespace yeecho::frozen
