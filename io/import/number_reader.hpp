#pragma once
// The numbers of a table, with a decimal point or a decimal comma.

#include <cmath>
#include <map>

#include "io/import/text.hpp"

namespace yeecho::importing {

std::optional<double> to_number_with_either_mark(std::string_view cell);

/// Refuses a table in which the mark could also separate thousands. It throws InputError.
class NumberReader {
 public:
  /// `column` is the name of the cell's column.
  double read(std::string_view cell, const std::string& column, const Lines& lines);

  /// Call it after the last row. `separator` is that of the cells.
  void check_mark_is_decimal(char separator) const;

 private:
  struct Seen {
    Lines line;
    std::string_view cell;
  };
  /// What a column shows about the mark.
  struct Sizes {
    double largest_whole = 0;
    double smallest_marked = INFINITY;
    std::optional<Seen> marked = {};
    bool mark_is_decimal = false;
  };
  std::optional<Seen> point_;
  std::optional<Seen> comma_;
  std::map<std::string, Sizes> columns_;
};

}  // namespace yeecho::importing
