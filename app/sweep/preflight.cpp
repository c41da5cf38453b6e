#include "app/sweep/preflight.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "app/run/fdtd_record.hpp"
#include "app/run/frequency_record.hpp"
#include "io/config/planning.hpp"
#include "io/hdf5/output_file.hpp"
#include "io/hdf5/result_variables.hpp"
#include "io/hdf5/sha256.hpp"
#include "io/record/record.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/workers.hpp"
#include "solver/fdtd/segments/segments.hpp"

namespace yeecho {
namespace {

constexpr double memory_per_cell = 140;  ///< Bytes, for a plan and its run.
constexpr double output_copies = 3;      ///< The result, its variables and their record.
constexpr double largest_output = memory_budget / output_copies;

/// The frequency-domain solver holds one block of solutions, or a few rows of /wave with their
/// fields.
constexpr double block_memory = 3e7;
constexpr double wave_memory = 6e8;

template <class Plan>
double checked_output(const Plan& plan) {
  const double output = output_bytes(plan);
  if (output <= largest_output) return output;
  throw InputError("output", fmt::format("one case gives {}, but a sweep holds each in memory and "
                                         "takes up to {}; {}, or use yeecho run",
                                         format_bytes(output), format_bytes(largest_output),
                                         smaller_advice(plan)));
}

CaseSize size_of(const fdtd::Plan& plan) {
  const Equations type = plan.problem.equations;
  const double weight = type == Equations::o_mode ? 1 : type == Equations::x_mode ? 2 : 5;
  const auto nodes = static_cast<double>(plan.problem.nodes());
  const double output = checked_output(plan);
  const std::optional<fdtd::Segments> segments = fdtd::cut_in_time(plan);
  const std::size_t count = segments ? segments->count() : 1;
  const std::size_t at_once = segments ? std::min(count, segments->filling) : 1;
  const std::size_t starts = segments ? segments->start_times.size() : 1;
  return {.work = weight * nodes * static_cast<double>(plan.schedule.expected_steps) *
                  static_cast<double>(starts),
          .output_bytes = output,
          .memory_bytes =
              memory_per_cell * nodes * static_cast<double>(at_once) + output_copies * output,
          .problem = plan.problem.size(),
          .has_exact_pulse = plan.exact != nullptr,
          .shared_cells = plan.options.shared_cells,
          .segments = count,
          .cyclotron = plan.cyclotron};
}

CaseSize size_of(const frequency::Plan& plan) {
  const double output = checked_output(plan);
  const double fields =
      plan.experiment.output.wave ? std::min(wave_memory, output_copies * 2 * output) : 0;
  return {.work = work_per_core_second * plan.core_seconds,
          .output_bytes = output,
          .memory_bytes = block_memory + fields + output_copies * output,
          .problem = std::nullopt,
          .cyclotron = plan.cyclotron};
}

}  // namespace

double Preflight::work_of(Solver solver) const {
  double work = 0;
  for (const CaseSize& size : cases)
    work += size.problem.has_value() == (solver == Solver::fdtd) ? size.work : 0;
  return work;
}

double Preflight::merged_bytes() const {
  return static_cast<double>(cases.size()) *
         std::ranges::max(cases, {}, &CaseSize::output_bytes).output_bytes;
}

Preflight preflight_cases(const ConfigFile& config, Precision precision, std::size_t threads,
                          const std::function<void(double)>& progress) {
  const std::size_t count = config.case_count();
  Preflight preflight;
  std::mutex large_grid;  // Such a plan takes more than one thread's share of the memory.
  const double large_cells = memory_budget / memory_per_cell / static_cast<double>(threads);
  const auto plan_case = [&](const Config& one, std::size_t index) {
    std::unique_lock alone(large_grid, std::defer_lock);
    if (static_cast<double>(one.fdtd.cells.value_or(0)) > large_cells) alone.lock();
    try {
      return std::visit([](const auto& plan) { return std::pair(size_of(plan), plan.warnings); },
                        yeecho::plan_case(one, precision));
    } catch (const InputError& error) {
      throw config.locate(error, index);
    }
  };

  // Checking very many cases takes minutes and gigabytes, so the first is judged before that. The
  // merged file gives every case at least as much room as that one.
  const Config first_case = config.at(0);
  const auto first_findings = plan_case(first_case, 0);
  require_within_limit(config.name(),
                       first_findings.first.output_bytes * static_cast<double>(count),
                       smaller_sweep_advice);
  progress(0);

  const std::vector<std::size_t> leaders = config.ensemble_leaders();
  std::vector<std::size_t> members(count);
  for (const std::size_t index : leaders) ++members[index];
  preflight.cases.resize(count);
  std::vector<std::uint32_t> checksums(count);
  std::mutex findings;
  std::atomic<bool> transmits_pulse = false;
  std::atomic<bool> transmits_tones = false;
  const auto check = [&](std::size_t index) {
    const Config one = index == 0 ? first_case : config.at(index);
    checksums[index] = checksum(one.resolved);
    if (one.solver == Solver::frequency && one.experiment.far_end == FarEnd::vacuum)
      (one.experiment.waveform().pulse() != nullptr ? transmits_pulse : transmits_tones) = true;
    if (members[index] == 0) return;
    const auto [size, warnings] = index == 0 ? first_findings : plan_case(one, index);
    preflight.cases[index] = size;
    if (members[index] == 1) preflight.cases[index].cyclotron.reset();
    const std::scoped_lock lock(findings);
    preflight.warnings.add(index, warnings, members[index]);
  };

  // Cases are taken in order, so the first bad one has been taken by the time that any is found.
  std::atomic<std::size_t> next = 0;
  std::map<std::size_t, std::string> errors;
  const auto work = [&](const std::stop_token& stop) {
    for (std::size_t index = next++; index < count && !stop.stop_requested(); index = next++) {
      try {
        check(index);
      } catch (const InputError& error) {
        next = count;
        const std::scoped_lock lock(findings);
        errors[index] = error.what();
      }
    }
  };
  run_workers(std::min(threads, count), work, [&] {
    progress(static_cast<double>(next) / static_cast<double>(count));
    return true;
  });
  if (!errors.empty()) throw InputError(errors.begin()->second);
  if (transmits_pulse && transmits_tones) {
    throw InputError(config.name(),
                     "sweep: /transmission has different axes for a pulse and for a cw or fmcw "
                     "source, so one file cannot hold both; sweep them separately");
  }

  std::vector<bool> shares(count);
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t leader = leaders[index];
    if (index == leader) shares[index] = members[index] > 1 && config.seeds_only_turbulence(index);
    CaseSize& size = preflight.cases[index] = preflight.cases[leader];
    size.ensemble = shares[leader] ? leader : index;
    if (size.ensemble == leader) continue;
    size.shared_cells.reset();
    size.cyclotron.reset();
  }
  const std::string_view every_case(reinterpret_cast<const char*>(checksums.data()),
                                    count * sizeof(std::uint32_t));
  preflight.digest = sha256_of_text(config.resolved().append(every_case));
  return preflight;
}

CaseRange shard_range(const Preflight& preflight, Shard shard) {
  // A case belongs to the share that its middle falls in.
  std::vector<double> middles;
  middles.reserve(preflight.cases.size());
  double total = 0;
  for (const CaseSize& size : preflight.cases) {
    middles.push_back(total + size.work / 2);
    total += size.work;
  }
  const auto start_of = [&](std::size_t share) {
    const double work = total * (static_cast<double>(share) / static_cast<double>(shard.count));
    return static_cast<std::size_t>(std::ranges::lower_bound(middles, work) - middles.begin());
  };
  return {start_of(shard.index), start_of(shard.index + 1)};
}

}  // namespace yeecho
