#include "app/cli/sweep.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <numeric>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "app/cli/planning.hpp"
#include "app/cli/resuming.hpp"
#include "app/cli/signals.hpp"
#include "app/sweep/exact_pulses.hpp"
#include "app/sweep/file_lock.hpp"
#include "app/sweep/merge.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/stopwatch.hpp"
#include "solver/core/threads.hpp"

namespace yeecho {
namespace {

constexpr const char* resume_advice = "finished cases are kept, and the same command resumes";

/// Each batch needs the memory that the last one has freed. If the system got that back in between,
/// mapping it again would take a third of the host's time.
void keep_freed_memory() {
#ifdef __GLIBC__
  constexpr int megabyte = 1 << 20;
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs yet.
  mallopt(M_MMAP_THRESHOLD, 32 * megabyte);
  mallopt(M_TRIM_THRESHOLD, 256 * megabyte);
  mallopt(M_TOP_PAD, 64 * megabyte);
  // NOLINTEND(concurrency-mt-unsafe)
#endif
}

/// A sweep whose cases have all been checked, and its backend.
class CheckedSweep {
 public:
  CheckedSweep(const ConfigFile& config, const BackendRequest& request, const Console& console)
      : config_(config),
        precision_(request.precision),
        threads_(request.threads.value_or(usable_cores())) {
    keep_freed_memory();
    // A GPU takes half a second to start, so it starts while the cases are checked. Most mistakes
    // show in the first case, so it waits for that one, unless that has a grid to search for.
    std::future<Choice<fdtd::Backend>> choice;
    const Config first = config.at(0);
    const auto start_backend = [&] {
      if (!choice.valid() && first.solver == Solver::fdtd)
        choice = in_background_if_possible([request] { return fdtd::choose_backend(request); });
    };
    if (!first.fdtd.cells) start_backend();
    {
      ProgressBar bar(console);
      preflight_ = preflight_cases(config, request.precision, threads_, [&](double fraction) {
        start_backend();
        bar.show(fraction, "checking");
      });
    }
    console.warn(preflight_.warnings.lines(config));
    if (const double work = preflight_.work_of(Solver::frequency); work > 0)
      frequency_ =
          announce(frequency::choose_backend(request, work / work_per_core_second), console);
    if (preflight_.work_of(Solver::fdtd) > 0)
      fdtd_ = announce(choice.valid() ? choice.get() : fdtd::choose_backend(request), console);
    if (fdtd_ && fdtd_->is_accelerator() && needs_gpu_for_check(preflight_)) {
      const BackendRequest same_gpu{BackendKind::cuda, Precision::double_precision, 1,
                                    request.device};
      checking_ = frequency::choose_backend(same_gpu, HUGE_VAL).backend;
    }
  }

  [[nodiscard]] Sweep get() const {
    return {config_,          preflight_,      precision_,   fdtd_.get(),
            frequency_.get(), checking_.get(), threads_each_};
  }

  /// Returns the number of workers for `cases`, and gives each its share of the cores.
  std::size_t share_cores(std::span<const std::size_t> cases) {
    set_cpu_threads(1);  // Whole cases side by side scale best, so there are as many as can be.
    const std::size_t workers = worker_count(get(), cases, threads_);
    set_cpu_threads(static_cast<int>(std::max<std::size_t>(threads_ / workers, 1)));
    return workers;
  }

 private:
  void set_cpu_threads(int threads) {
    threads_each_ = threads;
    if (frequency_) frequency_->set_threads(threads);
    if (fdtd_ && fdtd_->name() == "cpu")
      fdtd_ = fdtd::choose_backend({BackendKind::cpu, precision_, threads, {}}).backend;
  }

