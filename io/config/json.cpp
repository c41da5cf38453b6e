#include "io/config/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <system_error>

#include "io/config/file_kind.hpp"
#include "io/limits.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/names.hpp"

namespace yeecho::config {
namespace {

void check_size(std::size_t bytes) {
  if (bytes <= limits::config_bytes) return;
  throw InputError(fmt::format("is larger than the limit of {} MB; thin out its tables",
                               limits::config_bytes / 1'000'000));
}

/// The way out of a syntax error, from the text up to and including the character at fault.
std::string advice(std::string_view before, std::string_view rest) {
  if (lower_case(rest.substr(0, 3)) == "nan" || before.ends_with("na") ||
      lower_case(rest.substr(0, 3)) == "inf") {
    return "; NaN and infinity cannot be used, so remove that entry";
  }
  if (rest.starts_with('#')) return "; start a comment with //";
  if (rest.starts_with('\'') || (!rest.empty() && (rest[0] & 0x80) != 0)) {
    return "; write text in straight double quotes, and save the file as UTF-8";
  }
  before.remove_suffix(before.empty() ? 0 : 1);
  const std::size_t last = before.find_last_not_of(" \t\r\n");
  if ((rest.starts_with('}') || rest.starts_with(']')) && last != std::string_view::npos &&
      before[last] == ',') {
    return "; remove the comma before it";
  }
  return "";
}

/// Builds the tree from the parser's events. The library's own builder lets a repeated key replace
/// the first, and has no limits.
class Builder final : public nlohmann::json_sax<Json> {
 public:
  explicit Builder(std::string_view text) : text_(text), open_(1) {}

  Json take() { return std::move(open_.front().values.front()); }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t&) override { return add(value); }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open(false); }
  bool start_array(std::size_t) override { return open(true); }

  bool string(string_t& value) override {
    count(others_, limits::config_keys, "keys, strings, lists and objects");
    return add(value);
  }

  bool key(string_t& name) override {
    count(others_, limits::config_keys, "keys, strings, lists and objects");
    Container& object = open_.back();
    const auto [first, fresh] = object.seen.try_emplace(lower_case(name), object.keys.size());
    if (!fresh) {
      const std::string& earlier = object.keys[first->second];
      fail(fmt::format("the key {} is repeated{}; keep one", in_quotes(name),
                       earlier == name ? "" : ", as " + in_quotes(earlier) + " in another case"));
    }
    object.keys.push_back(name);
    return true;
  }

  bool end_object() override {
    Container done = close();
    Json::object_t members;
    members.reserve(done.keys.size());
    for (std::size_t i = 0; i < done.keys.size(); ++i) {
      members.emplace_back(std::move(done.keys[i]), std::move(done.values[i]));
    }
    return add(std::move(members));
  }

  bool end_array() override { return add(std::move(close().values)); }

  bool parse_error(std::size_t position, const std::string&, const Json::exception& e) override {
    const std::size_t at = std::min(std::max<std::size_t>(position, 1) - 1, text_.size());
    const std::string_view before = text_.substr(0, at);
    const std::size_t line_start = before.rfind('\n') + 1;
    std::string_view what = e.what();
    what = what.substr(0, std::min<std::size_t>(what.find("; last read"), 300));
    const std::size_t dash = what.find(" - ");
    what.remove_prefix(dash == std::string_view::npos ? what.find("] ") + 2 : dash + 3);
    const Container& inner = open_.back();
    fail(fmt::format("{}line {}, column {}: not valid JSON near {}: {}{}",
                     inner.is_list ? fmt::format("row {}, ", inner.values.size() + 1) : "",
                     std::ranges::count(before, '\n') + 1, at - line_start + 1,
                     in_quotes(text_.substr(at - std::min<std::size_t>(at - line_start, 15),
                                            std::min<std::size_t>(at - line_start, 15) + 1)),
                     what, advice(text_.substr(0, at + 1), text_.substr(at))));
  }

 private:
  struct Container {
    bool is_list = false;
    std::vector<std::string> keys;
    Json::array_t values;
    std::map<std::string, std::size_t> seen;  ///< Keys in lower case, and their places.
  };

  bool add(Json value) {
    count(values_, limits::config_values, "values");
    open_.back().values.push_back(std::move(value));
    return true;
  }

