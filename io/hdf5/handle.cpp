#include "io/hdf5/handle.hpp"

#include <string>
#include <string_view>

namespace yeecho::hdf5 {
namespace {

std::vector<hsize_t> sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// The deepest entry of the error stack. Where it quotes the system's message, that alone.
std::string last_reason() {
  std::string reason = "HDF5 gave no reason";
  const auto keep_deepest = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_deepest, &reason);
  constexpr std::string_view marker = "error message = '";
  const auto found = reason.find(marker);
  if (found == std::string::npos) return reason;
  const auto start = found + marker.size();
  return reason.substr(start, reason.find('\'', start) - start);
}

}  // namespace

Failure::Failure() : std::runtime_error(last_reason()) {}

std::unique_lock<std::recursive_mutex> lock() {
  static std::recursive_mutex mutex;
  std::unique_lock held(mutex);
  thread_local bool is_set_up = false;
  if (!std::exchange(is_set_up, true)) {
    H5dont_atexit();  // Its clean-up at exit crashes on a file whose write has failed.
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  return held;
}

Handle file_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // These are HDF5 1's defaults. HDF5 2 would hold 8 MB of each variable in memory.
  check(H5Pset_cache(access, 0, 521, std::size_t{1} << 20, 0.75));
#if H5_VERSION_GE(1, 10, 7) && !(H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0)
  // No file changes once it has its name, and many cluster file systems have no locks.
  check(H5Pset_file_locking(access, false, true));
#endif
  return access;
}

Handle make_space(const Shape& shape) {
  if (shape.empty()) return Handle(H5Screate(H5S_SCALAR));
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), nullptr));
}

Shape shape_of_space(hid_t space) {
  std::vector<hsize_t> lengths(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, lengths.data(), nullptr));
  return {lengths.begin(), lengths.end()};
}

Handle select(hid_t dataset, const Slab& slab) {
  Handle space(H5Dget_space(dataset));
  if (slab.count.empty()) return space;
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, sizes(slab.start).data(), nullptr,
                            sizes(slab.count).data(), nullptr));
  return space;
}

}  // namespace yeecho::hdf5
