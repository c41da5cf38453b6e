#pragma once

#include "io/config/config.hpp"

namespace yeecho {

/// The FramesReader for HDF5 and netCDF-4 files.
ReplayFile read_frames(const ReplayRequest& request);

}  // namespace yeecho
