#pragma once

#include "solver/frequency/plan.hpp"
#include "solver/frequency/wave_field.hpp"
#include "solver/interface/solver.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::frequency {

const Solver& solver();

/// Compares stored signals with frequency-domain solutions that are a thousand times more exact
/// than the case's tolerance. With `counts_freezing`, it leaves out the values whose plasma cannot
/// be frozen.
Verification compare_closely(const Case& one, const Signals& signals, bool counts_freezing,
                             const std::string& way_out, const Progress& progress);

/// Runs a case. If it fails, its result says so. Threads may call this at once with one backend.
/// `wave` takes each row of /wave, if the experiment asks for it.
Result simulate(const Plan& plan, const Backend& backend, const Progress& progress = Progress(),
                const std::function<void(const WaveField&)>& wave = {});

}  // namespace yeecho::frequency
