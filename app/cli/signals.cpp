#include "app/cli/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>
#include <tuple>

#include "app/cli/options.hpp"

namespace yeecho {
namespace {

// A signal handler can reach nothing but a static variable.
std::atomic<bool> stop_flag = false;
std::atomic<const char*> file_to_delete = nullptr;

void on_stop_signals(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
  if (std::signal(SIGHUP, handler) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Under nohup.
}

}  // namespace

void set_up_signals() {
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  on_stop_signals([](int) { ::_exit(static_cast<int>(Exit::interrupted)); });
}

void defer_stop_requests() {
  on_stop_signals([](int) { stop_flag = true; });
}

StopAtOnce::StopAtOnce(const std::filesystem::path& temporary) {
  const auto stop = [](int) {
    constexpr std::string_view note = "interrupted; nothing was written\n";
    ::unlink(file_to_delete);
    std::ignore = ::write(STDERR_FILENO, note.data(), note.size());
    ::_exit(static_cast<int>(Exit::interrupted));
  };
  file_to_delete = temporary.c_str();
  on_stop_signals(stop);
  if (stop_flag) stop(SIGINT);
}

bool stop_requested() { return stop_flag; }

void forget_stop_request() { stop_flag = false; }

}  // namespace yeecho
