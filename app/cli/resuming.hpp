#pragma once
// What the commands say and do for a job that can be resumed. `items` names what it is made of.

#include "app/cli/console.hpp"
#include "app/cli/options.hpp"
#include "io/parts/job.hpp"

namespace yeecho {

/// The text of `--shard`, if it was given. Throws InputError.
std::optional<Shard> parse_shard(const std::optional<std::string>& given);

/// Takes in the saved items, and says how many there are.
void resume(Job& job, const char* items, const Console& console);

/// For the watch of the work: saves what a job has finished, and returns false once a stop is
/// requested. `job` may be null.
bool save_and_go_on(Job* job);

/// Saves the rest, and says what a shard has done.
void leave(Job& job, const char* items, const Console& console);

Exit report_stop(const Job& job, const char* items, const Console& console);

}  // namespace yeecho
