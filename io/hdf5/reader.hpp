#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/hdf5/variable.hpp"

namespace yeecho {

struct NumberType {
  bool is_integer;
  std::size_t bytes;
};

/// Reads any HDF5 or netCDF-4 file. Every failure throws InputError, naming the file and the path.
/// Threads may share it, and then take turns.
class Reader {
 public:
  /// The error says whether the file is missing, is not HDF5, or is cut short.
  explicit Reader(const std::filesystem::path& file);
  Reader(Reader&&) noexcept;
  ~Reader();

  [[nodiscard]] const std::string& name() const;

  /// Whether there is a group or a dataset at `path`.
  [[nodiscard]] bool has(const std::string& path) const;

  /// The paths of all datasets in a group and below it, sorted.
  [[nodiscard]] std::vector<std::string> datasets(const std::string& group = "/") const;

  /// The names of what lies directly in a group, sorted. A dataset has none.
  [[nodiscard]] std::vector<std::string> members(const std::string& group) const;

  [[nodiscard]] Shape shape(const std::string& path) const;
  [[nodiscard]] bool holds_text(const std::string& path) const;
  [[nodiscard]] NumberType number_type(const std::string& path) const;

  /// What the file lacks is left empty, an axis without a scale too.
  [[nodiscard]] Label label(const std::string& path) const;

  /// The label of each axis, which is empty if it has none.
  [[nodiscard]] std::vector<std::string> dimension_labels(const std::string& path) const;
  /// The shape of the pieces in which it is stored. It is empty if there are none.
  [[nodiscard]] Shape chunk(const std::string& path) const;

  /// Numbers of any stored type, last axis fastest.
  [[nodiscard]] std::vector<double> numbers(const std::string& path) const;
  [[nodiscard]] std::vector<double> numbers(const std::string& path, const Slab& slab) const;

  [[nodiscard]] std::vector<std::string> texts(const std::string& path) const;
  [[nodiscard]] std::string text(const std::string& path) const;

  /// The value that the file's writer declared for elements never written, if any.
  [[nodiscard]] std::optional<double> fill_value(const std::string& path) const;

  /// False if the file has no storage for some of the dataset, which would read as its fill value.
  [[nodiscard]] bool is_written(const std::string& path) const;

  /// All of an attribute's values; none if it is missing or text.
  [[nodiscard]] std::vector<double> number_attributes(const std::string& path,
                                                      const std::string& attribute) const;

  /// None if the attribute is missing or of the other kind. Of a list, the first value.
  [[nodiscard]] std::optional<double> number_attribute(const std::string& path,
                                                       const std::string& attribute) const;
  [[nodiscard]] std::optional<std::string> text_attribute(const std::string& path,
                                                          const std::string& attribute) const;

 private:
  struct File;
  std::unique_ptr<File> file_;
};

/// False also for a file that cannot be read.
bool is_hdf5(const std::filesystem::path& file);

/// Opens a result, a sweep, an analysis or a fit. Throws InputError for a file that yeecho did not
/// write, that fails its checksum, or that has a newer format.
Reader open_result(const std::filesystem::path& file);

}  // namespace yeecho
