#pragma once

#include <future>
#include <system_error>

#include "solver/core/errors.hpp"

namespace yeecho {

/// Returns `start()`, which creates a thread. Throws RunError if the system refuses the thread.
template <class Start>
auto starting_thread(const Start& start) {
  try {
    return start();
  } catch (const std::system_error& error) {
    throw RunError("cannot create a thread (" + error.code().message() +
                   "); use fewer --threads, or raise the limits on processes and memory (ulimit -u "
                   "and -v)");
  }
}

/// Starts `work` on another thread, only to save time. If the system refuses the thread, `work` is
/// done when its result is asked for.
template <class Work>
auto in_background_if_possible(const Work& work) {
  try {
    return std::async(std::launch::async, work);
  } catch (const std::system_error&) {
    return std::async(std::launch::deferred, work);
  }
}

}  // namespace yeecho
