#pragma once
// The numbers in an HDF5 or netCDF-4 file of another program, as their writer meant them.
// Everything here throws InputError, naming the file and the dataset.

#include "io/hdf5/reader.hpp"
#include "io/import/units.hpp"

namespace yeecho::importing {

/// The shape of a dataset, which must be there.
Shape stored_shape(const Reader& file, const std::string& path);

/// Throws if a dataset is too large to be held in memory.
void require_room(const Reader& file, const std::string& path);

/// The text of its `units` attribute, which is empty if there is none.
std::string stored_unit(const Reader& file, const std::string& path);

/// How the numbers of a dataset are packed and marked. It reads a large one part by part.
class StoredNumbers {
 public:
  /// The file must outlive it.
  StoredNumbers(const Reader& file, std::string path);

  /// As `stored_numbers` gives them.
  [[nodiscard]] std::vector<double> read(const Slab& slab) const;

 private:
  const Reader* file_;
  std::string path_;
  std::vector<double> marks_;
  std::vector<double> valid_;
  double unsigned_range_ = 0;  ///< What a negative value lacks, if the type should have no sign.
  double scale_;
  double offset_;
};

/// What takes a dataset to SI units, which one without a unit is taken to have.
double factor_to_si(const Reader& file, const std::string& path, Dimension dimension);

/// Unpacked by `scale_factor` and `add_offset`, with NaN for each value that is marked as missing.
std::vector<double> stored_numbers(const Reader& file, const std::string& path);

/// The same in SI units.
std::vector<double> stored_quantity(const Reader& file, const std::string& path,
                                    Dimension dimension);

/// The same for times, places or frequencies, whose rounding must be small against their steps.
/// Without a dimension, their unit is not looked at.
std::vector<double> stored_positions(const Reader& file, const std::string& path,
                                     std::optional<Dimension> dimension);

}  // namespace yeecho::importing
