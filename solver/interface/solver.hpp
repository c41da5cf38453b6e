#pragma once
// All that the rest of yeecho knows of a solver. A Solver turns a Case into a CasePlan, and starts
// the Engine that runs such plans.

#include <algorithm>
#include <memory>
#include <span>

#include "solver/core/hardware.hpp"
#include "solver/core/progress.hpp"
#include "solver/core/summary.hpp"
#include "solver/experiment/numerics.hpp"
#include "solver/interface/observer.hpp"
#include "solver/signal/hot_echo.hpp"

namespace yeecho {

/// What a solver is asked to solve.
struct Case {
  const Experiment& experiment;
  Numerics numerics;
  Precision precision = Precision::double_precision;
  /// Cases of a sweep with the same number differ only in the seeds of their turbulence.
  std::optional<std::size_t> ensemble = {};
  /// Whether a length or a frequency may be in a wrong unit. A plan that would take minutes to make
  /// is then refused with a ResolutionError.
  bool has_suspect_scale = false;
};

/// What a plan takes and gives. It depends on the case alone, and not on the machine.
struct Cost {
  double work = 0;             ///< In the solver's own unit,
  const char* work_unit = "";  ///< such as "cell updates".
  double core_seconds = 0;     ///< A rough time on one core, by which cases are weighed.
  double memory_bytes = 0;     ///< While it runs, without its result.
  std::size_t segments = 1;    ///< The time segments that can be solved apart.
  double model_error = 0;  ///< About the error of the solver's model, which no refinement removes.

  std::size_t nodes = 0;    ///< Of the stored profiles and fields.
  std::size_t samples = 0;  ///< Of the echo, or of each channel.
  double sample_rate = 0;
  std::size_t snapshots = 0;
  std::size_t wave_frequencies = 0;
  bool has_transmission = false;
  std::size_t map_nodes = 0;  ///< Of /plasma_map and /wave, in two dimensions.
};

class CasePlan;

struct Refinement {
  std::unique_ptr<CasePlan> plan;  ///< Null if nothing that could help is left to the solver.
  std::string change;              ///< In words.
};

/// A case that has been checked and made ready for one solver.
class CasePlan {
 public:
  virtual ~CasePlan() = default;

  [[nodiscard]] virtual const Experiment& experiment() const = 0;
  /// The case's, with what planning has found out that holds for every seed.
  [[nodiscard]] virtual const Numerics& numerics() const = 0;
  /// At t = 0, on the stored nodes.
  [[nodiscard]] virtual const PlasmaSamples& plasma() const = 0;
  /// Null for a solver of one dimension.
  [[nodiscard]] virtual const PlasmaMap* plasma_map() const { return nullptr; }
  [[nodiscard]] virtual Cost cost() const = 0;
  /// That of the fields, if the plan and not the engine decides it. A result may have a higher one.
  [[nodiscard]] virtual std::optional<Precision> precision() const { return std::nullopt; }

  /// How the case will be solved. The first line says the most.
  [[nodiscard]] virtual Summary describe() const = 0;
  /// How much work a complete result took.
  [[nodiscard]] virtual Summary describe(const Result& result) const {
    return {{"solving", format_duration(result.solver_seconds)}};
  }
  /// The root attributes of a result that only this solver has.
  [[nodiscard]] virtual Attributes attributes(const Result& /*result*/) const { return {}; }

  /// The same case with at most a quarter of the error. It stores the same frequencies and samples.
  /// Throws InputError if that cannot run.
  [[nodiscard]] virtual std::unique_ptr<CasePlan> finer() const = 0;

  /// The next plan to try after a result has missed the tolerance. It changes no value that the
  /// user set. This version takes the finer plan, unless the cells are set. Throws as `finer` does.
  [[nodiscard]] virtual Refinement refined(const Result& result) const;

  Warnings warnings;
  /// Null for a cold plasma. Whoever asks for the plan adds it, since a solver knows only the
  /// fluid.
  std::shared_ptr<const HotEcho> hot;
};

/// Raises an automatic sample rate, if the receiver lost a part of the echo and can be faster.
/// Returns that change in words, or nothing.
std::string raise_sample_rate(const CasePlan& plan, const Result& result, Choices& chosen);

/// What an engine runs on.
struct Hardware {
  std::string backend;  ///< Such as "cuda" or "cpu".
  std::string device;   ///< Such as "NVIDIA H100" or "AVX2".
  Precision precision = Precision::double_precision;
  bool is_accelerator = false;  ///< Whether threads wait for it, and leave their cores free.
};

/// A solver on its hardware. It takes only that solver's plans. Threads may share it.
class Engine {
 public:
  virtual ~Engine() = default;

