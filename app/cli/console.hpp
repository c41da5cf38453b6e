#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/hdf5/reader.hpp"
#include "solver/core/summary.hpp"
#include "solver/core/warning.hpp"

namespace yeecho {

/// What the program says. The summary goes to standard output and all else to standard error.
class Console {
 public:
  /// A quiet console prints only warnings and errors. With `as_json`, it gathers the summary for
  /// finish().
  explicit Console(bool quiet, bool as_json = false)
      : quiet_(quiet), gathered_(as_json ? std::make_shared<Gathered>() : nullptr) {}

  /// From now on, warnings with these codes are not printed.
  void ignore(const std::vector<WarningCode>& codes) { ignored_ = codes; }

  /// One line of the summary: a short topic and what there is to say about it.
  void summary(const std::string& topic, const std::string& text,
               const Quantities& quantities = {}) const;
  void summary(const Summary& lines) const;
  /// These are printed only in JSON.
  void quantities(const Quantities& quantities) const;
  void attributes(const Attributes& attributes) const;
  void name_output(const std::filesystem::path& output) const;
  /// The last line of a summary, for a file that has its name.
  void wrote(const std::filesystem::path& output) const;
  /// Prints the JSON object, if that was asked for.
  void finish() const;

  void note(std::string_view text) const;
  void warn(const Warnings& warnings) const;
  void error(std::string_view text) const;
  /// Passes on that a file which is read is partial, or stores a warning that is not ignored.
  void warn_of(const Reader& file) const;

  [[nodiscard]] bool quiet() const { return quiet_; }
  [[nodiscard]] bool is_json() const { return gathered_ != nullptr; }

 private:
  struct Gathered {
    Summary lines;
    Quantities quantities;
    Warnings warnings;
  };

  bool quiet_;
  std::shared_ptr<Gathered> gathered_;  ///< Copies of a console share it.
  std::vector<WarningCode> ignored_;
};

/// A bar with the time left, drawn on a terminal and wiped at the end. With YEECHO_PROGRESS=lines
/// it is printed as lines for another program to read, even by a quiet console.
class ProgressBar {
 public:
  explicit ProgressBar(const Console& console);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(double fraction, std::string_view detail = {});
  /// Wipes the bar. The time left is then found from the work that follows.
  void start_again();

 private:
  using Clock = std::chrono::steady_clock;
  bool as_lines_;
  bool visible_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
};

}  // namespace yeecho
