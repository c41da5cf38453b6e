#pragma once
// The axes of a replayed file, and where its dataset has them. Everything here throws InputError.

#include "io/config/config.hpp"
#include "io/hdf5/reader.hpp"

namespace yeecho::importing {

/// The time, the rows or the columns of the frames.
struct FrameAxis {
  std::string name = {};  ///< For messages.
  std::size_t length = 1;
  std::optional<std::size_t> dimension = {};  ///< Of the dataset, if it has this axis.
  bool is_reversed = false;
  std::vector<double> positions = {0};  ///< They ascend. A curved mesh only counts its nodes.
};

struct FrameAxes {
  std::array<FrameAxis, 3> axes;
  /// The place of each node of a curved mesh, as [row][column]; otherwise empty.
  std::vector<double> x = {};
  std::vector<double> y = {};
};

/// In seconds, and in metres from the antenna.
FrameAxes read_frame_axes(const Reader& file, const ReplayRequest& request);

}  // namespace yeecho::importing
