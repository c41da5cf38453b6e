#include "app/sweep/held_records.hpp"

namespace yeecho {
namespace {

/// This is about 120 MB.
constexpr std::size_t most_held_values = 15'000'000;

/// A label takes as much room as some tens of numbers.
std::size_t values_in(const CaseRecord& record) {
  std::size_t values = 20 * record.attributes.size();
  for (const Variable& variable : record.variables) values += 50 + element_count(variable.shape);
  return values;
}

}  // namespace

void HeldRecords::hold(std::size_t index, CaseRecord record) {
  const std::scoped_lock lock(mutex_);
  if (values_ + values_in(record) > most_held_values) return;
  values_ += values_in(record);
  records_.emplace(index, std::move(record));
}

HeldRecords::Records HeldRecords::take(Range block, const PartStore& parts) {
  Records taken;
  std::unique_lock lock(mutex_);
  for (std::size_t index = block.first; index < block.end; ++index) {
    auto entry = records_.extract(index);
    if (entry) values_ -= values_in(taken.insert(std::move(entry)).position->second);
  }
  lock.unlock();
  if (taken.size() == block.size()) return taken;
  return parts.read(block);
}

}  // namespace yeecho
