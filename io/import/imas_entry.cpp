#include "io/import/imas_entry.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "io/hdf5/reader.hpp"
#include "io/import/text.hpp"
#include "solver/core/errors.hpp"

namespace yeecho::importing {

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

std::unique_ptr<ImasEntry> open_imas(const std::string& path) {
  if (path.starts_with("imas:"))
    throw InputError("--imas", "takes no URI; give the entry's folder or file itself");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError(path, "cannot be read: " + std::generic_category().message(errno));
  if (std::filesystem::is_directory(path) || is_hdf5(path)) return open_imas_hdf5(path);
  std::string head(100, ' ');
  stream.read(head.data(), std::ssize(head));
  if (const auto first = head.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
      first != std::string::npos && head[first] == '{')
    return open_imas_json(path);
  throw InputError(
      path,
      fmt::format("is {}; --imas reads IMAS's HDF5 backend, IMAS netCDF and OMAS JSON. Give a "
                  "G-EQDSK as --equilibrium, and a p-file, input.gacode or table as --profiles",
                  foreign_kind(path).value_or("neither HDF5 nor JSON")));
}

}  // namespace yeecho::importing
