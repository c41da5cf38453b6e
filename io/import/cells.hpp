#pragma once
// Splitting a table's lines.

#include <string_view>
#include <vector>

namespace yeecho::importing {

/// The separators in the order that they are tried. A space stands for any run of blanks.
inline constexpr std::string_view separators = ";\t,| ";

/// Whether `line` starts with a comment sign: #, %, ! or //.
bool is_comment(std::string_view line);

/// The length of the row that starts `text`. A quoted cell may hold line breaks.
std::size_t row_length(std::string_view text);

/// `line` up to any comment.
std::string_view content(std::string_view line);

/// `line` without the comment signs that start it.
std::string_view uncommented(std::string_view line);

/// The cells of `line` without their quotes, less any empty ones at its end. Nothing inside quotes
/// or brackets separates. It stops one cell past the limit on columns.
std::vector<std::string_view> split_cells(std::string_view line, char separator);

}  // namespace yeecho::importing
