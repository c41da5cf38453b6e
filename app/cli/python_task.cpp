#include "app/cli/python_task.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>
#include <utility>

#include "app/cli/signals.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/progress.hpp"

namespace yeecho {
namespace {

constexpr int python_unfit = 3;

// The package beside the program comes first, and the working directory is never searched.
// In a wheel there is none beside it, and Python finds the installed one.
constexpr const char* bootstrap = R"(
import importlib, os, sys
os.environ["YEECHO"] = sys.argv[1]
os.environ.setdefault("HDF5_USE_FILE_LOCKING", "FALSE")
sys.path[:] = [sys.argv[2]] + [folder for folder in sys.path if folder]
if sys.version_info < (3, 10): sys.exit(3)
try:
    from yeecho.task import report
    main = importlib.import_module(sys.argv[3]).main
except ImportError: sys.exit(3)
sys.exit(report(main, *sys.argv[4:]))
)";

/// A distribution's packages belong to the system's Python, whichever one is first on the path.
std::vector<std::string> pythons() {
  const char* named = std::getenv("YEECHO_PYTHON");
  if (named != nullptr && *named != '\0') return {named};
  return {"python3", "/usr/bin/python3"};
}

/// Returns the exit status, which is `python_unfit` if it cannot be started.
int run_python(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  // Python would print a traceback for an early Ctrl-C. So it gets every request to stop as
  // SIGTERM.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGINT);
  posix_spawnattr_t settings;
  posix_spawnattr_init(&settings);
  posix_spawnattr_setsigmask(&settings, &blocked);
  posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, arguments[0], nullptr, &settings, arguments.data(), environ);
  posix_spawnattr_destroy(&settings);
  if (failure != 0) return python_unfit;
  int status = 0;
  pid_t ended = 0;
  for (bool is_told = false; (ended = waitpid(child, &status, WNOHANG)) == 0;) {
    if (stop_requested() && !std::exchange(is_told, true)) kill(child, SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return ended == child && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

}  // namespace

Exit run_python_task(const PythonTask& task, const std::filesystem::path& input,
                     const OutputOptions& output, const Console& console) {
  defer_stop_requests();
  OutputFile file(output.path, output.existing());

  const auto program = std::filesystem::canonical("/proc/self/exe");
  const auto package = program.parent_path().parent_path() / "share/yeecho/python";
  for (const std::string& python : pythons()) {
    std::vector<std::string> words{python,  "-c",        bootstrap, program,
                                   package, task.module, input,     file.temporary()};
    words.insert(words.end(), task.arguments.begin(), task.arguments.end());
    const int status = run_python(std::move(words));
    if (stop_requested()) throw Stopped();
    if (status == python_unfit) continue;
    if (status == static_cast<int>(Exit::bad_input)) return Exit::bad_input;
    if (status != 0)
      throw RunError(fmt::format("{} could not write {}", python, file.name().string()));
    file.commit();
    console.wrote(file.name());
    return Exit::done;
  }
  const std::string way_out =
      std::filesystem::exists(package / "yeecho")
          ? task.install
          : fmt::format("run `pip install '.{}'` in yeecho's source folder", task.extra);
  throw RunError(fmt::format(
      "{} needs Python 3.10 or later with the yeecho package, {}, "
      "and did not find them in {}; {}, or name a Python that has them in YEECHO_PYTHON",
      task.command, task.needs, fmt::join(pythons(), " or "), way_out));
}

}  // namespace yeecho
