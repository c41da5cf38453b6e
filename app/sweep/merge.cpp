#include "app/sweep/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <queue>

#include "app/run/case_record.hpp"
#include "app/sweep/case_table.hpp"
#include "app/sweep/stack.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/threads.hpp"

namespace yeecho {
namespace {

/// Blocks small enough to stay in the cache, and large enough that HDF5's cost a call is lost.
std::vector<Range> blocks_of(const Preflight& preflight) {
  constexpr double block_bytes = 4e6;
  constexpr double label_bytes = 4e3;
  const std::size_t cases = preflight.cases.size();
  const double case_bytes = preflight.merged_bytes() / static_cast<double>(cases) + label_bytes;
  const auto length = static_cast<std::size_t>(std::max(1.0, block_bytes / case_bytes));
  std::vector<Range> blocks;
  for (std::size_t first = 0; first < cases; first += length) {
    blocks.push_back({first, std::min(first + length, cases)});
  }
  return blocks;
}

/// Does the work on what `read` gives for each block in turn. False if `go_on` stops it. Reading
/// takes longer than that work, so other threads read the next blocks, unless one case is too large
/// to share a block.
template <class Read, class Work>
bool for_each_block(const std::vector<Range>& blocks, const std::function<bool()>& go_on,
                    const Read& read, const Work& work) {
  const std::size_t at_once = blocks.front().end > 1 ? 4 : 1;
  std::queue<std::future<std::invoke_result_t<Read, Range>>> reading;
  auto next = blocks.begin();
  for (std::size_t done = 0; done < blocks.size(); ++done) {
    for (; next != blocks.end() && reading.size() < at_once; ++next)
      reading.push(in_background_if_possible([&read, range = *next] { return read(range); }));
    work(reading.front().get());
    reading.pop();
    if (!go_on()) return false;
  }
  return true;
}

}  // namespace

void write_swept_values(Writer& writer, const ConfigFile& config,
                        const std::vector<std::string>& groups) {
  for (Variable& variable : swept_variables(config)) {
    const std::string key = variable.label.path;
    for (const std::string& group : groups) {
      variable.label.path = fmt::format("{}/{}", group, key);
      writer.write(variable);
    }
  }
}

std::optional<Merged> merge(const Sweep& sweep, const Job& job, const Failures& failures,
                            const OutputFile& output, const std::function<bool(double)>& progress) {
  const ConfigFile& config = sweep.config;
  const std::size_t cases = config.case_count();
  const std::vector<Range> blocks = blocks_of(sweep.preflight);
  double blocks_done = 0;
  const auto go_on = [&] {
    return progress(++blocks_done / 2 / static_cast<double>(blocks.size()));
  };

  Merged merged;
  Stack stack;
  CaseTable table(cases, failures);

  const auto read = [&](Range block) { return sweep.held->take(block, job.parts()); };
  const auto measure = [&](HeldRecords::Records records) {
    for (auto& [index, record] : records) {
      stack.measure(record.variables);
      table.add(index, record.attributes);
      const auto error = record.attributes.find("verified_error");
      merged.warnings.add(index, record.warnings, 1,
                          error == record.attributes.end() ? 0 : std::get<double>(error->second));
      sweep.held->hold(index, std::move(record));
    }
  };
  if (!for_each_block(blocks, go_on, read, measure)) return std::nullopt;

  Writer writer(output);
  const std::string swept_keys = fmt::to_string(fmt::join(config.swept_keys(), " "));
  stack.declare(writer, cases, swept_keys);
  const auto gather = [&](Range block) { return stack.gather(block, read(block)); };
  const auto write = [&](auto pieces) { Stack::write(writer, std::move(pieces)); };
  if (!for_each_block(blocks, go_on, gather, write)) return std::nullopt;
  writer.write(index_scale("/case", "case", cases));
  for (Variable& column : table.variables()) {
    // A swept key, such as `solver`, has its dataset already.
    if (std::ranges::count(config.swept_keys(),
                           column.label.path.substr(column.label.path.rfind('/') + 1)) != 0)
      continue;
    column.label.coordinates = swept_keys;
    writer.write(column);
  }
  std::vector<std::string> groups = stack.groups();
  groups.emplace_back("/cases");
  write_swept_values(writer, config, groups);
  merged.totals = table.totals();
  merged.totals["fingerprint"] = job.fingerprint();
  writer.set_attributes("/", merged.totals);
  WarningTally stored = merged.warnings;
  for (const auto& [index, reason] : failures) stored.add(index, {failure_warning(reason)});
  writer.write_provenance(config.resolved(), stored.lines(config));
  writer.close();
  return merged;
}

}  // namespace yeecho
