#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace yeecho {

/// Named numbers that formulas may use. The names are in lower case.
using Parameters = std::map<std::string, double>;

/// The normalised flux at the points (x, y). Here and in all of `plasma`, an empty y is the line
/// y = 0.
using FluxFunction =
    std::function<std::vector<double>(std::span<const double> x, std::span<const double> y)>;

/// Whether a formula may use the place, which is x, y and psi_n, and whether it may use t.
enum class Variables { none, place, t, place_and_t };

/// A user's formula. It is an immutable value, so threads may share it.
class Formula {
 public:
  /// Throws InputError, naming `key`, unless `text` is one well-formed expression. A parameter
  /// called y or psi_n hides that variable.
  Formula(std::string key, std::string_view text, const Parameters& parameters, Variables allowed,
          const FluxFunction& psi_n = {});

  /// The values at each point at time t. They may be non-finite: the caller knows what is allowed.
  [[nodiscard]] std::vector<double> sample(std::span<const double> x, double t = 0,
                                           std::span<const double> y = {}) const;
  [[nodiscard]] double value(double t = 0) const;

  /// Whether the two surely give the same values. That is not known if they use psi_n.
  [[nodiscard]] bool is_same_as(const Formula& other) const;
  [[nodiscard]] bool uses_place() const { return uses_place_; }
  [[nodiscard]] bool uses_time() const { return uses_time_; }
  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  std::string key_;
  std::string text_;
  Parameters parameters_;  ///< Only those that the text uses.
  FluxFunction psi_n_;     ///< Empty unless the text uses it.
  bool uses_place_ = false;
  bool uses_time_ = false;
};

/// The names that a formula's text uses, in lower case, without those of functions.
std::vector<std::string> names_in(std::string_view text);

}  // namespace yeecho
