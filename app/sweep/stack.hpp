#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/hdf5/writer.hpp"
#include "io/parts/part_store.hpp"
#include "io/parts/record.hpp"

namespace yeecho {

/// Puts the variables of many cases on a leading case axis. It must `measure` every case before it
/// can `declare` the variables, and then `gather` them a block of cases at a time.
class Stack {
 public:
  /// What some cases hold of one variable.
  struct Piece {
    std::string path;
    Slab slab;
    std::vector<double> values;
  };

  void measure(const std::vector<Variable>& variables);

  /// Writes the scales and makes the other variables, which list `swept_keys` as coordinates.
  /// An axis that differs between cases becomes an index, with its values in NAME_by_case.
  void declare(Writer& writer, std::size_t cases, const std::string& swept_keys) const;

  /// One piece a variable. Short and missing cases are padded with NaN.
  [[nodiscard]] std::vector<Piece> gather(Range block,
                                          const std::map<std::size_t, CaseRecord>& records) const;
  static void write(Writer& writer, std::vector<Piece> pieces);

  /// The paths of the groups that hold variables.
  [[nodiscard]] std::vector<std::string> groups() const;

 private:
  struct Extent {
    Label label;
    Shape shape;   ///< The longest of any case, along each axis.
    Values scale;  ///< A scale's values in the first case.
    bool differs = false;

    [[nodiscard]] bool is_shared_scale() const { return label.is_scale() && !differs; }
    [[nodiscard]] std::string stacked_path() const {
      return label.is_scale() ? label.path + "_by_case" : label.path;
    }
  };

  /// As long as its axes, which another case without this variable may have lengthened.
  [[nodiscard]] Shape padded_shape(const Extent& extent) const;

  std::map<std::string, Extent> extents_;
};

}  // namespace yeecho
