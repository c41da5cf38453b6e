#pragma once
// The numbers in an HDF5 or netCDF-4 file of another program, as their writer meant them.
// Everything here throws InputError, naming the file and the dataset.

#include "io/hdf5/reader.hpp"
#include "io/import/units.hpp"

namespace yeecho::importing {

/// The shape of a dataset, which must be there.
Shape stored_shape(const Reader& file, const std::string& path);

/// The text of its `units` attribute, which is empty if there is none.
std::string stored_unit(const Reader& file, const std::string& path);

/// Unpacked by `scale_factor` and `add_offset`, with NaN for each value that is marked as missing.
std::vector<double> stored_numbers(const Reader& file, const std::string& path);

/// The same in SI units, which a dataset without a unit is taken to have.
std::vector<double> stored_quantity(const Reader& file, const std::string& path,
                                    Dimension dimension);

/// The same for times, places or frequencies, whose rounding must be small against their steps.
std::vector<double> stored_positions(const Reader& file, const std::string& path,
                                     Dimension dimension);

}  // namespace yeecho::importing
