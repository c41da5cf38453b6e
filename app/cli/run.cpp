#include "app/cli/run.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/cli/planning.hpp"
#include "app/cli/resuming.hpp"
#include "app/cli/run_summary.hpp"
#include "app/cli/signals.hpp"
#include "app/run/fdtd_record.hpp"
#include "app/run/frequency_record.hpp"
#include "io/hdf5/result_variables.hpp"
#include "io/hdf5/writer.hpp"
#include "solver/core/errors.hpp"
#include "solver/fdtd/run/simulate.hpp"
#include "solver/frequency/simulate.hpp"

namespace yeecho {
namespace {

using Watch = std::function<bool(double)>;

/// Writes rows to the file as they come, so memory does not grow with their number.
class RowWriter {
 public:
  RowWriter(Writer& writer, std::vector<Variable> positions)
      : writer_(writer), positions_(std::move(positions)) {}

  void add(const std::vector<Variable>& rows) {
    for (const Variable& positions : std::exchange(positions_, {})) writer_.write(positions);
    for (const Variable& row : rows) writer_.append(row);
  }

 private:
  Writer& writer_;
  std::vector<Variable> positions_;
};

/// What every run needs besides its plan.
struct Job {
  const Config& config;
  const ConfigFile& file;
  const RunOptions& options;
  std::optional<Shard> shard;
  StartingBackend& backend;
  const Console& console;

  [[nodiscard]] int threads() const {
    return options.input.backend.threads.value_or(usable_cores());
  }
};

Result simulate_into(Writer& writer, const fdtd::Plan& plan, const fdtd::Backend& backend,
                     const Job& job, const Watch& watch, SegmentStore* store) {
  RowWriter rows(writer, snapshot_positions(plan.experiment, plan.plasma().x));
  const auto keep = [&](std::size_t, const Snapshot& snapshot) {
    rows.add(snapshot_rows(plan.experiment, snapshot));
  };
  const fdtd::Observer observer{keep, watch, store != nullptr ? &store->segments() : nullptr,
                                store};
  return std::move(fdtd::simulate({&plan, 1}, backend, observer, job.threads()).front());
}

Result simulate_into(Writer& writer, const frequency::Plan& plan, const frequency::Backend& backend,
                     const Job&, const Watch& watch, SegmentStore*) {
  RowWriter rows(writer, wave_positions(plan.experiment, plan.nodes));
  const auto keep = [&](const WaveField& field) { rows.add(wave_rows(plan.experiment, field)); };
  return frequency::simulate(plan, backend, {keep, watch});
}

std::string how_far(const fdtd::Plan& plan, const Result& result) {
  const Waveform& waveform = plan.experiment.waveform();
  if (waveform.is_burst())
    return fmt::format(" after {} of {} chirps", result.steps / plan.schedule.expected_steps,
                       waveform.start_times().size());
  return " at t = " + format_si(plan.schedule.time(result.steps), "s");
}

std::string how_far(const frequency::Plan&, const Result& result) {
  return result.reception && !result.reception->time.empty()
             ? " at t = " + format_si(result.reception->time.back(), "s")
             : "";
}

/// `store` is null unless the run has time segments.
template <class Plan, class Backend>
Exit run_into(OutputFile& output, const Plan& plan, const Backend& backend, const Job& job,
              SegmentStore* store = nullptr) {
  const Console& console = job.console;
  Writer writer(output);
  const Result result = naming(job.file.name(), [&] {
    ProgressBar bar(console);
    return simulate_into(writer, plan, backend, job, saving_watch(store, bar), store);
  });
  console.warn(result.warnings);

  if (result.failure) console.error(fmt::format("{}: {}", job.file.name(), result.failure->what()));
  CaseRecord record =
      make_record(plan, result, backend, [&](const Variable& variable) { writer.write(variable); });
  const bool can_resume = store != nullptr && result.status == Status::interrupted;
  if (can_resume) {
    store->write();
    record.attributes["fingerprint"] = store->fingerprint();
  }

  writer.set_attributes("/", record.attributes);
  writer.write_provenance(job.config.resolved, record.warnings);
  writer.close();

  if (result.status != Status::complete) {
    output.commit_partial();
    console.warn({{"stopped", "",
                   fmt::format("stopped{}; what was done is in {}{}", how_far(plan, result),
                               partial_name(output.name()).string(),
                               can_resume ? ", and the same command resumes" : "")}});
    return result.status == Status::failed ? Exit::failed : Exit::interrupted;
  }
  const auto bytes = static_cast<double>(std::filesystem::file_size(output.temporary()));
  output.commit();
  summarise(plan, result, backend, console);
  console.summary("wrote", fmt::format("{} ({})", output.name().string(), format_bytes(bytes)));
  return Exit::done;
}

/// Checks the output before it waits for the backend.
template <class Plan>
auto checked_backend(const Plan& plan, const Job& job) {
  const RunOptions& options = job.options;
  if (options.input.config) options.output.protect(*options.input.config);
  defer_stop_requests();
  OutputFile(options.output.path, options.output.existing())
      .require_room(output_bytes(plan), smaller_advice(plan));
  job.console.warn(plan.warnings);
  return job.backend.take(plan, job.console);
}

template <class Plan>
Exit run_whole(const Plan& plan, const Job& job) {
  const auto backend = checked_backend(plan, job);
  OutputFile output(job.options.output.path, job.options.output.existing());
  return run_into(output, plan, *backend, job);
}

Exit run_plan(const frequency::Plan& plan, const Job& job) {
  if (job.shard)
    throw InputError("--shard",
                     "the frequency-domain solver has no time segments to share out; leave it out");
  return run_whole(plan, job);
}

Exit run_plan(const fdtd::Plan& plan, const Job& job) {
  const auto segments = naming(job.file.name(), [&] { return cut_in_time(plan); });
  if (!segments && job.shard) {
    throw InputError(
        "--shard",
        R"(this run has no time segments to share out; leave it out, or for a "cw" or "fmcw" source, set time_segments to 2 or more)");
  }
  if (!segments) return run_whole(plan, job);
  const auto backend = checked_backend(plan, job);
  const OutputOptions& options = job.options.output;
  SegmentStore store(options.path, job.config.resolved, *segments, *backend);
  if (job.shard)
    return run_shard(*segments, *job.shard, store, *backend, job.threads(), job.console);

  resume(store, {0, segments->count()}, job.console);
  // The temporary file lies among the parts, and goes with them even after a kill.
  OutputFile output(options.path, options.existing(), store.parts().folder());
  const Exit exit = run_into(output, plan, *backend, job, &store);
  if (exit != Exit::interrupted) store.discard();
  if (const auto partial = partial_name(options.path);
      exit == Exit::done && has_fingerprint(partial, store.fingerprint()))
    std::filesystem::remove(partial);
  return exit;
}

}  // namespace

Exit run_command(const RunOptions& options, Console console) {
  const auto shard = options.shard ? std::optional(parse_shard(*options.shard)) : std::nullopt;
  const ConfigFile file = options.input.read();
  const Config config = file.single();
  console.ignore(config.ignored_warnings);
  StartingBackend backend(options.input.backend, config.solver);
  return std::visit(
      [&](const auto& plan) {
        return run_plan(plan, Job{config, file, options, shard, backend, console});
      },
      plan_config(config, file.name(), options.input.backend.precision));
}

}  // namespace yeecho
