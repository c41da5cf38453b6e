#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "solver/core/warning.hpp"

namespace yeecho {

/// What the program says. The summary goes to standard output and all else to standard error.
class Console {
 public:
  /// A quiet console prints only warnings and errors.
  explicit Console(bool quiet) : quiet_(quiet) {}

  /// From now on, warnings with these codes are not printed.
  void ignore(const std::vector<WarningCode>& codes) { ignored_ = codes; }

  /// One line of the summary: a short topic and what there is to say about it.
  void summary(std::string_view topic, std::string_view text) const;
  void note(std::string_view text) const;
  void warn(const Warnings& warnings) const;
  void error(std::string_view text) const;

  [[nodiscard]] bool quiet() const { return quiet_; }

 private:
  bool quiet_;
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

 private:
  using Clock = std::chrono::steady_clock;
  bool as_lines_;
  bool visible_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
};

/// Three digits and an SI prefix, such as "50 GHz".
std::string format_si(double value, std::string_view unit);

/// Such as "0.25 s", "12 min" or "3.5 h".
std::string format_duration(double seconds);

}  // namespace yeecho
