#pragma once
// The rate at which an experiment's signal is recorded.

#include <span>

#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// The scale of every delay: there and back in vacuum, or longer if the line of sight is short.
double round_trip(const Experiment& experiment);

/// How long a record waits for an echo of this delay. Next to a cutoff on a flat profile the delay
/// has no bound, and a run cannot wait for it.
double longest_wait(const Experiment& experiment, double delay);

/// A faster receiver could not separate the tones, or would be faster than the wave.
double fastest_sample_rate(const Waveform& waveform);

/// Whether what a receiver of this rate loses is a chirp's beat that no receiver passes. That is a
/// limit of the experiment, so it gives a warning and is no part of a sample's error.
bool outruns_receivers(const Waveform& waveform, double rate);

/// A rate that passes the beat of every echo, if rays foresee none later than this. It is 0 for
/// steady tones.
double rate_for_echoes(const Experiment& experiment, double longest_delay);

struct Sampling {
  double rate = 0;
  Warnings warnings = {};
};

/// For a pulse's echo. Throws InputError for a rate that would alias it.
Sampling echo_sampling(const Experiment& experiment);

/// An automatic rate is ample where samples are cheap. Where each costs a solution, it is thrifty.
enum class AutomaticRate { ample, thrifty };

/// For the I/Q receiver. `delays` are those of the echoes across the band, and the plasma
/// moves them by about `shift` Hz. An automatic rate is at least `least_rate`, if it can be. Throws
/// InputError if the receiver cannot separate the tones or pass their beats.
Sampling receiver_sampling(const Experiment& experiment, std::span<const double> delays,
                           double shift, double least_rate,
                           AutomaticRate kind = AutomaticRate::ample);

/// The samples in a record of this length. Throws InputError if all channels together have too
/// many.
std::size_t count_samples(const Experiment& experiment, double rate, double length);

/// Gives the channels of a burst their start times. A static plasma has only its first chirp
/// solved, so that one is repeated, if it has all its `samples`. Any other source is left as it is.
void label_burst(Reception& reception, const Experiment& experiment, std::size_t samples);

}  // namespace yeecho
