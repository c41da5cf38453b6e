#pragma once

#include <filesystem>

namespace yeecho {

/// From now on a file-size limit or a closed pipe is an error of the write and not the end of the
/// process, and Ctrl-C or SIGTERM exits at once with status 130.
void set_up_signals();

/// From now on Ctrl-C, SIGTERM and a hang-up only ask for a stop. Call it before making an
/// OutputFile, so that no signal leaves its temporary file behind.
void defer_stop_requests();

/// While it lives, a request to stop deletes `temporary` and exits at once. It is for work that
/// has nothing to save. Requests are deferred before and after it.
class StopAtOnce {
 public:
  explicit StopAtOnce(const std::filesystem::path& temporary);
  StopAtOnce(const StopAtOnce&) = delete;
  StopAtOnce& operator=(const StopAtOnce&) = delete;
  ~StopAtOnce() { defer_stop_requests(); }
};

bool stop_requested();

/// So that a second request can be told from the first.
void forget_stop_request();

}  // namespace yeecho
