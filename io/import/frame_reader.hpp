#pragma once

#include "io/import/frame_axes.hpp"
#include "io/import/stored_numbers.hpp"

namespace yeecho::importing {

/// The frames of a replayed dataset, whatever the order and the direction of its axes.
class FrameReader {
 public:
  /// Throws InputError, as all here does.
  explicit FrameReader(const ReplayRequest& request);
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;

  /// In SI units, as [time][row][column]. All of them are finite.
  [[nodiscard]] std::vector<double> read(std::size_t first, std::size_t count) const;

  [[nodiscard]] std::size_t frame_size() const {
    return found.axes[1].length * found.axes[2].length;
  }
  /// How many frames take little longer to read together than one of them alone.
  [[nodiscard]] std::size_t frames_stored_together() const;

  const Reader file;
  /// Whoever finds that the last column repeats the first may shorten that axis.
  FrameAxes found;

 private:
  [[noreturn]] void refuse_value(std::size_t frame, std::size_t row, std::size_t column) const;

  std::string path_;
  Shape shape_;
  StoredNumbers numbers_;
  double factor_;
};

}  // namespace yeecho::importing
