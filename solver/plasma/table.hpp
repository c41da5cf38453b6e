#pragma once

#include <span>
#include <string>
#include <vector>

namespace yeecho {

enum class Interpolation { monotone_cubic, linear };

/// Throws InputError, naming `key` and the row, for fewer than two positions, or one that repeats
/// or turns back. `name` is that of the axis.
void check_axis(const std::string& key, const std::string& name, const std::vector<double>& axis);

/// Values against x, interpolated between the rows and held beyond the ends.
class Table {
 public:
  /// x may run either way. Throws InputError, naming `key` and the row, for fewer than two rows,
  /// unequal lengths, a non-finite entry, or an x that repeats or turns back.
  Table(const std::string& key, std::vector<double> x, std::vector<double> values,
        Interpolation interpolation = Interpolation::monotone_cubic);

  [[nodiscard]] double at(double x) const;
  [[nodiscard]] std::vector<double> sample(std::span<const double> x) const;

  /// The rows, with x ascending.
  [[nodiscard]] const std::vector<double>& x() const { return x_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

  bool operator==(const Table&) const = default;

 private:
  struct Piece;

  /// The first row of the interval that holds x, or of the nearest one.
  [[nodiscard]] std::size_t row_before(double x) const;
  [[nodiscard]] Piece piece_after(std::size_t row) const;

  std::vector<double> x_;
  std::vector<double> values_;
  std::vector<double> slopes_;  ///< Empty for linear interpolation.
};

}  // namespace yeecho
