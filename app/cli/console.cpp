#include "app/cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "solver/core/warning_text.hpp"

namespace yeecho {
namespace {

constexpr const char* wipe_line = "\r\x1b[K";

/// Unlike fmt::print it does not throw, so a closed pipe cannot end a run.
void put(std::FILE* stream, const std::string& text) { std::fputs(text.c_str(), stream); }

std::string_view progress_setting() {
  const char* setting = std::getenv("YEECHO_PROGRESS");
  return setting != nullptr ? setting : "";
}

}  // namespace

void Console::summary(std::string_view topic, std::string_view text) const {
  if (!quiet_) put(stdout, fmt::format("{:<11}{}\n", topic, text));
}

void Console::note(std::string_view text) const {
  if (!quiet_) put(stderr, fmt::format("{}\n", text));
}

void Console::warn(const Warnings& warnings) const {
  for (const auto& warning : without(warnings, ignored_))
    put(stderr, fmt::format("warning: {}\n", coded_line(warning)));
}

void Console::error(std::string_view text) const { put(stderr, fmt::format("error: {}\n", text)); }

ProgressBar::ProgressBar(const Console& console)
    : as_lines_(progress_setting() == "lines"),
      visible_(as_lines_ ||
               (progress_setting() != "off" && !console.quiet() && ::isatty(STDERR_FILENO) == 1)) {}

ProgressBar::~ProgressBar() {
  if (!as_lines_ && drawn_ != start_) std::fputs(wipe_line, stderr);
}

void ProgressBar::show(double fraction, std::string_view detail) {
  const auto now = Clock::now();
  if (!visible_ || now - drawn_ < std::chrono::milliseconds(100)) return;
  drawn_ = now;
  fraction = std::clamp(fraction, 0.0, 1.0);
  constexpr std::size_t width = 24;
  const std::string bar(static_cast<std::size_t>(fraction * width), '#');
  std::string line = fmt::format("[{:<{}}] {:3.0f}%", bar, width, std::floor(100 * fraction));
  if (!detail.empty()) line += fmt::format("  {}", detail);
  if (fraction > 0) {
    const double elapsed = std::chrono::duration<double>(now - start_).count();
    line += fmt::format("  {} left", format_duration(std::ceil(elapsed * (1 / fraction - 1))));
  }
  put(stderr, as_lines_ ? "progress: " + line + "\n" : wipe_line + line);
}

std::string format_si(double value, std::string_view unit) {
  constexpr std::array prefixes{"f", "p", "n", "µ", "m", "", "k", "M", "G", "T"};
  constexpr double unprefixed = 5;
  if (value == 0 || !std::isfinite(value)) return fmt::format("{} {}", value, unit);
  const double thousands = std::clamp(std::floor(std::log10(std::abs(value) / 0.9995) / 3),
                                      -unprefixed, prefixes.size() - 1 - unprefixed);
  return fmt::format("{:.3g} {}{}", value / std::pow(1000, thousands),
                     prefixes.at(static_cast<std::size_t>(thousands + unprefixed)), unit);
}

std::string format_duration(double seconds) {
  if (seconds < 99.5) return fmt::format("{:.2g} s", seconds);
  if (seconds < 99.5 * 60) return fmt::format("{:.2g} min", seconds / 60);
  if (seconds < 99.5 * 3600) return fmt::format("{:.2g} h", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86400);
}

}  // namespace yeecho
