#pragma once

#include "io/import/frame_reader.hpp"

namespace yeecho::importing {

/// Frames of two dimensions, which are read from their file as they are needed. Throws InputError
/// for a mesh that cannot be used.
std::shared_ptr<const PlaneFrames> plane_frames(std::unique_ptr<FrameReader> reader,
                                                bool is_periodic);

}  // namespace yeecho::importing
