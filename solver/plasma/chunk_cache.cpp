#include "solver/plasma/chunk_cache.hpp"

namespace yeecho {

std::vector<double> ChunkCache::get(const Key& key,
                                    const std::function<std::vector<double>()>& make) {
  // A sweep holds hundreds of cases at once. This is 2000 Gaussian correlation lengths.
  constexpr std::size_t most_values = 16'000;
  std::unique_lock lock(mutex_);
  if (const auto known = chunks_.find(key); known != chunks_.end()) return known->second;
  lock.unlock();
  std::vector<double> chunk = make();
  lock.lock();
  if (values_ + chunk.size() <= most_values && chunks_.emplace(key, chunk).second)
    values_ += chunk.size();
  return chunk;
}

}  // namespace yeecho
