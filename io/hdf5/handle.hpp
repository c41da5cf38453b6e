#pragma once
// The only header that shows HDF5's types. Nothing outside this folder includes it.

#include <hdf5.h>

#include <mutex>
#include <stdexcept>
#include <utility>

#include "io/hdf5/variable.hpp"

namespace yeecho::hdf5 {

/// A failed call, with the library's own reason. Readers and writers add the file's name.
class Failure : public std::runtime_error {
 public:
  Failure();
};

/// Returns what an HDF5 call returned, or throws Failure.
template <class Status>
Status check(Status status) {
  if (status < 0) throw Failure();
  return status;
}

/// Not every build of HDF5 is safe for threads, so whatever calls it holds this.
std::unique_lock<std::recursive_mutex> lock();

/// Owns one HDF5 identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    const auto held = lock();
    if (id_ >= 0) H5Idec_ref(id_);
  }

  /// Closing writes what was cached, so whatever was written to is closed with this.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// The properties to open a file with.
Handle file_access();

Handle make_space(const Shape& shape);
Shape shape_of_space(hid_t space);

/// The space of `dataset` with only `slab` selected.
Handle select(hid_t dataset, const Slab& slab);

}  // namespace yeecho::hdf5
