#pragma once
// One way to look into an IMAS entry, whichever container holds it.

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "io/hdf5/reader.hpp"

namespace yeecho::importing {

/// A node of an IDS. Each "[]" in `path`, as in "time_slice[]/profiles_1d/psi", has an index.
struct ImasPath {
  std::string ids;
  std::string path;
  std::vector<std::size_t> indices = {};

  /// The node `more` below this one.
  [[nodiscard]] ImasPath operator/(const std::string& more) const {
    return {ids, path + "/" + more, indices};
  }
  /// One element of this array of structures.
  [[nodiscard]] ImasPath operator[](std::size_t index) const;
  /// As users write it: equilibrium/time_slice(0)/profiles_1d/psi.
  [[nodiscard]] std::string text() const;
  /// As OMAS stores it: /equilibrium/time_slice/0/profiles_1d/psi.
  [[nodiscard]] std::string pointer() const;
};

/// In the dictionary's order of axes, with the last one fastest. An empty value is NaN.
struct ImasArray {
  Shape shape;
  std::vector<double> values;
};

/// Every function throws InputError, naming the file, if that cannot be read.
class ImasEntry {
 public:
  virtual ~ImasEntry() = default;

  [[nodiscard]] virtual bool has(const std::string& ids) = 0;
  /// No fewer than the elements of an array of structures.
  [[nodiscard]] virtual std::size_t count(const ImasPath& array) = 0;
  /// It may be padded with NaN, and has no values if the node is absent.
  [[nodiscard]] virtual ImasArray read(const ImasPath& node) = 0;
  /// One number of each element of an array of structures.
  [[nodiscard]] virtual std::vector<double> read_each(const ImasPath& array,
                                                      const std::string& name);
};

/// Takes a folder or a file of the HDF5 backend, a netCDF file, or OMAS's JSON or HDF5.
std::unique_ptr<ImasEntry> open_imas(const std::string& path);

std::unique_ptr<ImasEntry> open_imas_hdf5(const std::string& path);
std::unique_ptr<ImasEntry> open_imas_json(const std::string& path);

/// What lies at these first indices of a dataset; nothing if it has no such part.
ImasArray read_part(const Reader& file, const std::string& dataset,
                    const std::vector<std::size_t>& indices);

/// NaN for the numbers that mark an empty value: -9e40, and netCDF's 9.97e36.
inline double unless_empty(double value) { return std::abs(value) < 1e36 ? value : NAN; }

}  // namespace yeecho::importing
