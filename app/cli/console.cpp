#include "app/cli/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "io/config/quote.hpp"
#include "io/hdf5/output_file.hpp"
#include "io/hdf5/writer.hpp"
#include "solver/core/warning_text.hpp"

namespace yeecho {
namespace {

constexpr const char* wipe_line = "\r\x1b[K";

/// Unlike fmt::print it does not throw, so a closed pipe cannot end a run.
void put(std::FILE* stream, const std::string& text) { std::fputs(as_utf8(text).c_str(), stream); }

std::string_view progress_setting() {
  const char* setting = std::getenv("YEECHO_PROGRESS");
  return setting != nullptr ? setting : "";
}

}  // namespace

void Console::summary(const std::string& topic, const std::string& text,
                      const Quantities& quantities) const {
  this->quantities(quantities);
  if (gathered_) return gathered_->lines.push_back({topic, text});
  if (!quiet_) put(stdout, fmt::format("{:<11}{}\n", topic, text));
}

void Console::summary(const Summary& lines) const {
  for (const auto& [topic, text, quantities] : lines) summary(topic, text, quantities);
}

void Console::quantities(const Quantities& quantities) const {
  if (gathered_) std::ranges::copy(quantities, std::back_inserter(gathered_->quantities));
}

void Console::attributes(const Attributes& attributes) const {
  for (const auto& attribute : attributes)
    std::visit([&](const auto& value) { quantities({{attribute.first, value}}); },
               attribute.second);
}

void Console::name_output(const std::filesystem::path& output) const {
  quantities({{"output", output.string()}, {"output_bytes", std::filesystem::file_size(output)}});
}

void Console::wrote(const std::filesystem::path& output) const {
  name_output(output);
  const auto bytes = static_cast<double>(std::filesystem::file_size(output));
  summary("wrote", fmt::format("{} ({})", output.string(), format_bytes(bytes)));
}

void Console::finish() const {
  if (!gathered_) return;
  using Json = nlohmann::ordered_json;
  Json all = {{"yeecho_version", yeecho_version()}};
  for (auto [name, quantity] : gathered_->quantities) {
    std::ranges::replace(name, '.', '/');
    Json& place = all[Json::json_pointer("/" + name)];
    std::visit([&](const auto& value) { place = value; }, quantity);
  }
  Json& warnings = all["warnings"] = Json::array();
  for (const auto& [code, key, text] : gathered_->warnings)
    warnings.push_back({{"code", code.name()}, {"key", key}, {"text", text}});
  Json& texts = all["text"] = Json::object();
  std::string topic;
  for (const SummaryLine& line : gathered_->lines) {
    if (!line.topic.empty()) topic = line.topic;
    texts[topic] =
        texts.contains(topic) ? texts[topic].get<std::string>() + "\n" + line.text : line.text;
  }
  put(stdout, all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

void Console::note(std::string_view text) const {
  if (!quiet_) put(stderr, fmt::format("{}\n", text));
}

void Console::warn(const Warnings& warnings) const {
  for (const auto& warning : without(warnings, ignored_)) {
    put(stderr, fmt::format("warning: {}\n", coded_line(warning)));
    if (gathered_) gathered_->warnings.push_back(warning);
  }
}

void Console::warn_of(const Reader& file) const {
  if (const auto status = file.text_attribute("/", "status"); status && *status != "complete") {
    return warn({{"stopped", file.name(),
                  fmt::format("is partial, with the status {}; its /warnings say why", *status)}});
  }
  std::istringstream lines(file.has("/warnings") ? file.text("/warnings") : "");
  for (std::string line; std::getline(lines, line);) {
    if (!has_code(line, ignored_)) note(file.name() + " has a warning of its own: " + line);
  }
}

void Console::error(std::string_view text) const { put(stderr, fmt::format("error: {}\n", text)); }

ProgressBar::ProgressBar(const Console& console)
    : as_lines_(progress_setting() == "lines"),
      visible_(as_lines_ ||
               (progress_setting() != "off" && !console.quiet() && ::isatty(STDERR_FILENO) == 1)) {}

ProgressBar::~ProgressBar() { start_again(); }

void ProgressBar::start_again() {
  if (!as_lines_ && drawn_ != start_) std::fputs(wipe_line, stderr);
  start_ = drawn_ = Clock::now();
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

}  // namespace yeecho
