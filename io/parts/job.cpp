#include "io/parts/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/hdf5/reader.hpp"
#include "io/hdf5/sha256.hpp"
#include "io/hdf5/writer.hpp"

namespace yeecho {
namespace {

// Each part costs a sync and a file, so quick items are gathered, up to one of these.
constexpr double part_seconds = 0.25;
constexpr std::size_t part_bytes = 8'000'000;

/// An item belongs to the shard that its middle falls in.
Range range_of(Shard shard, std::span<const double> work) {
  std::vector<double> middles;
  middles.reserve(work.size());
  double total = 0;
  for (const double one : work) {
    middles.push_back(total + one / 2);
    total += one;
  }
  const auto start_of = [&](std::size_t index) {
    const double before = total * (static_cast<double>(index) / static_cast<double>(shard.count));
    return static_cast<std::size_t>(std::ranges::lower_bound(middles, before) - middles.begin());
  };
  return {start_of(shard.index),
          shard.index + 1 == shard.count ? work.size() : start_of(shard.index + 1)};
}

}  // namespace

Job::Job(std::filesystem::path output, const std::string& identity, std::span<const double> work,
         std::optional<Shard> shard)
    : output_(std::move(output)),
      fingerprint_(
          sha256_of_text(fmt::format("{} {} {}", identity, yeecho_version(), record_layout))),
      shard_(shard),
      range_(range_of(shard.value_or(Shard{}), work)),
      parts_(output_, fingerprint_) {}

Job::~Job() {
  try {
    save();
  } catch (const std::exception&) {
    return;  // The error that ended the work is the one to report.
  }
}

Warnings Job::resume() { return parts_.scan(shard_ ? range_ : Range{0, SIZE_MAX}); }

std::vector<std::size_t> Job::missing() const {
  std::vector<std::size_t> items;
  for (std::size_t item = range_.first; item < range_.end; ++item) {
    if (!parts_.has(item)) items.push_back(item);
  }
  return items;
}

bool Job::has_made(const std::filesystem::path& file) const {
  try {
    return Reader(file).text_attribute("/", "fingerprint") == fingerprint_;
  } catch (const InputError&) {
    return false;
  }
}

void Job::keep(std::size_t item, const CaseRecord& record) {
  std::string bytes = encode(record);
  std::unique_lock lock(mutex_);
  const bool is_full = (unsaved_bytes_ += bytes.size()) > part_bytes;
  unsaved_.emplace(item, std::move(bytes));
  lock.unlock();
  if (is_full) save();
}

void Job::save_if_due() {
  std::unique_lock lock(mutex_);
  if (unsaved_.empty() || since_saving_.seconds() < part_seconds) return;
  lock.unlock();
  save();
}

void Job::save() {
  std::unique_lock lock(mutex_);
  const EncodedItems items = std::exchange(unsaved_, {});
  unsaved_bytes_ = 0;
  since_saving_ = {};
  lock.unlock();
  parts_.add(items);
}

SegmentData Job::recall(std::size_t key) const {
  SegmentData data;
  auto records = parts_.read({key, key + 1});
  for (Variable& list : records.at(key).variables)
    data.push_back(std::get<std::vector<double>>(std::move(list.values)));
  return data;
}

void Job::keep(std::size_t key, SegmentData data) {
  CaseRecord record;
  for (std::vector<double>& list : data) record.variables.push_back(series({}, std::move(list)));
  keep(key, record);
}

void Job::discard() {
  unsaved_.clear();
  parts_.discard();
}

void Job::finish() {
  discard();
  if (const auto partial = partial_name(output_); has_made(partial))
    std::filesystem::remove(partial);
}

}  // namespace yeecho
