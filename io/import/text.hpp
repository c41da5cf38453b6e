#pragma once
// Lines, words and numbers, as every reader here needs them.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "solver/core/errors.hpp"
#include "solver/core/names.hpp"

namespace yeecho::importing {

/// A file's bytes, and the name that messages call it by.
struct TextFile {
  std::string name;
  std::string text;
};

/// Throws InputError if the file cannot be read or is past the size limit. If it is of a known kind
/// that is not plain text, the error ends in `wanted`, which says what to give.
TextFile read_text_file(const std::string& path, std::string_view wanted);

/// Up to the first line break.
std::size_t line_length(std::string_view text);

/// Walks through a file's lines that are not blank. A line ends in LF, CRLF or CR.
class Lines {
 public:
  /// Gives the length of the line that starts a text.
  using Measure = std::size_t (*)(std::string_view);

  /// `file` must outlive this. Throws InputError if it does not start as text.
  explicit Lines(const TextFile& file, Measure measure = line_length);

  /// Moves to the next line; false at the end of the file.
  bool next();
  [[nodiscard]] std::string_view line() const { return line_; }
  /// The file and the line's number, to start a message with.
  [[nodiscard]] std::string place() const;
  [[nodiscard]] InputError error(const std::string& problem) const { return {place(), problem}; }

 private:
  std::string_view name_;
  Measure measure_;
  std::string_view rest_;
  std::string_view line_;
  std::size_t number_ = 0;
};

std::string_view trimmed(std::string_view text);

/// Removes the first blank-separated word from `text` and returns it.
std::string_view take_word(std::string_view& text);

/// The finite number that is all of `text`. Its exponent may be Fortran's: 1D+19, or 0.1-100.
std::optional<double> to_number(std::string_view text);

/// As to_number, but throws InputError naming the line and `what` was expected there.
double number_at(const Lines& lines, std::string_view text, std::string_view what);

/// The count that is all of `text`.
std::optional<std::size_t> to_count(std::string_view text);

}  // namespace yeecho::importing
