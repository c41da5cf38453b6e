#include "app/sweep/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>
#include <unordered_map>

#include "app/sweep/record.hpp"
#include "app/sweep/workers.hpp"
#include "io/hdf5/result_file.hpp"
#include "io/hdf5/sha256.hpp"
#include "solver/model/errors.hpp"
#include "solver/model/names.hpp"

namespace yeecho {
namespace {

constexpr double memory_per_cell = 140;  ///< Bytes, for a plan and its run.
constexpr double output_copies = 3;      ///< The result, its variables and their record.
constexpr double largest_output = memory_budget / output_copies;

CaseSize size_of(const Plan& plan) {
  const CellType type = plan.problem.cell_type;
  const double weight = type == CellType::o ? 1 : type == CellType::x ? 2 : 5;
  const auto nodes = static_cast<double>(plan.problem.nodes());
  const double output = result_bytes(plan);
  if (output > largest_output) {
    throw InputError(
        "output",
        fmt::format("one case gives {}, but a sweep holds each in memory and takes up to "
                    "{}; {}, or use yeecho run",
                    format_bytes(output), format_bytes(largest_output), smaller_result_advice));
  }
  return {weight * nodes * static_cast<double>(plan.schedule.expected_steps), output,
          memory_per_cell * nodes + output_copies * output};
}

/// For each case, the first one that differs from it in seeds alone.
std::vector<std::size_t> first_of_ensembles(const ConfigFile& config) {
  std::vector<std::size_t> first(config.case_count());
  std::iota(first.begin(), first.end(), 0);
  std::vector<std::size_t> others;
  for (std::size_t key = 0; key < config.swept_keys().size(); ++key) {
    const std::string path = lower_case(config.swept_keys()[key]);
    if (!path.starts_with("plasma.") || !path.ends_with(".seed")) others.push_back(key);
  }
  if (others.size() == config.swept_keys().size()) return first;

  std::unordered_map<std::string, std::size_t> ensembles;
  for (std::size_t index = 0; index < first.size(); ++index) {
    const auto values = config.swept_values(index);
    std::string name;
    for (const std::size_t key : others) {
      name += fmt::format("{:x} ", std::hash<SweptValue>()(values[key]));
    }
    first[index] = ensembles.try_emplace(name, index).first->second;
  }
  return first;
}

}  // namespace

double Survey::merged_bytes() const {
  return static_cast<double>(cases.size()) *
         std::ranges::max(cases, {}, &CaseSize::output_bytes).output_bytes;
}

Survey survey_cases(const ConfigFile& config, Precision precision, std::size_t threads,
                    const std::function<void(double)>& progress) {
  const std::size_t count = config.case_count();
  const std::vector<std::size_t> first = first_of_ensembles(config);
  std::vector<std::size_t> members(count);
  for (const std::size_t index : first) ++members[index];

  Survey survey;
  survey.cases.resize(count);
  std::vector<std::uint32_t> checksums(count);
  std::mutex findings;
  std::mutex large_grid;  // Such a plan takes more than one thread's share of the memory.
  const double large_cells = memory_budget / memory_per_cell / static_cast<double>(threads);
  const auto check = [&](std::size_t index) {
    Config one = config.at(index);
    checksums[index] = checksum(one.resolved);
    if (members[index] == 0) return;
    std::unique_lock alone(large_grid, std::defer_lock);
    if (static_cast<double>(one.spec.grid.cells.value_or(0)) > large_cells) alone.lock();
    try {
      const Plan plan = make_plan(std::move(one.spec), precision);
      survey.cases[index] = size_of(plan);
      const std::scoped_lock lock(findings);
      survey.warnings.add(index, one.warnings, members[index]);
      survey.warnings.add(index, plan.warnings, members[index]);
    } catch (const InputError& error) {
      throw InputError(config.name(),
                       fmt::format("{}; in {}", error.what(), config.describe(index)));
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

  for (std::size_t index = 0; index < count; ++index) {
    survey.cases[index] = survey.cases[first[index]];
  }
  const std::string_view every_case(reinterpret_cast<const char*>(checksums.data()),
                                    count * sizeof(std::uint32_t));
  survey.digest = sha256_of_text(config.resolved().append(every_case));
  return survey;
}

CaseRange shard_range(const Survey& survey, Shard shard) {
  // A case belongs to the share that its middle falls in.
  std::vector<double> middles;
  middles.reserve(survey.cases.size());
  double total = 0;
  for (const CaseSize& size : survey.cases) {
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
