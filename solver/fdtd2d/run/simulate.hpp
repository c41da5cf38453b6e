#pragma once

#include "solver/fdtd2d/backends/backend.hpp"
#include "solver/fdtd2d/plan/plan.hpp"
#include "solver/interface/observer.hpp"

namespace yeecho::fdtd2d {

/// The rms of a signal, or `faintest_scale` if that is more.
double scale_of(std::span<const Complex> signal);

/// What each antenna received, the launching one first.
std::vector<std::vector<Complex>> antenna_signals(const Signals& signals);

/// Runs a case. If it fails or is stopped, its result says so. The store and `wave` may be empty.
Result simulate(const Plan& plan, const Backend& backend, int threads, SegmentStore* store,
                const std::function<void(const WaveField&)>& wave, const Progress& progress);

/// Only solves these time segments, and keeps them in the store. Throws Stopped or an Error.
void store_segments(const Plan& plan, const Backend& backend, int threads, std::size_t first,
                    std::size_t end, SegmentStore& store, const Progress& progress);

/// The work of the check and of /wave, in the plan's frames.
double checking_frames(const Plan& plan);
double wave_frames(const Plan& plan);

}  // namespace yeecho::fdtd2d
