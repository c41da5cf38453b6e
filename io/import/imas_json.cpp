// The JSON that OMAS and IMAS.jl write. A shot of many slices has gigabytes of it. So one quick
// pass finds where each part of each slice lies, and only the parts that are asked for are parsed.

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>

#include "io/import/imas_entry.hpp"
#include "io/import/text.hpp"
#include "io/limits.hpp"
#include "solver/core/errors.hpp"

namespace yeecho::importing {
namespace {

using Json = nlohmann::json;

/// A part lies this deep, as in /equilibrium/time_slice/7/profiles_2d.
constexpr std::size_t part_depth = 4;

struct Bytes {
  std::size_t first;
  std::size_t end;
};

/// The members of the IDSs that are read, down to the parts, by their JSON pointers.
using Index = std::map<std::string, Bytes>;

/// Follows strings and brackets through the text, and nothing else.
class Indexer {
 public:
  void take(std::string_view text) {
    static constexpr auto is_mark = [] {
      std::array<bool, 256> marks{};
      for (const unsigned char c : std::string_view("\"{}[]")) marks[c] = true;
      return marks;
    }();
    for (std::size_t i = 0; i < text.size(); ++i) {
      while (hidden_ > 0 && !in_string_ && i + 1 < text.size() &&
             !is_mark[static_cast<unsigned char>(text[i])])
        ++i;
      take(text[i], place_ + i);
    }
    place_ += text.size();
  }

  [[nodiscard]] bool is_whole() const { return open_.empty() && !in_string_; }
  [[nodiscard]] Index index() && { return std::move(index_); }

 private:
  struct Level {
    bool is_list;
    std::string pointer;
    std::size_t first;  ///< Of the current member's value.
    std::size_t count = 0;
    std::string key = {};

    [[nodiscard]] std::string member() const {
      return pointer + "/" + (is_list ? std::to_string(count) : key);
    }
  };

  void take(char c, std::size_t place) {
    constexpr std::size_t longest_key = 100;
    if (in_string_) {
      in_string_ = is_escaped_ || c != '"';
      is_escaped_ = !is_escaped_ && c == '\\';
      if (in_string_ && string_.size() < longest_key) string_ += c;
    } else if (c == '"') {
      in_string_ = true;
      string_.clear();
    } else if (c == '{' || c == '[') {
      const std::string pointer = open_.empty() || hidden_ > 0 ? "" : open_.back().member();
      const bool is_unused = open_.size() == 1 && pointer != "/equilibrium" &&
                             pointer != "/core_profiles" && pointer != "/wall";
      if (hidden_ > 0 || is_unused || open_.size() == part_depth) {
        ++hidden_;
      } else {
        open_.push_back({c == '[', pointer, place + 1});
      }
    } else if (hidden_ > 0) {
      if (c == '}' || c == ']') --hidden_;
    } else if (!open_.empty()) {
      end_token(c, place);
    }
  }

  void end_token(char c, std::size_t place) {
    Level& level = open_.back();
    if (c == ':') level.key = string_;
    if (c == ',' || c == '}' || c == ']') {
      // The elements of a list are found through their own members.
      if (!level.is_list && !level.key.empty()) index_[level.member()] = {level.first, place};
      ++level.count;
    }
    if (c == ':' || c == ',') level.first = place + 1;
    if (c == '}' || c == ']') open_.pop_back();
  }

  Index index_;
  std::vector<Level> open_;
  std::size_t hidden_ = 0;  ///< The open brackets whose contents are passed over.
  std::size_t place_ = 0;
  bool in_string_ = false;
  bool is_escaped_ = false;
  std::string string_;
};

/// Python writes NaN and Infinity, which JSON lacks. No string that is read here holds them.
std::string with_nulls(const std::string& text) {
  static const std::regex unknown("-?(NaN|Infinity|Inf\\b)");
  const bool has_any =
      text.find("NaN") != std::string::npos || text.find("Inf") != std::string::npos;
  return has_any ? std::regex_replace(text, unknown, "null") : text;
}

class JsonEntry : public ImasEntry {
 public:
  explicit JsonEntry(const std::string& path) : name_(path), stream_(path, std::ios::binary) {
    Indexer indexer;
    std::string piece(std::size_t{1} << 16, '\0');
    while (stream_.read(piece.data(), std::ssize(piece)) || stream_.gcount() > 0)
      indexer.take(std::string_view(piece).substr(0, stream_.gcount()));
    stream_.clear();
    if (!indexer.is_whole())
      throw InputError(name_, "is JSON that ends before its brackets close; is it cut short?");
    index_ = std::move(indexer).index();
    if (index_.contains("/equilibrium") || index_.contains("/core_profiles")) return;
    throw InputError(name_,
                     "is JSON, but holds neither the equilibrium nor the core_profiles of IMAS; "
                     "--imas reads IMAS's HDF5 backend, IMAS netCDF and OMAS JSON");
  }