  const ConfigFile& config_;
  Precision precision_;
  std::size_t threads_;
  int threads_each_ = 1;
  Preflight preflight_;
  std::unique_ptr<fdtd::Backend> fdtd_;
  std::unique_ptr<frequency::Backend> frequency_;
  std::unique_ptr<frequency::Backend> checking_;
};

std::vector<std::size_t> missing_cases(const PartStore& store, CaseRange range) {
  std::vector<std::size_t> missing;
  for (std::size_t index = range.first; index < range.end; ++index) {
    if (!store.has(index)) missing.push_back(index);
  }
  return missing;
}

Failures run_missing(CheckedSweep& checked, PartStore& store, CaseRange range,
                     const SweepOptions& options, const Console& console) {
  console.warn(store.scan(range));
  const std::vector<std::size_t> missing = missing_cases(store, range);
  const Preflight& preflight = checked.get().preflight;
  double bytes = options.shard ? 0 : preflight.merged_bytes();
  for (const std::size_t index : missing) bytes += preflight.cases[index].output_bytes;
  OutputFile(options.output.path, Existing::replace, store.folder())
      .require_room(bytes, smaller_sweep_advice);

  const std::size_t total = range.end - range.first;
  const std::size_t kept = total - missing.size();
  if (kept > 0) console.note(fmt::format("resuming: {} of {} cases are done already", kept, total));
  const std::size_t workers = checked.share_cores(missing);
  ProgressBar bar(console);
  return run_cases(checked.get(), missing, workers, store, [&](std::size_t ended, double fraction) {
    bar.show(fraction, fmt::format("{} of {} cases", kept + ended, total));
    return !stop_requested();
  });
}

void report_failures(const ConfigFile& config, const Failures& failures, const Console& console) {
  WarningTally reasons;
  for (const auto& [index, reason] : failures)
    reasons.add(index, {{"failed", reason.place(), reason.problem()}});
  for (const auto& line : reasons.lines(config)) console.error(config.name() + ": " + line.line());
}

std::string describe_backends(const Sweep& sweep) {
  std::string stepped = sweep.fdtd != nullptr ? describe_backend(*sweep.fdtd) : "";
  if (sweep.frequency == nullptr) return stepped;
  return (stepped.empty() ? "" : stepped + " for FDTD, and ") + describe_backend(*sweep.frequency) +
         " for the frequency domain";
}

void summarise(const Sweep& sweep, const Attributes& totals, const Console& console) {
  console.summary("cases", fmt::format("{} over {}", sweep.config.case_count(),
                                       fmt::join(sweep.config.swept_keys(), ", ")));
  console.summary("backend", describe_backends(sweep));
  if (sweep.fdtd != nullptr) {
    console.summary(
        "stepping",
        fmt::format("{:.3g} cell updates",
                    static_cast<double>(std::get<std::int64_t>(totals.at("stepped_updates")))));
  }
  if (const auto error = totals.find("verified_error"); error != totals.end()) {
    console.summary("accuracy",
                    fmt::format("every case within {:.2g}{}", std::get<double>(error->second),
                                sweep.fdtd != nullptr ? " of the frequency-domain solution"
                                                      : ", by the solver's own estimate"));
  }
}

/// Merges under the name asked for if `complete`, else under the partial name. False if stopped.
bool publish(const Sweep& sweep, PartStore& store, const Failures& failures, bool complete,
             const OutputOptions& options, const Console& console) {
  const FileLock one_merge_at_a_time(store.folder() / "merge.lock");
  if (!options.force && holds_sweep(options.path, sweep)) {
    console.summary("wrote", options.path.string() + " (another process merged it first)");
    store.discard();
    return true;
  }
  OutputFile output = store.late_output(options.path, options.existing());
  std::optional<Merged> merged;
  {
    ProgressBar bar(console);
    merged = merge(sweep, store, failures, output, [&](double fraction) {
      bar.show(fraction, "merging");
      return !stop_requested();
    });
  }
  if (!merged) return false;
  console.warn(merged->warnings.without(sweep.preflight.warnings).lines(sweep.config));
  if (!complete) {
    output.commit_partial();
    console.warn({{"stopped", "", "what was done is in " + partial_name(options.path).string()}});
    return true;
  }
  const auto bytes = static_cast<double>(std::filesystem::file_size(output.temporary()));
  output.commit();
  store.discard();
  if (const auto partial = partial_name(options.path); holds_sweep(partial, sweep)) {
    std::filesystem::remove(partial);
  }
  summarise(sweep, merged->totals, console);
  console.summary("wrote", fmt::format("{} ({})", options.path.string(), format_bytes(bytes)));
  return true;
}

Exit run_and_merge(CheckedSweep& checked, Shard shard, const SweepOptions& options,
                   const Console& console) {
  const ConfigFile& config = checked.get().config;
  PartStore store(options.output.path, fingerprint(checked.get()), config.case_count());
  const CaseRange range = shard_range(checked.get().preflight, shard);
  const Failures failures = run_missing(checked, store, range, options, console);
  report_failures(config, failures, console);

  const std::size_t total = range.end - range.first;
  const std::size_t missing = missing_cases(store, range).size();
  bool interrupted = missing > failures.size();
  if (options.shard) {
    console.summary("shard", fmt::format("{}: {} cases done, in {}", *options.shard,
                                         total - missing, store.folder().string()));
  } else if (missing < total || !failures.empty()) {
    if (interrupted) console.note("merging what is done; interrupt again to skip that");
    forget_stop_request();
    interrupted |= !publish(checked.get(), store, failures, missing == 0, options.output, console);
  }
  if (interrupted) {
    console.warn({{"stopped", "",
                   fmt::format("stopped with {} of {} cases done; {}", total - missing, total,
                               resume_advice)}});
    return Exit::interrupted;
  }
  if (failures.empty()) return Exit::done;
  console.error(fmt::format("{} of {} cases failed; the same command retries just those",
                            failures.size(), total));
  return Exit::failed;
}

}  // namespace

Exit sweep_command(const SweepOptions& options, Console console) {
  const Shard shard = options.shard ? parse_shard(*options.shard) : Shard{};
  const ConfigFile config = options.input.read();
  if (!config.is_sweep()) {
    throw InputError(config.name(), "has no \"sweep\" key; add one, or use yeecho run");
  }
  options.output.protect(*options.input.config);
  {
    const OutputFile can_be_written(options.output.path, options.output.existing());
  }
  console.ignore(config.at(0).ignored_warnings);
  CheckedSweep checked(config, options.input.backend, console);
  defer_stop_requests();
  try {
    return run_and_merge(checked, shard, options, console);
  } catch (const RunError& error) {
    throw RunError(fmt::format("{}; {}", error.what(), resume_advice));
  }
}

Exit check_sweep(const ConfigFile& config, const BackendRequest& request, const Console& console) {
  const Stopwatch stopwatch;
  CheckedSweep checked(config, request, console);
  const double starting = stopwatch.seconds();
  std::vector<std::size_t> all(config.case_count());
  std::iota(all.begin(), all.end(), 0);
  const std::size_t workers = checked.share_cores(all);
  const Sweep sweep = checked.get();
  const double merged = sweep.preflight.merged_bytes();
  double parts = 0;
  for (const CaseSize& size : sweep.preflight.cases) parts += size.output_bytes;
  require_within_limit(config.name(), merged + parts, smaller_sweep_advice);
  console.summary("cases",
                  fmt::format("{} over {}", all.size(), fmt::join(config.swept_keys(), ", ")));
  console.summary("cost",
                  fmt::format("about {} on {}",
                              format_duration(starting + predict_sweep_seconds(sweep, workers)),
                              describe_backends(sweep)));
  console.summary("output", fmt::format("about {}, and {} of parts until they are merged",
                                        format_bytes(merged), format_bytes(parts)));
  return Exit::done;
}

}  // namespace yeecho
