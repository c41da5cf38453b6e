#pragma once

#include "io/config/config.hpp"

namespace yeecho {

/// The FramesReader for HDF5 and netCDF-4 files. Either axis may run either way, and packed
/// values are unpacked by their `scale_factor` and `add_offset`.
ReplayFile read_frames(const ReplayRequest& request);

}  // namespace yeecho
