#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "io/config/key_path.hpp"
#include "io/config/range.hpp"

namespace yeecho::config {

/// The value that a case gives the swept key number `key`.
struct Setting {
  std::size_t key;
  Json value;
};

/// The cases that a config's "sweep" stands for, found by index and never stored.
class Sweep {
 public:
  /// `base` is the rest of the config, whose parameters a range may use. Null is no sweep.
  Sweep(Json sweep, const Json& base);

  [[nodiscard]] bool given() const { return !json_.empty(); }
  [[nodiscard]] const Json& json() const { return json_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const std::vector<std::string>& keys() const { return keys_; }
  [[nodiscard]] const std::vector<KeyPath>& paths() const { return paths_; }

  /// In an order in which they can be applied. A listed case need not set every key.
  [[nodiscard]] std::vector<Setting> settings(std::size_t index) const;

  /// Cases among which every listed value of the swept key number `key` occurs.
  [[nodiscard]] std::vector<std::size_t> cases_covering(std::size_t key) const;

 private:
  struct Axis {
    std::size_t size;
    std::optional<Range> range;  ///< None for a list.
  };

  void add_key(const std::string& typed, const Json& base);
  [[nodiscard]] std::size_t find_key(const std::string& typed) const;
  void read_combinations(const Json& base);
  void read_listed_cases(const Json& base);

  Json json_;
  std::vector<std::string> keys_;
  std::vector<KeyPath> paths_;
  std::vector<Axis> axes_;  ///< Empty for listed cases.
  std::size_t count_ = 1;
};

/// Copies into `base` those defaults of one resolved case that hold whatever the swept values are.
void fill_common_defaults(Json& base, const Json& resolved, const std::vector<KeyPath>& swept);

}  // namespace yeecho::config
