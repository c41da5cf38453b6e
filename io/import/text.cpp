#include "io/import/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>
#include <system_error>

#include "io/config/file_kind.hpp"
#include "io/limits.hpp"

namespace yeecho::importing {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number value{};
  const char* end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(end - text.size(), end, value);
  if (failure != std::errc{} || stop != end) return std::nullopt;
  return value;
}

}  // namespace

TextFile read_text_file(const std::string& path, std::string_view wanted) {
  if (const auto kind = file_kind(path))
    throw InputError(path, fmt::format("is {}, but {}", *kind, wanted));
  std::ifstream stream(path, std::ios::binary);
  TextFile file{path, {}};
  // In pieces, since a pipe has no size to ask for.
  std::array<char, 65536> piece{};
  while (stream.read(piece.data(), piece.size()) || stream.gcount() > 0) {
    const auto count = static_cast<std::size_t>(stream.gcount());
    if (file.text.size() + count > limits::import_bytes) {
      throw InputError(path, fmt::format("is larger than the limit of {} MB; is it the right file?",
                                         limits::import_bytes / 1'000'000));
    }
    file.text.append(piece.data(), count);
  }
  if (!stream.eof()) {
    throw InputError(path, "cannot be read: " + std::generic_category().message(errno));
  }
  return file;
}

std::size_t line_length(std::string_view text) {
  return std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
}

Lines::Lines(const TextFile& file, Measure measure)
    : name_(file.name), measure_(measure), rest_(file.text) {
  if (rest_.substr(0, 32).find('\0') != std::string_view::npos) {
    throw InputError(
        file.name, "is binary or UTF-16; save it as plain UTF-8 text (from a spreadsheet, as CSV)");
  }
}

bool Lines::next() {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";  // Joined files have several.
  number_ += std::ranges::count(line_, '\n');
  while (!rest_.empty()) {
    if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
    line_ = rest_.substr(0, measure_(rest_));
    rest_.remove_prefix(line_.size());
    if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    ++number_;
    if (!trimmed(line_).empty()) return true;
  }
  line_ = {};
  return false;
}

std::string Lines::place() const { return fmt::format("{}: line {}", name_, number_); }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_word(std::string_view& text) {
  text = trimmed(text);
  const std::string_view word(text.begin(), std::ranges::find_if(text, is_blank));
  text.remove_prefix(word.size());
  return word;
}

std::optional<double> to_number(std::string_view text) {
  if (text.size() > 64) return std::nullopt;
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::optional<double> value = parse_whole<double>(text);
  if (!value) {
    std::string spelled = lower_case(text);
    std::ranges::replace(spelled, 'd', 'e');
    // Fortran drops the letter from an exponent of three digits.
    const std::size_t sign = spelled.find_last_of("+-");
    if (sign != std::string::npos && sign + 4 == spelled.size() && spelled.find('.') < sign &&
        spelled.find('e') == std::string::npos) {
      spelled.insert(sign, "e");
    }
    value = parse_whole<double>(spelled);
  }
  return value && std::isfinite(*value) ? value : std::nullopt;
}

double number_at(const Lines& lines, std::string_view text, std::string_view what) {
  if (const auto value = to_number(text)) return *value;
  if (text.empty()) throw lines.error(fmt::format("{} is missing; fill it in", what));
  throw lines.error(fmt::format("{} is {}, which is not a finite number", what, in_quotes(text)));
}

std::optional<std::size_t> to_count(std::string_view text) {
  return parse_whole<std::size_t>(text);
}

}  // namespace yeecho::importing
