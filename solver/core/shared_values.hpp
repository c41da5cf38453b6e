#pragma once

#include <algorithm>
#include <memory>
#include <vector>

namespace yeecho {

/// A list of numbers that never changes, so its copies share their memory.
class SharedValues {
 public:
  SharedValues() = default;
  SharedValues(std::vector<double> values)
      : is_zero_(std::ranges::all_of(values, [](double value) { return value == 0; })),
        values_(std::make_shared<const std::vector<double>>(std::move(values))) {}

  operator const std::vector<double>&() const { return all(); }
  [[nodiscard]] double operator[](std::size_t i) const { return (*values_)[i]; }
  [[nodiscard]] auto begin() const { return all().begin(); }
  [[nodiscard]] auto end() const { return all().end(); }
  [[nodiscard]] std::size_t size() const { return all().size(); }
  [[nodiscard]] bool empty() const { return all().empty(); }
  /// Whether no value differs from 0.
  [[nodiscard]] bool is_zero() const { return is_zero_; }

  bool operator==(const SharedValues& other) const {
    return values_ == other.values_ || all() == other.all();
  }

 private:
  [[nodiscard]] const std::vector<double>& all() const {
    static const std::vector<double> none;
    return values_ ? *values_ : none;
  }

  bool is_zero_ = true;
  std::shared_ptr<const std::vector<double>> values_;
};

}  // namespace yeecho
