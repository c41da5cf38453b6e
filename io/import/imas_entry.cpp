#include "io/import/imas_entry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "io/config/file_kind.hpp"
#include "io/limits.hpp"
#include "solver/core/errors.hpp"

namespace yeecho::importing {
namespace {

/// OMAS's own HDF5, with a group for each structure and for each element of an array of them.
class OmasEntry : public ImasEntry {
 public:
  explicit OmasEntry(Reader file) : file_(std::move(file)) {}

  bool has(const std::string& ids) override { return file_.has("/" + ids); }
  std::size_t count(const ImasPath& array) override {
    return file_.has(array.pointer()) ? file_.members(array.pointer()).size() : 0;
  }
  ImasArray read(const ImasPath& node) override { return read_part(file_, node.pointer(), {}); }

 private:
  Reader file_;
};

}  // namespace

ImasPath ImasPath::operator[](std::size_t index) const {
  ImasPath element{ids, path + "[]", indices};
  element.indices.push_back(index);
  return element;
}

std::string ImasPath::text() const {
  std::string whole = ids + "/" + path;
  for (const std::size_t index : indices)
    whole.replace(whole.find("[]"), 2, fmt::format("({})", index));
  return whole;
}

std::string ImasPath::pointer() const {
  std::string whole = "/" + ids + "/" + path;
  for (const std::size_t index : indices)
    whole.replace(whole.find("[]"), 2, fmt::format("/{}", index));
  return whole;
}

std::vector<double> ImasEntry::read_each(const ImasPath& array, const std::string& name) {
  std::vector<double> values(count(array), NAN);
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (const ImasArray one = read(array[k] / name); !one.values.empty()) values[k] = one.values[0];
  }
  return values;
}

ImasArray read_part(const Reader& file, const std::string& dataset,
                    const std::vector<std::size_t>& indices) {
  if (!file.has(dataset)) return {};
  Slab slab{{}, file.shape(dataset)};
  slab.start.resize(slab.count.size());
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    if (axis == slab.count.size() || indices[axis] >= slab.count[axis]) return {};
    slab.start[axis] = indices[axis];
    slab.count[axis] = 1;
  }
  double size = 1;
  for (const std::size_t length : slab.count) size *= static_cast<double>(length);
  if (size > limits::equilibrium_nodes)
    throw InputError(file.name(), dataset + " is larger than any real one; is the file damaged?");
  ImasArray array{{slab.count.begin() + std::ssize(indices), slab.count.end()},
                  file.numbers(dataset, slab)};
  std::ranges::transform(array.values, array.values.begin(), unless_empty);
  return array;
}

std::unique_ptr<ImasEntry> open_imas(const std::string& path) {
  if (path.starts_with("imas:"))
    throw InputError("--imas", "takes no URI; give the entry's folder or file itself");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError(path, "cannot be read: " + std::generic_category().message(errno));
  if (std::filesystem::is_directory(path)) return open_imas_hdf5(path);
  if (is_hdf5(path)) {
    Reader file(path);
    if (file.has("/equilibrium/time_slice") || file.has("/core_profiles/profiles_1d"))
      return std::make_unique<OmasEntry>(std::move(file));
    return open_imas_hdf5(path);
  }
  std::string head(100, ' ');
  stream.read(head.data(), std::ssize(head));
  if (const auto first = head.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
      first != std::string::npos && head[first] == '{')
    return open_imas_json(path);
  throw InputError(
      path,
      fmt::format(
          "is {}; --imas reads IMAS's HDF5 backend, IMAS netCDF, and OMAS JSON or HDF5. Give a "
          "G-EQDSK as --equilibrium, and a p-file, input.gacode or table as --profiles",
          file_kind(path).value_or("neither HDF5 nor JSON")));
}

}  // namespace yeecho::importing
