// A p-file is a series of blocks, each with its own grid: a heading such as
// "256 psinorm ne(10^20/m^3) dne/dpsiN", then that many rows of psi_n, value and slope.

#include <fmt/format.h>

#include "io/import/profiles.hpp"
#include "io/import/units.hpp"

namespace yeecho::importing {
namespace {

struct PfileBlock {
  std::size_t rows = 0;
  std::string name;
  std::string_view unit;
};

std::optional<PfileBlock> to_block(std::string_view line) {
  const auto rows = to_count(take_word(line));
  if (!rows || lower_case(take_word(line)) != "psinorm") return std::nullopt;
  line = trimmed(line);
  PfileBlock block{*rows, lower_case(line.substr(0, line.find_first_of("( \t"))), {}};
  line = trimmed(line.substr(block.name.size()));
  if (line.starts_with('(')) block.unit = line.substr(1, line.find(')') - 1);
  return block;
}

/// Reads the block whose heading `lines` stands on.
void read_block(Lines& lines, const PfileBlock& block, Dimension dimension, Curve& curve) {
  if (!curve.values.empty()) {
    throw lines.error(fmt::format("a second {} block; keep only one", block.name));
  }
  const double factor = required_unit_factor(dimension, block.unit, lines.place(), block.name);
  for (std::size_t row = 0; row < block.rows; ++row) {
    if (!lines.next() || to_block(lines.line())) {
      throw lines.error(fmt::format("{} ends after {} of its {} rows; is the file cut short?",
                                    block.name, row, block.rows));
    }
    std::string_view rest = lines.line();
    const double psi_n = number_at(lines, take_word(rest), "psinorm");
    const double value = number_at(lines, take_word(rest), block.name);
    add_row(curve, psi_n, value * factor, Sign::not_negative, lines);
  }
  Lines after = lines;
  if (!after.next()) return;
  std::string_view rest = after.line();
  if (to_number(take_word(rest)) && to_number(take_word(rest))) {
    throw after.error(
        fmt::format("{} has more than the {} rows that its heading states; correct it", block.name,
                    block.rows));
  }
}

}  // namespace

bool is_pfile(const TextFile& file) {
  for (Lines lines(file); lines.next();) {
    if (to_block(lines.line())) return true;
  }
  return false;
}

Profiles parse_pfile(const TextFile& file) {
  Profiles profiles;
  profiles.format = "p-file";
  for (Lines lines(file); lines.next();) {
    const auto block = to_block(lines.line());
    if (!block) continue;
    if (block->name == "ne") read_block(lines, *block, Dimension::density, profiles.density);
    if (block->name == "te") {
      read_block(lines, *block, Dimension::temperature, profiles.temperature);
    }
  }
  check_complete(profiles, file);
  return profiles;
}

}  // namespace yeecho::importing