  bool open(bool is_list) {
    count(others_, limits::config_keys, "keys, strings, lists and objects");
    if (open_.size() > limits::nesting) {
      throw InputError(
          fmt::format("lists and objects nest deeper than the limit of {}; look for "
                      "brackets that are not closed",
                      limits::nesting));
    }
    open_.emplace_back().is_list = is_list;
    return true;
  }

  Container close() {
    Container done = std::move(open_.back());
    open_.pop_back();
    return done;
  }

  void count(std::size_t& total, std::size_t limit, const char* what) const {
    if (++total > limit) {
      fail(fmt::format("the file passes the limit of {} {}; thin out its tables, or use a range",
                       limit, what));
    }
  }

  /// Throws, naming the key whose value is being read.
  [[noreturn]] void fail(const std::string& problem) const {
    std::vector<std::string> path;
    for (const Container& level : open_) {
      if (level.keys.size() > level.values.size()) path.push_back(level.keys.back().substr(0, 80));
      if (level.is_list && &level != &open_.back()) {
        path.push_back(std::to_string(level.values.size()));
      }
    }
    if (path.empty()) throw InputError(problem);
    throw InputError(fmt::format("{}", fmt::join(path, ".")), problem);
  }

  std::string_view text_;
  std::vector<Container> open_;  ///< The first holds the document.
  std::size_t values_ = 0;
  std::size_t others_ = 0;
};

void write(const Json& value, std::size_t depth, std::string& text) {
  if (!value.is_structured() || value.empty() || (value.is_array() && !value[0].is_object())) {
    text += compact(value);
    return;
  }
  text += value.is_object() ? '{' : '[';
  for (auto member = value.begin(); member != value.end(); ++member) {
    text.append(member == value.begin() ? "\n" : ",\n").append(2 * depth + 2, ' ');
    if (value.is_object()) text.append(compact(member.key())).append(": ");
    write(*member, depth + 1, text);
  }
  text.append("\n").append(2 * depth, ' ') += value.is_object() ? '}' : ']';
}

}  // namespace

std::string read_text(std::istream& stream) {
  std::string text;
  std::array<char, 1 << 16> block{};
  while (stream) {
    stream.read(block.data(), block.size());
    text.append(block.data(), stream.gcount());
    check_size(text.size());
  }
  if (!stream.eof()) {
    throw InputError(
        fmt::format("cannot be read: {}; check the path", std::generic_category().message(errno)));
  }
  return text;
}

std::string read_text(const std::filesystem::path& path) {
  if (const auto kind = file_kind(path); kind && kind != json_kind)
    throw InputError(fmt::format("is {}; give a config, as JSON", *kind));
  std::ifstream file(path, std::ios::binary);
  return read_text(file);
}

Json parse_json(std::string_view text) {
  check_size(text.size());
  // The parser would take a zero byte for the end of the text.
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(
        "is not UTF-8 text, as it holds zero bytes; give a config, not a result, as JSON saved in "
        "UTF-8");
  }
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw InputError("is empty; it should hold a JSON object");
  }
  // The parser's own error message spells each of these out, several times over.
  if (std::ranges::count_if(text, [](unsigned char c) { return c < ' '; }) >
      limits::config_breaks) {
    throw InputError(fmt::format("passes the limit of {} line breaks and tabs; remove some",
                                 limits::config_breaks));
  }
  Builder builder(text);
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return builder.take();
}

Json parse_json_or_string(std::string_view text) {
  return parse_json(Json::accept(text) ? text : compact(Json(text)));
}

std::string compact(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

std::string indented(const Json& value) {
  std::string text;
  write(value, 0, text);
  return text + '\n';
}

const Json* find_member(const Json& object, std::string_view name) {
  if (!object.is_object()) return nullptr;
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    if (same_name(key, name)) return &value;
  }
  return nullptr;
}

Json* find_member(Json& object, std::string_view name) {
  return const_cast<Json*>(find_member(std::as_const(object), name));
}

void drop_nulls(Json& value) {
  if (!value.is_structured()) return;
  for (Json& member : value) drop_nulls(member);
  if (!value.is_object()) return;
  Json::object_t kept;
  kept.reserve(value.size());
  for (auto& [key, member] : value.get_ref<Json::object_t&>()) {
    if (!member.is_null()) kept.emplace_back(key, std::move(member));
  }
  value = std::move(kept);
}

}  // namespace yeecho::config
