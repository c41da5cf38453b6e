#pragma once

#include "solver/frequency/plan.hpp"
#include "solver/frequency/wave_field.hpp"
#include "solver/signal/result.hpp"

namespace yeecho::frequency {

/// Runs a case. If it fails, its result says so. Threads may call this at once with one backend.
/// `wave` takes each row of /wave, if the experiment asks for it.
Result simulate(const Plan& plan, const Backend& backend, const Progress& progress = Progress(),
                const std::function<void(const WaveField&)>& wave = {});

}  // namespace yeecho::frequency
