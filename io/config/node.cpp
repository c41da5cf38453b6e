#include "io/config/node.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/limits.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/names.hpp"

namespace yeecho::config {
namespace {

std::string describe(const Json& value) {
  if (value.is_object()) return "an object";
  if (value.is_array()) return fmt::format("a list of {}", value.size());
  if (value.is_string()) return "the text " + in_quotes(value.get_ref<const std::string&>());
  return compact(value);
}

std::string alternative(std::string_view or_else) {
  return or_else.empty() ? "" : fmt::format("; or write {}", or_else);
}

}  // namespace

bool Node::given() const { return !value_->is_null(); }
bool Node::is_text() const { return value_->is_string(); }
bool Node::is_list() const { return value_->is_array(); }
bool Node::is_object() const { return value_->is_object(); }
std::string Node::json() const { return compact(*value_); }
std::size_t Node::size() const { return value_->size(); }

void Node::fail(const std::string& problem) const {
  if (key_.empty()) throw InputError(problem);
  throw InputError(key_, problem);
}

void Node::fail_type(std::string_view what) const {
  fail(fmt::format("expected {}, but found {}", what, describe(*value_)));
}

void Node::warn(WarningCode code, std::string problem) const {
  scope_->warnings.push_back({code, key_, std::move(problem)});
}

Node Node::required(std::string_view what) const {
  if (!given()) fail(fmt::format("is missing; give {}", what));
  return *this;
}

Node Node::otherwise(std::string_view json) const {
  if (!given()) *value_ = parse_json(json);
  return *this;
}

void Node::set_text(std::string_view text) const { *value_ = text; }

void Node::expect_keys(Names known) const {
  if (!given()) *value_ = Json::object();
  if (!is_object())
    fail_type(
        fmt::format("an object with the keys {}", fmt::join(known.begin(), known.end(), ", ")));
  Json::object_t members;
  members.reserve(known.size());
  for (const std::string_view name : known) members.emplace_back(name, nullptr);
  for (auto& [name, value] : value_->get_ref<Json::object_t&>()) {
    const auto slot = std::ranges::find_if(
        members, [&typed = name](const auto& member) { return same_name(member.first, typed); });
    if (slot == members.end()) {
      fail(fmt::format("unknown key {}; {}", in_quotes(name), suggestion(name, known)));
    }
    slot->second = std::move(value);
  }
  *value_ = std::move(members);
}

void Node::allow_only(Names allowed, std::string_view kind) const {
  for (const auto& [name, value] : value_->get_ref<const Json::object_t&>()) {
    if (value.is_null() || std::ranges::find(allowed, name) != allowed.end()) continue;
    throw InputError(key_of(name),
                     fmt::format("does not apply to {}, which takes {}; remove it", kind,
                                 fmt::join(allowed.begin(), allowed.end(), ", ")));
  }
}

std::vector<std::string> Node::member_names() const {
  std::vector<std::string> names;
  for (const auto& [name, value] : value_->get_ref<const Json::object_t&>()) {
    if (!value.is_null()) names.push_back(name);
  }
  return names;
}

std::string Node::key_of(std::string_view name) const {
  return key_.empty() ? std::string(name) : (key_ + '.').append(name);
}

Node Node::operator[](std::string_view name) const {
  return {value_->at(std::string(name)), key_of(name), *scope_};
}

Node Node::element(std::size_t index) const {
  return {value_->at(index), key_of(std::to_string(index)), *scope_};
}

bool Node::boolean() const {
  if (is_word("true") || is_word("false")) *value_ = text() == "true";
  if (!value_->is_boolean()) fail_type("true or false");
  return value_->get<bool>();
}

const std::string& Node::text() const {
  if (!is_text()) fail_type("text in double quotes");
  return value_->get_ref<const std::string&>();
}

bool Node::is_word(std::string_view word) const {
  if (!is_text() || !same_name(text(), word)) return false;
  set_text(word);
  return true;
}

std::string_view Node::word(const std::vector<std::string_view>& words) const {
  for (const std::string_view word : words) {
    if (is_word(word)) return word;
  }
  fail_type(fmt::format("\"{}\"", fmt::join(words.begin(), words.end(), "\" or \"")));
}

double Node::number(std::string_view or_else) const {
  if (value_->is_number()) return value_->get<double>();
  if (!is_text()) fail_type(or_else.empty() ? "a number" : fmt::format("a number or {}", or_else));
  double value = 0;
  try {
    value = formula(Variables::none).value();
  } catch (const InputError& error) {
    throw InputError(error.what() + alternative(or_else));
  }
  if (!std::isfinite(value)) {
    fail(fmt::format("the formula {} gives {}; it must be finite", in_quotes(text()), value));
  }
  return value;
}

double Node::positive() const {
  const double value = number();
  if (value <= 0) fail(fmt::format("is {:g}; it must be above 0", value));
  return value;
}

std::uint64_t Node::whole(std::uint64_t least, std::uint64_t most, std::string_view or_else) const {
  const double value = number(or_else);
  const double nearest = std::round(value);
  // A formula such as length / dx + 1 may miss by rounding; 1e-9 is not meant as 0.
  const bool is_whole = std::abs(value - nearest) <= std::min(1e-6, 1e-12 * nearest);
  if (value_->is_number_unsigned() || (is_whole && nearest <= 0x1p53)) {
    const auto result = value_->is_number_unsigned() ? value_->get<std::uint64_t>()
                                                     : static_cast<std::uint64_t>(nearest);
    if (result >= least && result <= most) return result;
  }
  fail(fmt::format("is {}; it must be a whole number from {} to the limit of {}{}", value, least,
                   most, alternative(or_else)));
}

std::vector<double> Node::numbers(std::size_t most) const {
  if (!is_list()) fail_type("a list of numbers");
  if (size() > most) {
    fail(fmt::format("has {} entries, and the limit is {}; give fewer", size(), most));
  }
  std::vector<double> values(size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Json& entry = (*value_)[i];
    values[i] = entry.is_number()
                    ? entry.get<double>()
                    : Node((*value_)[i], fmt::format("{}: row {}", key_, i + 1), *scope_).number();
  }
  return values;
}

Formula Node::formula(Variables allowed) const {
  if (value_->is_number()) return {key_, json(), {}, allowed};
  if (!is_text()) fail_type("a formula in double quotes, or a number");
  if (text().size() > limits::formula_length) {
    fail(
        fmt::format("the formula has {} characters, and the limit is {}; use parameters or a table",
                    text().size(), limits::formula_length));
  }
  for (std::string& name : names_in(text())) scope_->used_names.insert(std::move(name));
  return {key_, text(), scope_->parameters, allowed, scope_->psi_n};
}

}  // namespace yeecho::config
