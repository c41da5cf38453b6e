#pragma once
// The step blocks that the threads of a sweep want a GPU to take. A batch thins out as its cases
// end, so the blocks of all batches wait in one queue, and each launch is filled from its front.

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace yeecho::fdtd {

/// A Block has a `load`, its fraction of one launch, and a `key`. Equal keys can share a launch.
///
/// The oldest batch goes first. If all took turns they would end together, and the device would be
/// idle while the host prepares the next ones.
template <class Block>
class BlockQueue {
 public:
  /// Steps the blocks, and calls `stepped` as soon as the device is done with them.
  using Launch =
      std::function<void(const std::vector<const Block*>&, const std::function<void()>& stepped)>;

  /// For a new batch.
  [[nodiscard]] std::uint64_t next_ticket() { return tickets_++; }

  /// Returns when all these blocks are stepped. Meanwhile, this thread may launch those of others.
  /// If a launch throws, every thread that had a block in it throws the same.
  void step(std::uint64_t ticket, std::span<const Block> blocks, const Launch& launch) {
    Owner owner{ticket, blocks.size()};
    std::unique_lock lock(mutex_);
    auto place = std::ranges::find_if(
        waiting_, [ticket](const Entry& entry) { return entry.owner->ticket > ticket; });
    for (const Block& block : blocks) place = waiting_.insert(place, {&block, &owner}) + 1;
    changed_.notify_all();
    while (owner.unfinished > 0) {
      // A thread whose launch has failed may not be able to make another.
      if (owner.error) withdraw(owner);
      const std::vector<Entry> taken = owner.error ? std::vector<Entry>() : take();
      if (!taken.empty()) {
        run(taken, launch, owner, lock);
      } else if (owner.unfinished > 0) {
        changed_.wait(lock);
      }
    }
    if (owner.error) std::rethrow_exception(owner.error);
  }

 private:
  struct Owner {
    std::uint64_t ticket;
    std::size_t unfinished;
    std::exception_ptr error = {};
  };
  struct Entry {
    const Block* block;
    Owner* owner;
  };

  void withdraw(Owner& owner) {
    owner.unfinished -=
        std::erase_if(waiting_, [&](const Entry& entry) { return entry.owner == &owner; });
  }

  /// The next launch. While the device is busy, only a full one is worth starting.
  std::vector<Entry> take() {
    constexpr int most_under_way = 3;  // That covers the time which a thread takes to wake.
    if (under_way_ >= most_under_way) return {};
    constexpr double whole = 1 + 1e-9;
    std::vector<Entry> taken;
    std::deque<Entry> left;
    double load = 0;
    for (const Entry& entry : waiting_) {
      const bool is_alike = entry.block->key == waiting_.front().block->key;
      if (is_alike) load += entry.block->load;
      is_alike && (taken.empty() || load <= whole) ? taken.push_back(entry) : left.push_back(entry);
    }
    if (under_way_ > 0 && load < 2 - whole) return {};
    waiting_ = std::move(left);
    return taken;
  }

  void run(const std::vector<Entry>& taken, const Launch& launch, Owner& launcher,
           std::unique_lock<std::mutex>& lock) {
    std::vector<const Block*> blocks(taken.size());
    std::ranges::transform(taken, blocks.begin(), &Entry::block);
    ++under_way_;
    lock.unlock();
    bool has_stepped = false;
    const auto stepped = [&] {
      const std::scoped_lock again(mutex_);
      if (!std::exchange(has_stepped, true)) --under_way_;
      changed_.notify_all();
    };
    std::exception_ptr error;
    try {
      launch(blocks, stepped);
    } catch (...) {
      error = std::current_exception();
    }
    stepped();
    lock.lock();
    if (error) launcher.error = error;
    for (const Entry& entry : taken) {
      --entry.owner->unfinished;
      if (error) entry.owner->error = error;
    }
    changed_.notify_all();
  }

  std::atomic<std::uint64_t> tickets_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> waiting_;
  int under_way_ = 0;  ///< The launches that the device has not finished.
};

}  // namespace yeecho::fdtd