  bool has(const std::string& ids) override { return index_.contains("/" + ids); }

  std::size_t count(const ImasPath& array) override {
    const std::string pointer = array.pointer();
    if (!array.indices.empty()) return value_at(pointer).size();
    std::size_t count = 0;
    for (auto part = index_.lower_bound(pointer + "/");
         part != index_.end() && part->first.starts_with(pointer + "/"); ++part)
      count = std::max(count, 1 + to_count(std::string_view(part->first)
                                               .substr(pointer.size() + 1,
                                                       part->first.rfind('/') - pointer.size() - 1))
                                      .value_or(0));
    return count;
  }

  ImasArray read(const ImasPath& node) override {
    Json value = value_at(node.pointer());
    // Older versions of OMAS wrap each array.
    if (value.contains("__ndarray_tolist__")) value = Json(value["__ndarray_tolist__"]);
    const auto number = [&](const Json& one) {
      if (one.is_number() || one.is_null())
        return one.is_null() ? NAN : unless_empty(one.get<double>());
      throw InputError(
          name_,
          node.text() + " is not a number, or an array of numbers with rows of equal length");
    };
    if (!value.is_array()) return value.is_null() ? ImasArray{} : ImasArray{{}, {number(value)}};
    ImasArray array{{value.size()}, {}};
    if (!value.empty() && value[0].is_array()) array.shape.push_back(value[0].size());
    for (const Json& row : value) {
      if (array.shape.size() == 2 && row.is_array() && row.size() == array.shape[1]) {
        for (const Json& one : row) array.values.push_back(number(one));
      } else {
        array.values.push_back(number(array.shape.size() == 1 ? row : value));
      }
    }
    return array;
  }

 private:
  /// Null if there is none.
  Json value_at(const std::string& pointer) {
    std::size_t end = 0;
    for (std::size_t depth = 0; depth < part_depth && end != std::string::npos; ++depth)
      end = pointer.find('/', end + 1);
    const std::string part = pointer.substr(0, end);
    const auto found = index_.find(part);
    if (found == index_.end()) return nullptr;
    if (part != parsed_part_) parse(part, found->second);
    const Json::json_pointer rest(pointer.substr(part.size()));
    return parsed_.contains(rest) ? parsed_[rest] : Json();
  }

  void parse(const std::string& part, Bytes bytes) {
    if (bytes.end - bytes.first > limits::import_bytes)
      throw InputError(name_, fmt::format("{} is larger than the limit of {} MB", part.substr(1),
                                          limits::import_bytes / 1'000'000));
    std::string text(bytes.end - bytes.first, '\0');
    stream_.seekg(static_cast<std::streamoff>(bytes.first)).read(text.data(), std::ssize(text));
    constexpr int deepest = limits::nesting;
    const auto is_shallow = [](int depth, Json::parse_event_t, const Json&) {
      return depth < deepest;
    };
    parsed_ = Json::parse(with_nulls(text), is_shallow, false);
    parsed_part_ = part;
    if (parsed_.is_discarded())
      throw InputError(name_,
                       fmt::format("{} is not valid JSON; write the file again", part.substr(1)));
  }

  std::string name_;
  std::ifstream stream_;
  Index index_;
  std::string parsed_part_;
  Json parsed_;
};

}  // namespace

std::unique_ptr<ImasEntry> open_imas_json(const std::string& path) {
  return std::make_unique<JsonEntry>(path);
}

}  // namespace yeecho::importing
