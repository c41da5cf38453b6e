#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "app/cli/commands.hpp"
#include "app/cli/planning.hpp"
#include "app/cli/resuming.hpp"
#include "app/cli/signals.hpp"
#include "app/sweep/merge.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/stopwatch.hpp"

namespace yeecho {
namespace {

constexpr const char* case_items = "cases";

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

/// Checks every case, and starts the engines. If it `will_run`, it plans the first cases meanwhile.
Sweep prepare(const ConfigFile& config, const BackendRequest& request, bool will_run,
              const Console& console) {
  keep_freed_memory();
  Sweep sweep{config, request.precision,
              static_cast<std::size_t>(request.threads.value_or(usable_cores()))};
  const Solver* const first = config.at(0).solver;
  const StartingEngine starting = first->start(request);
  {
    ProgressBar bar(console);
    sweep.preflight = preflight_cases(config, request.precision, sweep.threads,
                                      [&](double fraction) { bar.show(fraction, "checking"); });
  }
  console.warn(sweep.preflight.warnings.lines(config));
  const auto take_engines = [&] {
    for (auto& [solver, largest] : sweep.preflight.largest) {
      Engine& engine =
          *(sweep.engines[solver] = take_engine(solver == first ? starting : solver->start(request),
                                                sweep.preflight.workload_of(solver), console));
      engine.set_threads(1);
      sweep.batch_sizes[solver] = engine.batch_size(*std::exchange(largest.plan, {}), 0);
    }
  };
  sweep.early->make_during(take_engines, sweep.planner(), sweep.preflight,
                           will_run ? sweep.threads - 1 : 0);
  return sweep;
}

/// `text_of` each engine, in the order of the solvers. Each names its solver.
std::string for_each_engine(
    const Sweep& sweep, const std::function<std::string(const Solver*, const Engine&)>& text_of) {
  std::vector<std::string> texts;
  for (const Solver* solver : solvers()) {
    if (!sweep.engines.contains(solver)) continue;
    texts.push_back(text_of(solver, *sweep.engines.at(solver)));
    texts.back() += fmt::format(" for the solver {}", solver->name());
  }
  return fmt::to_string(fmt::join(texts, ", and "));
}

std::optional<Precision> planned_precision(const Sweep& sweep, const Solver* solver) {
  const auto found = sweep.preflight.precisions.find(solver);
  return found != sweep.preflight.precisions.end() ? std::optional(found->second) : std::nullopt;
}

std::string hardware_in_words(const Sweep& sweep) {
  return for_each_engine(sweep, [&](const Solver* solver, const Engine& engine) {
    return describe_hardware(engine, planned_precision(sweep, solver));
  });
}

Failures run_missing(Sweep& sweep, Job& job, const OutputOptions& output, const Console& console) {
  resume(job, case_items, console);
  const std::vector<std::size_t> missing = job.missing();
  double bytes = job.shard() ? 0 : sweep.preflight.merged_bytes();
  for (const std::size_t index : missing) bytes += sweep.preflight.cases[index].output_bytes;
  OutputFile(output.path, Existing::replace, job.parts().folder())
      .require_room(bytes, smaller_sweep_advice);

  const std::size_t total = job.range().size();
  const std::size_t workers = divide_threads(sweep, missing.size());
  ProgressBar bar(console);
  return run_cases(sweep, missing, workers, job, [&](std::size_t ended, double fraction) {
    bar.show(fraction, fmt::format("{} of {} cases", total - missing.size() + ended, total));
    return save_and_go_on(&job);
  });
}

void report_failures(const ConfigFile& config, const Failures& failures, const Console& console) {
  WarningTally reasons;
  for (const auto& [index, reason] : failures)
    reasons.add(index, {{"failed", reason.place(), reason.problem()}});
  for (const auto& line : reasons.lines(config)) console.error(config.name() + ": " + line.line());
  if (!failures.empty()) console.quantities({{"failure", lines_of(reasons.lines(config))}});
}

void describe_cases(const ConfigFile& config, const Console& console) {
  console.summary(
      "cases", fmt::format("{} over {}", config.case_count(), fmt::join(config.swept_keys(), ", ")),
      {{"cases", config.case_count()}, {"swept_keys", config.swept_keys()}});
}

void summarise(const Sweep& sweep, const Attributes& totals, const Console& console) {
  describe_cases(sweep.config, console);
  console.summary("backend", hardware_in_words(sweep));

  if (const auto updates = totals.find("stepped_updates"); updates != totals.end())
    console.summary("stepping",
                    fmt::format("{:.3g} cell updates",
                                static_cast<double>(std::get<std::int64_t>(updates->second))));
  console.summary("accuracy", fmt::format("every case within {:.2g}; checked on {}",
                                          std::get<double>(totals.at("verified_error")),
                                          std::get<std::string>(totals.at("verified_on"))));
  const auto total = [&](const char* name) {
    return totals.contains(name) ? std::get<std::int64_t>(totals.at(name)) : 0;
  };
  if (total("refinements") > 0)
    console.summary("refined",
                    fmt::format("runs repeated with finer settings: {}; see /cases/refinements",
                                total("refinements")));
  if (total("replaced_values") > 0)
    console.summary("replaced",
                    fmt::format("{} values by those of the check; see /reflection/replaced",
                                total("replaced_values")));
}

/// Merges under the name asked for if no case is missing, else under the partial name. False if
/// stopped.
bool publish(const Sweep& sweep, Job& job, const Failures& failures, const OutputOptions& options,
             const Console& console) {
  // One merge at a time. The lock ends with its process, and only saves work: a file system may
  // have none.
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock(
      std::fopen((job.parts().folder() / "merge.lock").c_str(), "ae"), std::fclose);
  if (lock) ::flock(::fileno(lock.get()), LOCK_EX);
  if (!options.force && job.has_made(options.path)) {
    console.summary("wrote", options.path.string() + " (another process merged it first)",
                    {{"status", name_of(Status::complete)}, {"output", options.path.string()}});
    job.discard();
    return true;
  }
  OutputFile output = job.parts().late_output(options.path, options.existing());
  std::optional<Merged> merged;
  {
    ProgressBar bar(console);
    merged = merge(sweep, job, failures, output, [&](double fraction) {
      bar.show(fraction, "merging");
      return !stop_requested();
    });
  }
  if (!merged) return false;
  console.warn(merged->warnings.without(sweep.preflight.warnings).lines(sweep.config));
  console.attributes(merged->totals);
  if (!job.missing().empty()) {
    output.commit_partial();
    console.name_output(partial_name(options.path));
    console.warn({{"stopped", "", "what was done is in " + partial_name(options.path).string()}});
    return true;
  }
  output.commit();
  job.finish();
  summarise(sweep, merged->totals, console);
  console.wrote(options.path);
  return true;
}

Exit run_and_merge(Sweep& sweep, std::optional<Shard> shard, const OutputOptions& output,
                   const Console& console) {
  std::vector<double> work(sweep.preflight.cases.size());
  std::ranges::transform(sweep.preflight.cases, work.begin(), &CaseSize::core_seconds);
  const auto identity = [](const Solver*, const Engine& engine) { return engine.identity(); };
  Job job(output.path, sweep.preflight.digest + for_each_engine(sweep, identity), work, shard);
  const Failures failures = run_missing(sweep, job, output, console);
  report_failures(sweep.config, failures, console);
  leave(job, case_items, console);

  bool interrupted = job.missing().size() > failures.size();
  if (!shard && (job.done() > 0 || !failures.empty())) {
    if (interrupted) console.note("merging what is done; interrupt again to skip that");
    forget_stop_request();
    interrupted |= !publish(sweep, job, failures, output, console);
  }
  if (interrupted) return report_stop(job, case_items, console);
  if (failures.empty()) return Exit::done;
  console.error(fmt::format("{} of {} cases failed; the same command retries just those",
                            failures.size(), job.range().size()));
  return Exit::failed;
}

}  // namespace

Exit sweep_command(const RunOptions& options, Console console) {
  const std::optional<Shard> shard = parse_shard(options.shard);
  const ConfigFile config = options.input.read();
  if (!config.is_sweep()) {
    throw InputError(config.name(), "has no \"sweep\" key; add one, or use yeecho run");
  }
  {
    const OutputFile can_be_written(options.output.path, options.output.existing());
  }
  console.ignore(config.at(0).ignored_warnings);
  Sweep sweep = prepare(config, options.input.backend, true, console);
  options.output.protect(config);
  defer_stop_requests();
  try {
    return run_and_merge(sweep, shard, options.output, console);
  } catch (const RunError& error) {
    throw RunError(
        fmt::format("{}; finished cases are kept, and the same command resumes", error.what()));
  }
}

Exit check_sweep(const ConfigFile& config, const BackendRequest& request, const Console& console) {
  const Stopwatch stopwatch;
  Sweep sweep = prepare(config, request, false, console);
  double seconds = stopwatch.seconds();
  const double merged = sweep.preflight.merged_bytes();
  double parts = 0;
  double work = 0;
  for (const CaseSize& size : sweep.preflight.cases) {
    parts += size.output_bytes;
    work += size.core_seconds;
  }
  require_within_limit(config.name(), merged + parts, smaller_sweep_advice);
  describe_cases(config, console);
  seconds += predict_sweep_seconds(sweep, divide_threads(sweep, config.case_count()));
  console.summary("cost",
                  fmt::format("about {} on {}", format_duration(seconds), hardware_in_words(sweep)),
                  {{"predicted_seconds", seconds}});
  if (sweep.engines.size() == 1) {
    const auto& [solver, engine] = *sweep.engines.begin();
    console.quantities(
        {{"precision", name_of(precision_of(*engine, planned_precision(sweep, solver)))}});
    const std::size_t largest = sweep.preflight.largest.begin()->second.index;
    suggest_cheaper_solver(config.at(largest), work / sweep.preflight.cases[largest].core_seconds,
                           seconds, request, console);
  }
  console.summary("output",
                  fmt::format("about {}, and {} of parts until they are merged",
                              format_bytes(merged), format_bytes(parts)),
                  {{"output_bytes", merged}, {"parts_bytes", parts}});
  return Exit::done;
}

}  // namespace yeecho
