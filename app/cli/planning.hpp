#pragma once
// The steps from a config to a run that several subcommands take and report alike.

#include "app/cli/console.hpp"
#include "io/config/planning.hpp"
#include "solver/interface/solver.hpp"

namespace yeecho {

/// The engine, having said why `auto` chose its backend.
std::unique_ptr<Engine> take_engine(const StartingEngine& starting, const Workload& work,
                                    const Console& console);

/// The engine's, unless it leaves that to each plan.
Precision precision_of(const Engine& engine, std::optional<Precision> planned);

/// "cuda (NVIDIA H100), double precision"
std::string describe_hardware(const Engine& engine, std::optional<Precision> precision = {});

/// Says if another solver would take several times less than `seconds` for so many cases like this.
void suggest_cheaper_solver(Config config, double cases, double seconds,
                            const BackendRequest& request, const Console& console);

/// Their model and the cyclotron loss. Nothing for a cold plasma.
void describe_electrons(const CasePlan& plan, const Console& console);

/// What `yeecho run` prints of a complete run.
void summarise(const CasePlan& plan, const Result& result, const Engine& engine,
               const Console& console);

/// The line that both `run` and `check` print for a source of tones. `more` ends it.
void describe_receiver(const CasePlan& plan, const std::string& more, const Console& console);

}  // namespace yeecho