  [[nodiscard]] virtual Hardware hardware() const = 0;
  /// Work that was saved by an engine with the same text may be resumed by this one.
  [[nodiscard]] virtual std::string identity() const {
    return hardware().backend + " " + name_of(hardware().precision);
  }
  /// The host's threads for each call of run(). No call may be under way.
  virtual void set_threads(int /*threads*/) {}
  /// How many plans like this one should run together, if the host has memory for `room` of them.
  [[nodiscard]] virtual std::size_t batch_size(const CasePlan& /*plan*/,
                                               std::size_t /*room*/) const {
    return 1;
  }
  /// The seconds that each of `copies` plans like this one should take in one batch. This version
  /// times the start of a run.
  [[nodiscard]] virtual double predict_seconds(const CasePlan& plan, std::size_t copies) const;

  /// A case that fails or is interrupted says so in its result, while the others go on. A failure
  /// of the device may throw RunError. A result may lack its `verified_error`; see run_and_check().
  [[nodiscard]] virtual std::vector<Result> run(std::span<const CasePlan* const> plans,
                                                const Observer& observer) const = 0;
  /// The same for runs that check another, and so need no check themselves.
  [[nodiscard]] virtual std::vector<Result> run_unchecked(std::span<const CasePlan* const> plans,
                                                          const Observer& observer) const {
    return run(plans, observer);
  }
  /// Only solves those time segments from `first` up to `end` that the observer's store lacks, and
  /// keeps them there. Returns false if it was stopped. Throws RunError if one fails.
  [[nodiscard]] virtual bool run_segments(const CasePlan& plan, std::size_t first, std::size_t end,
                                          const Observer& observer) const;
};

/// How an engine solves one plan. The function takes its wave fields, and may be empty.
using SolveOne = std::function<Result(const CasePlan&, const std::function<void(const WaveField&)>&,
                                      const Progress&)>;

/// Engine::run() for an engine that gains nothing from a batch.
std::vector<Result> run_in_turn(std::span<const CasePlan* const> plans, const Observer& observer,
                                const SolveOne& solve);

/// All that an engine is started for.
struct Workload {
  const CasePlan& largest;  ///< The case that takes the most memory.
  double core_seconds = 0;
  std::size_t cases = 1;
  std::size_t cases_in_ensembles = 0;
};

/// Gives the engine, once. Throws RunError if the hardware that was asked for cannot be used.
using StartingEngine = std::function<Choice<Engine>(const Workload&)>;

/// How far stored signals lie from a more exact solution.
struct Verification {
  LargestError largest = {};
  std::size_t values = 0;           ///< Those that were compared.
  std::size_t values_left_out = 0;  ///< The reference does not hold at these.
  bool may_miss_errors = false;     ///< Whether the run's own check may have seen more.
  std::string reference;            ///< In words, as is
  std::string way_out;              ///< the advice for an error that is too large.
};

class Solver {
 public:
  virtual ~Solver() = default;

  /// The value of the config's key `solver`.
  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual int dimensions() const { return 1; }
  /// Makes every physical check, and throws InputError, naming the key, for a case that cannot run.
  [[nodiscard]] virtual std::unique_ptr<CasePlan> plan(const Case& one) const = 0;
  /// Whether the plan of this case may have several time segments.
  [[nodiscard]] virtual bool may_cut_in_time(const Case& /*one*/) const { return false; }
  /// A GPU takes a good part of a second to start, so it may do that while the cases are planned.
  [[nodiscard]] virtual StartingEngine start(const BackendRequest& request) const = 0;
  /// Compares with a reference that is quicker or more independent than a finer plan, if there is
  /// one.
  [[nodiscard]] virtual std::optional<Verification> compare(const Case& /*one*/,
                                                            const Signals& /*signals*/,
                                                            const Progress& /*progress*/) const {
    return std::nullopt;
  }
  /// One line for each device that it can use.
  [[nodiscard]] virtual std::vector<std::string> devices() const { return {}; }
};

/// Every solver, from the list in solver/solvers.cpp. The first is the default.
std::span<const Solver* const> solvers();

inline const Solver& solver_of_two_dimensions() {
  return **std::ranges::find(solvers(), 2, &Solver::dimensions);
}

}  // namespace yeecho
