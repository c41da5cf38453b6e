#pragma once

#include <cstdint>
#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/config/json.hpp"
#include "solver/core/warning.hpp"
#include "solver/plasma/formula.hpp"

namespace yeecho::config {

using Names = std::initializer_list<std::string_view>;

/// What the keys of one case share while they are read.
struct Scope {
  Parameters parameters;
  std::set<std::string> used_names;
  Warnings warnings;
  FluxFunction psi_n = {};  ///< Once it has been read.
};

/// A place in a config, read as one type or another; errors name its key. Reading also rewrites the
/// tree, with defaults and the proper spelling of keys and words, into the resolved config.
/// Null stands for a key that is not given.
class Node {
 public:
  Node(Json& value, std::string key, Scope& scope)
      : value_(&value), key_(std::move(key)), scope_(&scope) {}

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] Scope& scope() const { return *scope_; }
  [[nodiscard]] bool given() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] std::string json() const;

  [[noreturn]] void fail(const std::string& problem) const;
  /// Fails with "expected WHAT, but found ...".
  [[noreturn]] void fail_type(std::string_view what) const;
  void warn(WarningCode code, std::string problem) const;

  /// Fails unless this is given; `what` says what to give.
  [[nodiscard]] Node required(std::string_view what) const;
  /// Sets this from JSON text unless it is given.
  [[nodiscard]] Node otherwise(std::string_view json) const;
  /// Replaces the value with a string.
  void set_text(std::string_view text) const;

  /// Makes this an object with just these members, or fails for another key.
  void expect_keys(Names known) const;
  /// Fails if a member other than these is given: it does not apply to `kind`.
  void allow_only(Names allowed, std::string_view kind) const;
  [[nodiscard]] std::vector<std::string> member_names() const;
  /// A member that expect_keys() or member_names() has named.
  [[nodiscard]] Node operator[](std::string_view name) const;

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Node element(std::size_t index) const;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] const std::string& text() const;
  /// Whether this is that fixed word.
  [[nodiscard]] bool is_word(std::string_view word) const;
  /// The one of `words` that this is.
  [[nodiscard]] std::string_view word(const std::vector<std::string_view>& words) const;

  /// A finite number, or a formula for one. `or_else` names the words that may stand instead.
  [[nodiscard]] double number(std::string_view or_else = {}) const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] std::uint64_t whole(std::uint64_t least, std::uint64_t most,
                                    std::string_view or_else = {}) const;
  /// A list of at most `most` numbers.
  [[nodiscard]] std::vector<double> numbers(std::size_t most) const;
  /// A formula, or a number as a formula.
  [[nodiscard]] Formula formula(Variables allowed) const;

 private:
  [[nodiscard]] std::string key_of(std::string_view name) const;

  Json* value_;
  std::string key_;
  Scope* scope_;
};

}  // namespace yeecho::config
