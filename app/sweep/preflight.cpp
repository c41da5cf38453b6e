#include "app/sweep/preflight.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "io/config/planning.hpp"
#include "io/hdf5/output_file.hpp"
#include "io/hdf5/result_variables.hpp"
#include "io/hdf5/sha256.hpp"
#include "io/parts/record.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/workers.hpp"

namespace yeecho {
namespace {

constexpr double memory_per_cell = 140;  ///< About the bytes that making a plan takes.
constexpr double output_copies = 3;      ///< The result, its variables and their record.
constexpr double largest_output = memory_budget / output_copies;

CaseSize size_of(const Solver* solver, const CasePlan& plan) {
  const Cost cost = plan.cost();
  const double output = output_bytes(plan.experiment(), cost);
  if (output <= largest_output)
    return {solver, cost.core_seconds, output, cost.memory_bytes + output_copies * output};
  throw InputError("output", fmt::format("one case gives {}, but a sweep holds each in memory and "
                                         "takes up to {}; {}, or use yeecho run",
                                         format_bytes(output), format_bytes(largest_output),
                                         smaller_advice(cost)));
}

}  // namespace

Workload Preflight::workload_of(const Solver* solver) const {
  Workload work{.largest = *largest.at(solver).plan, .cases = 0};
  for (const CaseSize& size : cases) {
    if (size.solver != solver) continue;
    work.core_seconds += size.core_seconds;
    ++work.cases;
    if (size.ensemble) ++work.cases_in_ensembles;
  }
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
  std::mutex large_grid;  // Such a plan takes more than one thread's part of the memory.
  const double large_cells = memory_budget / memory_per_cell / static_cast<double>(threads);
  const auto plan_case = [&](const Config& one, std::size_t index) {
    std::unique_lock alone(large_grid, std::defer_lock);
    if (static_cast<double>(one.numerics.cells.value_or(0)) > large_cells) alone.lock();
    try {
      const std::shared_ptr<const CasePlan> plan = yeecho::plan_case(one, precision);
      return std::pair(size_of(one.solver, *plan), plan);
    } catch (const InputError& error) {
      throw config.locate(error, index);
    }
  };

  // Checking very many cases takes minutes and gigabytes, so the first is checked before that. The
  // merged file gives every case at least as much room as that one.
  const Config first_case = config.at(0, WithText::for_resuming);
  auto first_findings = plan_case(first_case, 0);
  require_within_limit(config.name(),
                       first_findings.first.output_bytes * static_cast<double>(count),
                       smaller_sweep_advice);

  const std::vector<std::size_t> leaders = config.ensemble_leaders();
  std::vector<std::size_t> members(count);
  for (const std::size_t index : leaders) ++members[index];
  preflight.cases.resize(count);
  preflight.seeds.resize(count);
  std::vector<std::uint32_t> checksums(count);
  std::mutex findings;
  bool transmits_pulse = false;
  bool transmits_tones = false;
  const auto rank = [&](std::size_t index) {
    const CaseSize& size = preflight.cases[index];
    return std::tuple(size.memory_bytes, size.core_seconds, count - index);
  };
  const auto check = [&](std::size_t index) {
    const Config one = index == 0 ? first_case : config.at(index, WithText::for_resuming);
    checksums[index] = checksum(one.resolved);
    if (one.warnings.empty()) preflight.seeds[index] = seeds_of(one.experiment);
    if (members[index] == 0) return;
    auto [size, plan] = index == 0 ? std::move(first_findings) : plan_case(one, index);
    if (members[index] > 1 && config.seeds_only_turbulence(index))
      size.ensemble =
          std::make_shared<const EnsemblePlan>(EnsemblePlan{index, plan->numerics(), plan->hot});
    const std::scoped_lock lock(findings);
    preflight.cases[index] = size;
    preflight.warnings.add(index, plan->warnings, members[index]);
    if (plan->cost().has_transmission)
      (one.experiment.waveform().pulse() != nullptr ? transmits_pulse : transmits_tones) = true;
    LargestCase& largest = preflight.largest[one.solver];
    if (!largest.plan || rank(index) > rank(largest.index)) largest = {index, plan};
    if (const auto own = plan->precision()) {
      Precision& known = preflight.precisions.try_emplace(one.solver, *own).first->second;
      if (known != *own) known = Precision::automatic;
    }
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

  for (std::size_t index = 0; index < count; ++index)
    preflight.cases[index] = preflight.cases[leaders[index]];
  const std::string_view every_case(reinterpret_cast<const char*>(checksums.data()),
                                    count * sizeof(std::uint32_t));
  preflight.digest = sha256_of_text(config.resolved(WithText::for_resuming).append(every_case));
  return preflight;
}

}  // namespace yeecho
