#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/capi/yeecho.h"
#include "io/config/config.hpp"
#include "solver/fdtd/backends/choose.hpp"
#include "solver/fdtd/run/simulation.hpp"

namespace yeecho {

/// One case that a caller steps, reads and changes. It checks all that the caller gives, and
/// throws InputError before it changes anything. yeecho.h describes the arrays.
class DrivenCase {
 public:
  DrivenCase(const Config& config, const BackendRequest& request);
  DrivenCase(const DrivenCase&) = delete;
  DrivenCase& operator=(const DrivenCase&) = delete;

  [[nodiscard]] yeecho_info info() const;
  [[nodiscard]] std::string warnings() const;
  [[nodiscard]] std::vector<double> dataset(std::string_view path) const;

  /// Returns the steps taken, which are fewer if the run ends.
  std::int64_t advance(std::int64_t steps);

  void get_fields(std::span<double> exyz, std::span<double> bxyz);
  void set_fields(std::span<const double> exyz, std::span<const double> bxyz);
  void set_density(std::span<const double> density);

 private:
  /// Throws RunError if the run has failed, so that nothing is read from it or built on it.
  void require_sound() const;
  void require_field_lengths(std::size_t exyz, std::size_t bxyz) const;

  std::vector<WarningCode> ignored_warnings_;
  std::unique_ptr<const CasePlan> planned_;
  const fdtd::Plan& plan_;
  std::unique_ptr<fdtd::Backend> backend_;
  fdtd::Simulation simulation_;
  std::optional<std::string> failure_;
};

/// Throws InputError unless an array has the length that `rule` gives it.
void require_length(const std::string& name, std::size_t given, std::size_t needed,
                    std::string_view rule);

}  // namespace yeecho
