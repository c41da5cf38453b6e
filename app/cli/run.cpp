#include <fmt/format.h>

#include <utility>

#include "app/cli/commands.hpp"
#include "app/cli/planning.hpp"
#include "app/cli/resuming.hpp"
#include "app/cli/signals.hpp"
#include "app/run/case_record.hpp"
#include "io/hdf5/writer.hpp"
#include "solver/check/refine.hpp"

namespace yeecho {
namespace {

constexpr const char* segment_items = "time segments";

/// A run that is ready to begin.
struct Run {
  const std::string& name;
  const Config& config;
  std::shared_ptr<const CasePlan> plan;  ///< Refinement may replace it.
  const Engine& engine;
  const Console& console;
  Job* job;  ///< Null unless it has several time segments.

  [[nodiscard]] Observer watched(Observer observer, ProgressBar& bar) const {
    observer.store = job;
    observer.progress = [this, &bar](double fraction) {
      bar.show(fraction);
      return save_and_go_on(job);
    };
    return observer;
  }
};

/// Writes the rows of /snapshots and /wave as they come, so memory does not grow with their number.
Result run_into(std::optional<Writer>& writer, const OutputFile& output, Run& run) {
  bool has_rows = false;
  const auto write = [&](std::size_t, const std::vector<Variable>& rows) {
    if (!std::exchange(has_rows, true)) {
      for (const Variable& positions : row_positions(*run.plan)) writer->write(positions);
    }
    for (const Variable& row : rows) writer->append(row);
  };
  Observer observer = observer_of_rows({&run.plan, 1}, write);
  ProgressBar bar(run.console);
  observer.restart = [&](std::size_t, const std::string& change) {
    bar.start_again();
    run.console.note("to keep the tolerance, the case runs again with " + change);
    if (std::exchange(has_rows, false)) writer.emplace(output);
  };
  return std::move(run_and_check(run.engine, {&run.plan, 1}, run.watched(observer, bar)).front());
}

std::string how_far(const CasePlan& plan, const Result& result) {
  const std::vector<double> none;
  const std::vector<double>& time = result.reception ? result.reception->time
                                    : result.echo    ? result.echo->time
                                                     : none;
  if (time.empty()) return "";
  const Waveform& waveform = plan.experiment().waveform();
  if (waveform.is_burst() && time.size() == plan.cost().samples)
    return fmt::format(" after {} of {} chirps", result.reception->channels.size(),
                       waveform.channels());
  return " with its signal at t = " + format_si(time.back(), "s");
}

Exit run_whole(OutputFile& output, Run& run) {
  const Console& console = run.console;
  std::optional<Writer> writer(output);
  const Result result = naming(run.name, [&] { return run_into(writer, output, run); });
  console.warn(result.warnings);
  if (result.failure) console.error(fmt::format("{}: {}", run.name, result.failure->what()));

  CaseRecord record = case_record(*run.config.solver, *run.plan, run.engine.hardware(), result,
                                  [&](const Variable& variable) { writer->write(variable); });
  const bool can_resume = run.job != nullptr && result.status == Status::interrupted;
  if (can_resume) {
    run.job->save();
    record.attributes["fingerprint"] = run.job->fingerprint();
  }
  writer->set_attributes("/", record.attributes);
  writer->write_provenance(run.config.resolved, record.warnings);
  writer->close();
  console.attributes(record.attributes);

  if (result.status != Status::complete) {
    output.commit_partial();
    const std::string partial = partial_name(output.name()).string();
    const std::string reached = how_far(*run.plan, result);
    const char* resumes = can_resume ? ", and the same command resumes" : "";
    console.warn(
        {{"stopped", "",
          reached.empty() && can_resume
              ? fmt::format("stopped; {} has no signal yet, but the work is kept{}", partial,
                            resumes)
              : fmt::format("stopped{}; what was done is in {}{}", reached, partial, resumes)}});
    console.name_output(partial);
    return result.status == Status::failed ? Exit::failed : Exit::interrupted;
  }
  output.commit();
  summarise(*run.plan, result, run.engine, console);
  console.wrote(output.name());
  return Exit::done;
}

Exit run_shard(const Run& run) {
  const auto [first, end] = run.job->range();
  const bool is_done = naming(run.name, [&] {
    ProgressBar bar(run.console);
    return run.engine.run_segments(*run.plan, first, end, run.watched({}, bar));
  });
  leave(*run.job, segment_items, run.console);
  return is_done ? Exit::done : report_stop(*run.job, segment_items, run.console);
}

}  // namespace

Exit run_command(const RunOptions& options, Console console) {
  const std::optional<Shard> shard = parse_shard(options.shard);
  const ConfigFile file = options.input.read();
  const Config config = file.single();
  console.ignore(config.ignored_warnings);
  const StartingEngine starting = config.solver->start(options.input.backend);
  std::shared_ptr<const CasePlan> plan =
      naming(file.name(), [&] { return plan_case(config, options.input.backend.precision); });
  const Cost cost = plan->cost();
  if (shard && cost.segments == 1) {
    throw InputError(
        "--shard",
        fmt::format(
            R"(this run of the solver "{}" has no time segments to divide among shards; leave it out{})",
            config.solver->name(),
            config.solver->may_cut_in_time({config.experiment, {}})
                ? ", or set time_segments to 2 or more"
                : ""));
  }

  // The output is checked before the wait for the engine.
  const OutputOptions& target = options.output;
  target.protect(file);
  defer_stop_requests();
  OutputFile(target.path, target.existing())
      .require_room(output_bytes(config.experiment, cost), smaller_advice(cost));
  console.warn(plan->warnings);
  const auto engine = take_engine(starting, {*plan, cost.core_seconds}, console);

  std::optional<Job> job;
  if (cost.segments > 1) {
    job.emplace(target.path,
                fmt::format("{} {} {} {}", file.resolved(WithText::for_resuming),
                            engine->identity(), cost.segments, cost.work),
                std::vector<double>(cost.segments, 1), shard);
    resume(*job, segment_items, console);
  }
  Run run{file.name(), config, std::move(plan), *engine, console, job ? &*job : nullptr};
  if (shard) return run_shard(run);
  // A job's temporary file lies among its parts, and goes with them even after a kill.
  OutputFile output(target.path, target.existing(), job ? job->parts().folder() : "");
  const Exit exit = run_whole(output, run);
  if (job && exit == Exit::done) job->finish();
  if (job && exit == Exit::failed) job->discard();
  return exit;
}

}  // namespace yeecho
