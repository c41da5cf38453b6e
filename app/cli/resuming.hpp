#pragma once
// What lets a long run go on after a kill, or run on several machines.

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "app/sweep/segment_store.hpp"

namespace yeecho {

/// The text of `--shard`. Throws InputError.
Shard parse_shard(const std::string& text);

/// Takes in the stored segments of `range`, and says how many there are.
void resume(SegmentStore& store, CaseRange range, const Console& console);

/// Reports the progress, saves finished segments, and returns false once a stop is requested.
std::function<bool(double)> saving_watch(SegmentStore* store, ProgressBar& bar);

/// Steps one shard's segments, and leaves them in the store.
Exit run_shard(const fdtd::Segments& segments, Shard shard, SegmentStore& store,
               const fdtd::Backend& backend, int threads, const Console& console);

}  // namespace yeecho
