#include "io/hdf5/file_checksum.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <future>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "solver/core/errors.hpp"
#include "solver/core/hardware.hpp"

namespace yeecho::hdf5 {
namespace {

/// The line is this mark, eight hexadecimal digits and a line break.
constexpr std::string_view mark = "\nyeecho crc32 ";
constexpr std::size_t line_size = mark.size() + 9;
/// Every HDF5 file is longer than this.
constexpr std::size_t smallest_file = 48;
/// A piece of this size stays in the processor's cache between the read and the sum.
constexpr std::size_t piece_size = 1 << 18;
/// Threads share a long file. About this much takes a millisecond, and repays starting a thread.
constexpr std::size_t shortest_part = 1 << 21;

/// A failed read shows in the state of `stream`.
std::string read_at(std::istream& stream, std::uintmax_t start, std::size_t size) {
  std::string bytes(size, '\0');
  stream.seekg(static_cast<std::streamoff>(start));
  stream.read(bytes.data(), static_cast<std::streamsize>(size));
  return bytes;
}

/// None if the bytes cannot be read.
std::optional<uLong> sum_of(const std::filesystem::path& file, std::uintmax_t start,
                            std::uintmax_t end) {
  std::ifstream stream(file, std::ios::binary);
  uLong sum = 0;
  for (; start < end && stream; start += piece_size) {
    const std::string piece =
        read_at(stream, start, std::min<std::uintmax_t>(piece_size, end - start));
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
  }
  return stream ? std::optional(sum) : std::nullopt;
}

/// The line for the first `size` bytes, or none if they cannot be read.
std::optional<std::string> checksum_line(const std::filesystem::path& file, std::uintmax_t size) {
  const std::uintmax_t parts = std::min<std::uintmax_t>(1 + size / shortest_part, usable_cores());
  const auto start = [&](std::uintmax_t part) { return size * part / parts; };
  std::vector<std::future<std::optional<uLong>>> sums;
  sums.reserve(parts);
  // With this launch policy, a part for which no thread can be made is summed by the caller.
  for (std::uintmax_t part = 0; part < parts; ++part)
    sums.push_back(std::async(std::launch::async | std::launch::deferred, sum_of, file, start(part),
                              start(part + 1)));
  uLong total = 0;
  for (std::uintmax_t part = 0; part < parts; ++part) {
    const std::optional<uLong> sum = sums[part].get();
    if (!sum) return std::nullopt;
    total = crc32_combine(total, *sum, static_cast<z_off_t>(start(part + 1) - start(part)));
  }
  return fmt::format("{}{:08x}\n", mark, total);
}

/// The size of the file according to HDF5's superblock: its "end of file address".
std::uintmax_t stated_size(std::istream& stream) {
  const bool version_0 = read_at(stream, 8, 1).front() == 0;
  std::string digits = read_at(stream, version_0 ? 40 : 28, 8);
  std::ranges::reverse(digits);
  std::uintmax_t size = 0;
  for (const char digit : digits) size = 256 * size + static_cast<unsigned char>(digit);
  return size;
}

}  // namespace

bool append_checksum(const std::filesystem::path& file) {
  std::ofstream stream(file, std::ios::binary | std::ios::app);
  if (!stream) return false;
  const std::optional<std::string> line = checksum_line(file, std::filesystem::file_size(file));
  if (!line) {
    errno = EIO;
    return false;
  }
  stream << *line;
  stream.close();
  return !stream.fail();
}

void verify_checksum(const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  std::ifstream stream(file, std::ios::binary);
  if (error || !stream || size < smallest_file) return;  // The reader says what is wrong.
  const bool ends_in_line = read_at(stream, size - line_size, line_size).starts_with(mark);
  const std::uintmax_t contents = read_at(stream, 0, 4) == "\x89HDF" ? stated_size(stream) : size;
  if (contents >= size && !ends_in_line) return;
  // HDF5 itself leaves nothing after its own end, so whatever is there must be the line.
  if (contents < size && read_at(stream, contents, line_size) == checksum_line(file, contents))
    return;
  throw InputError(file.string(),
                   "is damaged: its checksum does not fit its contents; copy or make it again");
}

}  // namespace yeecho::hdf5
