#pragma once
// The field and the flux on a line of sight, through the time slices of an IMAS equilibrium.

#include <map>

#include "io/import/imas_entry.hpp"
#include "solver/core/warning.hpp"
#include "solver/experiment/experiment.hpp"

namespace yeecho::importing {

struct FieldOnLine {
  std::array<std::vector<double>, 3> field;
  std::vector<double> psi_n;
};

class FieldInTime {
 public:
  /// `x` holds the distances from the antenna. Everything here throws InputError.
  FieldInTime(std::string path, const Antenna& antenna, std::vector<double> x);

  /// A straight line between the two slices round this time. Only a lone slice needs no time.
  FieldOnLine at(std::optional<double> time, Warnings& warnings);

 private:
  struct Slice {
    FieldOnLine on_line;
    Warnings warnings;
  };
  const Slice& slice_at(double time);

  std::string path_;
  Antenna antenna_;
  std::vector<double> x_;
  std::unique_ptr<ImasEntry> entry_;
  std::vector<double> times_;  ///< Rising.
  std::map<double, Slice> slices_;
};

}  // namespace yeecho::importing
