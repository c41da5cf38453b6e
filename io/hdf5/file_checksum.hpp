#pragma once
// A CRC-32 of a whole HDF5 file, stored as a line of text after the file's last byte of HDF5.
//
// HDF5's own checksums do not cover long texts, lists of texts, or the heap that ties datasets to
// their axes, and a zeroed block in that heap sends HDF5 into an endless loop. This one covers
// every byte, and is checked before HDF5 parses any. HDF5 ignores the line
// when it reads, and removes it when it closes a file that was open for writing. So a file that a
// user has edited on purpose has no checksum, and is not taken for damaged.
//
// app/python/yeecho/checksum.py makes the same check.

#include <filesystem>

namespace yeecho::hdf5 {

/// Adds the checksum to a closed file. Returns false, with the reason in `errno`, if it cannot.
[[nodiscard]] bool append_checksum(const std::filesystem::path& file);

/// Throws InputError if the file has a checksum that does not fit it.
void verify_checksum(const std::filesystem::path& file);

}  // namespace yeecho::hdf5
