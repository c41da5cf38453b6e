#include "io/hdf5/linked_files.hpp"

#include <array>
#include <string>

#include "io/hdf5/handle.hpp"
#include "io/hdf5/reader.hpp"

namespace yeecho {
namespace {

using FileNames = std::vector<std::string>;

void add_link_target(hid_t root, const char* link, std::size_t size, FileNames& names) {
  std::string value(size, '\0');
  hdf5::check(H5Lget_val(root, link, value.data(), size, H5P_DEFAULT));
  const char* file = nullptr;
  hdf5::check(H5Lunpack_elink_val(value.data(), size, nullptr, &file, nullptr));
  names.emplace_back(file);
}

void add_virtual_sources(hid_t root, const char* link, FileNames& names) {
  const hdf5::Handle layout(H5Dget_create_plist(hdf5::Handle(H5Dopen2(root, link, H5P_DEFAULT))));
  std::size_t count = 0;
  if (H5Pget_layout(layout) == H5D_VIRTUAL) hdf5::check(H5Pget_virtual_count(layout, &count));
  for (std::size_t k = 0; k < count; ++k) {
    std::array<char, 4096> name{};
    hdf5::check(H5Pget_virtual_filename(layout, k, name.data(), name.size() - 1));
    names.emplace_back(name.data());
  }
}

herr_t add_linked(hid_t root, const char* link, const H5L_info_t* info, void* found) {
  FileNames& names = *static_cast<FileNames*>(found);
  try {
    if (info->type == H5L_TYPE_EXTERNAL) add_link_target(root, link, info->u.val_size, names);
    if (info->type == H5L_TYPE_HARD) add_virtual_sources(root, link, names);
  } catch (const hdf5::Failure&) {
    return 0;  // It is a group, or its reader will report the damage.
  }
  return 0;
}

}  // namespace

std::vector<std::filesystem::path> linked_files(const std::filesystem::path& file) {
  const auto held = hdf5::lock();
  const hid_t id = is_hdf5(file) ? H5Fopen(file.c_str(), H5F_ACC_RDONLY, hdf5::file_access()) : -1;
  if (id < 0) return {};
  FileNames names;
  H5Lvisit(hdf5::Handle(id), H5_INDEX_NAME, H5_ITER_INC, add_linked, &names);
  std::vector<std::filesystem::path> places;
  for (const std::string& name : names)
    places.insert(places.end(), {file.parent_path() / name, name});
  return places;
}

}  // namespace yeecho
