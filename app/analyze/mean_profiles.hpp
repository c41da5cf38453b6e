#pragma once

#include <map>

#include "app/analyze/findings.hpp"
#include "io/config/config.hpp"
#include "io/hdf5/writer.hpp"

namespace yeecho {

/// The mean of the recovered profiles of each ensemble, and their spread. It keeps sums, not the
/// profiles.
class MeanProfiles {
 public:
  explicit MeanProfiles(const ConfigFile& config);

  /// Takes the /profile among a case's variables, if there is one.
  void add(std::size_t index, const std::vector<Variable>& variables);

  /// Adds them to /ensemble. `members` has one case of each group.
  void write(Writer& writer, const std::vector<std::size_t>& members,
             const std::string& coordinates, Findings& findings) const;

 private:
  /// Welford's running mean and sum of squared deviations.
  struct Moments {
    double count = 0;
    double mean = 0;
    double squares = 0;

    void add(double value);
    [[nodiscard]] double average() const { return count > 0 ? mean : NAN; }
    [[nodiscard]] double spread() const {
      return count > 1 ? std::sqrt(squares / (count - 1)) : NAN;
    }
  };
  struct Layer {
    double frequency = NAN;
    Moments x;
    Moments density;
  };

  std::vector<std::size_t> leaders_;
  std::vector<bool> has_company_;                     ///< By leader.
  std::map<std::size_t, std::vector<Layer>> layers_;  ///< By leader.
};

}  // namespace yeecho
