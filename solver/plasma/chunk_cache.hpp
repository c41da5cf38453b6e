#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

namespace yeecho {

/// The first chunks of filtered noise that were made for a turbulence. Planning and checking a case
/// sample its plasma on several grids, which all need the same chunks. Threads may share it.
class ChunkCache {
 public:
  /// All that a chunk depends on: the seed, the spectrum, the time slice and the place.
  using Key = std::tuple<std::uint64_t, std::array<double, 3>, std::int64_t, std::int64_t>;

  std::vector<double> get(const Key& key, const std::function<std::vector<double>()>& make);

 private:
  std::mutex mutex_;
  std::map<Key, std::vector<double>> chunks_;
  std::size_t values_ = 0;
};

}  // namespace yeecho
