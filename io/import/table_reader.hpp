#pragma once
// A plain table: anything above a header that names the columns, then rows of numbers.

#include <functional>
#include <set>
#include <span>

#include "io/import/heading.hpp"
#include "io/import/text.hpp"
#include "solver/core/warning.hpp"

namespace yeecho::importing {

struct Column {
  std::size_t index = 0;
  std::string name;  ///< In quotes.
  double factor = 1;
};

/// Everything here throws InputError, naming the line.
class TableReader {
 public:
  /// Finds the header. `file` must outlive the reader. `lacking` says what a file without one is
  /// not.
  TableReader(const TextFile& file, Holds holds, std::string_view lacking);

  [[nodiscard]] const std::vector<Heading>& headings() const { return header_.headings; }
  /// The header's line, to start a message with.
  [[nodiscard]] const std::string& place() const { return place_; }

  /// The one column that holds `quantity`, if any does.
  [[nodiscard]] std::optional<Column> find(Quantity quantity) const;

  /// Gives `take` the values of these columns in each row, in SI units.
  void read(const std::vector<Column>& used,
            const std::function<void(std::span<const double>, const Lines&)>& take) const;

  /// Of the columns whose names are not known.
  [[nodiscard]] Warnings warnings() const;

 private:
  Lines lines_;  ///< On the first row of numbers.
  /// The title, the header and the units. They come again in files that were joined.
  std::set<std::string_view> texts_above_;
  Header header_;
  std::string place_;
};

}  // namespace yeecho::importing
