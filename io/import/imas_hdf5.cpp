// IMAS's own two containers. For time_slice(i)/profiles_2d(k)/psi of equilibrium:
//
//   HDF5 backend  /equilibrium/time_slice[]&profiles_2d[]&psi   with the axes i, k, Z, R
//   netCDF        /equilibrium/0/time_slice.profiles_2d.psi     with the axes i, k, R, Z
//
// Occurrence 1 is in /equilibrium_1 of equilibrium_1.h5, or in /equilibrium/1.
// Shorter slices are padded, and a second dataset then holds the shape of each.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "io/hdf5/reader.hpp"
#include "io/import/imas_entry.hpp"
#include "io/import/text.hpp"
#include "solver/core/errors.hpp"

namespace yeecho::importing {
namespace {

namespace fs = std::filesystem;

/// One IDS in its file.
struct Ids {
  Reader file;
  std::string group;
  bool is_netcdf;

  [[nodiscard]] std::string dataset_of(const ImasPath& node) const {
    std::string name = node.path;
    std::ranges::replace(name, '/', is_netcdf ? '.' : '&');
    if (is_netcdf) std::erase_if(name, [](char c) { return c == '[' || c == ']'; });
    return group + "/" + name;
  }
};

/// The IDS's occurrence 0 in this file, or else its only one.
std::optional<Ids> ids_in(const fs::path& path, const std::string& name) {
  Reader file(path);
  std::vector<std::string> groups;
  for (const std::string& member : file.members("/")) {
    const bool is_numbered =
        member.starts_with(name + "_") && to_count(member.substr(name.size() + 1));
    if ((member == name || is_numbered) &&
        file.has("/" + member + "/ids_properties&homogeneous_time"))
      groups.push_back("/" + member);
  }
  const bool is_netcdf = groups.empty() && file.has("/" + name);
  for (const std::string& member :
       is_netcdf ? file.members("/" + name) : std::vector<std::string>()) {
    if (to_count(member)) groups.push_back(fmt::format("/{}/{}", name, member));
  }
  if (groups.empty()) return std::nullopt;
  if (groups.size() > 1 && groups.front() != "/" + name + (is_netcdf ? "/0" : "")) {
    throw InputError(file.name(),
                     fmt::format("has {}, but no occurrence 0; copy the one that you want to a new "
                                 "entry with IMAS-Python",
                                 fmt::join(groups, " and ")));
  }
  return Ids{std::move(file), groups.front(), is_netcdf};
}

ImasArray transposed(const ImasArray& array) {
  const std::size_t rows = array.shape[0];
  const std::size_t columns = array.shape[1];
  ImasArray turned{{columns, rows}, array.values};
  for (std::size_t i = 0; i < array.values.size(); ++i)
    turned.values[i % columns * rows + i / columns] = array.values[i];
  return turned;
}

/// Empties what lies beyond the `lengths` of each axis.
void mark_padding(ImasArray& array, const std::vector<double>& lengths) {
  if (lengths.size() != array.shape.size()) return;
  for (std::size_t i = 0; i < array.values.size(); ++i) {
    std::size_t rest = i;
    for (std::size_t axis = lengths.size(); axis > 0; --axis) {
      if (!(static_cast<double>(rest % array.shape[axis - 1]) < lengths[axis - 1]))
        array.values[i] = NAN;
      rest /= array.shape[axis - 1];
    }
  }
}

class Hdf5Entry : public ImasEntry {
 public:
  explicit Hdf5Entry(const fs::path& path) {
    // The links of master.h5 may be broken, and say no more than the names of the files.
    const bool is_folder = fs::is_directory(path);
    if (!is_folder && path.filename() != "master.h5") file_ = path;
    if (!file_ || Reader(*file_).text_attribute("/", "HDF5_BACKEND_VERSION"))
      folder_ = is_folder ? path : path.parent_path();
    if (find("equilibrium") != nullptr || find("core_profiles") != nullptr) return;
    throw InputError(
        path.string(),
        file_ ? "is HDF5, but holds neither the equilibrium nor the core_profiles of IMAS; --imas "
                "reads IMAS's HDF5 backend, IMAS netCDF, and OMAS JSON or HDF5"
              : "the folder has neither equilibrium.h5 nor core_profiles.h5; for another "
                "occurrence, name its file, such as core_profiles_1.h5");
  }

  bool has(const std::string& ids) override { return find(ids) != nullptr; }

  std::size_t count(const ImasPath& array) override {
    const Ids* ids = find(array.ids);
    if (ids == nullptr) return 0;
    const std::string start = ids->dataset_of(array) + (ids->is_netcdf ? "." : "[]&");
    if (!ids->is_netcdf) {
      const ImasArray size = read_part(ids->file, start + "AOS_SHAPE", array.indices);
      return size.values.empty() || !(size.values[0] > 0)
                 ? 0
                 : static_cast<std::size_t>(size.values[0]);
    }
    for (const std::string& dataset : ids->file.datasets(ids->group)) {
      if (!dataset.starts_with(start) || dataset.find(':') != std::string::npos) continue;
      if (const Shape shape = ids->file.shape(dataset); shape.size() > array.indices.size())
        return shape[array.indices.size()];
    }
    return 0;
  }

  ImasArray read(const ImasPath& node) override {
    const Ids* ids = find(node.ids);
    if (ids == nullptr) return {};
    const std::string dataset = ids->dataset_of(node);
    ImasArray array = read_part(ids->file, dataset, node.indices);

    if (!array.shape.empty())
      mark_padding(array, read_part(ids->file, dataset + (ids->is_netcdf ? ":shape" : "_SHAPE"),
                                    node.indices)
                              .values);
    return array.shape.size() == 2 && !ids->is_netcdf ? transposed(array) : array;
  }

  std::vector<double> read_each(const ImasPath& array, const std::string& name) override {
    const Ids* ids = find(array.ids);
    if (ids == nullptr) return {};
    return read_part(ids->file, ids->dataset_of(array[0] / name), array.indices).values;
  }

 private:
  /// Null if the entry has no such IDS.
  const Ids* find(const std::string& name) {
    const auto [entry, is_new] = opened_.try_emplace(name);
    std::optional<Ids>& ids = entry->second;
    const auto look_in = [&](const fs::path& path) {
      if (std::optional<Ids> found = ids_in(path, name)) ids.emplace(std::move(*found));
    };
    if (is_new && file_) look_in(*file_);
    if (is_new && !ids && folder_ && fs::exists(*folder_ / (name + ".h5")))
      look_in(*folder_ / (name + ".h5"));
    return ids ? &*ids : nullptr;
  }

  std::optional<fs::path> file_;    ///< The one that was named.
  std::optional<fs::path> folder_;  ///< Where the HDF5 backend keeps a file for each IDS.
  std::map<std::string, std::optional<Ids>> opened_;
};

}  // namespace

std::unique_ptr<ImasEntry> open_imas_hdf5(const std::string& path) {
  return std::make_unique<Hdf5Entry>(path);
}

}  // namespace yeecho::importing
