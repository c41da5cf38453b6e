#pragma once
// DeviceArray owns device memory, and kernels see that memory only through a DeviceSpan. Both know
// their size, so a buffer overrun is an error. A copy in the wrong direction does not compile.

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "solver/gpu/stream.cuh"

namespace yeecho::gpu {

template <class T>
class DeviceArray;

/// A kernel's view of a DeviceArray. Only a DeviceArray can make a span that is not empty.
template <class T>
class DeviceSpan {
 public:
  DeviceSpan() = default;

  [[nodiscard]] __host__ __device__ std::size_t size() const { return size_; }

#ifdef __CUDACC__
  /// A pointer to `count` elements from `first`. A range past the end stops the kernel with an
  /// error.
  [[nodiscard]] __device__ T* range(std::size_t first, std::size_t count) const {
    if (first + count > size_ || first > size_) asm volatile("trap;");
    return data_ + first;
  }
  __device__ T& operator[](std::size_t index) const { return *range(index, 1); }
#endif

 private:
  friend class DeviceArray<std::remove_const_t<T>>;
  DeviceSpan(T* data, std::size_t size) : data_(data), size_(size) {}

  T* data_ = nullptr;
  std::size_t size_ = 0;
};

namespace detail {

// The types of a struct's members are found by testing which initialisers the struct accepts.
template <class T>
constexpr bool is_device_safe();

struct AnyMember {
  template <class T>
  operator T() const;
};

struct SafeMember {
  template <class T>
    requires(is_device_safe<T>())
  operator T() const;
  template <class T>
    requires(!is_device_safe<T>())
  operator T() const = delete;
};

template <class T, class... Counted>
constexpr bool members_are_safe() {
  if constexpr (requires { T{Counted{}..., AnyMember{}}; }) {
    return members_are_safe<T, Counted..., AnyMember>();
  } else {
    return requires { T{std::conditional_t<true, SafeMember, Counted>{}...}; };
  }
}

template <class T>
struct SafeSpan : std::false_type {};
template <class T>
struct SafeSpan<DeviceSpan<T>> : std::bool_constant<is_device_safe<std::remove_const_t<T>>()> {};

template <class T>
constexpr bool is_device_safe() {
  if constexpr (std::is_aggregate_v<T> && std::is_trivially_copyable_v<T>) {
    return members_are_safe<T>();
  } else {
    return std::is_arithmetic_v<T> || std::is_enum_v<T> || SafeSpan<T>::value;
  }
}

}  // namespace detail

/// A type that may be a kernel's argument or live in device memory: a number, a DeviceSpan, or a
/// nested struct of those. Pointers are excluded, because they might point to host memory.
template <class T>
concept DeviceSafe = detail::is_device_safe<T>();

/// Consecutive elements of a DeviceArray.
struct Part {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// An array in device memory. The stream must outlive the array.
template <class T>
class DeviceArray {
  static_assert(DeviceSafe<T>);

 public:
  DeviceArray() = default;

  /// Allocates, and leaves the contents undefined.
  DeviceArray(const Stream& stream, std::size_t size) : stream_(&stream), size_(size) {
    if (size == 0) return;
    void* memory = nullptr;
    check(cudaMallocFromPoolAsync(&memory, bytes(), stream.pool(), stream.get()),
          "allocating memory");
    data_ = Owner(static_cast<T*>(memory), Release{stream.get()});
  }

  DeviceArray(const Stream& stream, std::span<const T> host) : DeviceArray(stream, host.size()) {
    upload(host);
  }

  [[nodiscard]] std::size_t size() const { return data_ ? size_ : 0; }
  [[nodiscard]] DeviceSpan<T> span() { return {data_.get(), size()}; }
  [[nodiscard]] DeviceSpan<const T> view() const { return {data_.get(), size()}; }
  [[nodiscard]] DeviceSpan<T> span(Part part) { return {start_of(part), part.count}; }
  [[nodiscard]] DeviceSpan<const T> view(Part part) const { return {start_of(part), part.count}; }

  /// `host` must not change until the stream has been waited for.
  void upload(std::span<const T> host) { upload(host, {0, size()}); }

  void upload(std::span<const T> host, Part part) {
    copy_rows(std::span(&host, 1), part, [&](std::span<const T> row, T* device) {
      check(cudaMemcpyAsync(device, row.data(), row.size_bytes(), cudaMemcpyHostToDevice,
                            stream_->get()),
            "copying to the device");
    });
  }

  /// The rows, end to end, are the whole array.
  void upload_rows(std::span<const std::span<const T>> rows) {
    if (are_short(rows)) {
      std::vector<T> joined;
      joined.reserve(size());
      for (const std::span<const T> row : rows) joined.insert(joined.end(), row.begin(), row.end());
      upload(joined);
      stream_->wait();
      return;
    }
    copy_rows(rows, {0, size()},
              [&](std::span<const T> row, T* device) { upload(row, part_at(device, row)); });
  }

  /// Waits for all earlier work in the stream, and throws if any of it failed.
  void download(std::span<T> host) const { download(host, {0, size()}); }

  void download(std::span<T> host, Part part) const { fetch({&host, 1}, part); }

  void download_rows(std::span<const std::span<T>> rows) const {
    if (!are_short(rows)) return fetch(rows, {0, size()});
    const auto joined = std::make_unique_for_overwrite<T[]>(size());
    download({joined.get(), size()});
    copy_rows(rows, {0, size()}, [&](std::span<T> row, const T* device) {
      std::copy_n(joined.get() + (device - data_.get()), row.size(), row.begin());
    });
  }

  void fill_with_zeros() { fill_bytes(0, stream_); }
  /// A value that no kernel writes then cannot pass for a result.
  void fill_with_nan() { fill_bytes(0xff, stream_); }
  /// In another stream. The array's own must have been waited for.
  void fill_with_nan(const Stream& stream) { fill_bytes(0xff, &stream); }

 private:
  struct Release {
    cudaStream_t stream;
    void operator()(T* data) const { cudaFreeAsync(data, stream); }
  };
  using Owner = std::unique_ptr<T, Release>;

  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  /// Whether the rows are better joined on the host. Each copy over the bus has a fixed cost, which
  /// is about that of copying `short_row` bytes on the host.
  template <class Row>
  [[nodiscard]] bool are_short(std::span<const Row> rows) const {
    constexpr std::size_t short_row = 100'000;
    const auto filled = static_cast<std::size_t>(
        std::count_if(rows.begin(), rows.end(), [](const Row& row) { return !row.empty(); }));
    return data_ && filled > 2 && bytes() < filled * short_row;
  }

  [[nodiscard]] T* start_of(Part part) const {
    if (part.first > size() || part.count > size() - part.first)
      throw std::length_error("a part lies outside its device array");
    return data_.get() + part.first;
  }

  [[nodiscard]] Part part_at(const T* device, std::span<const T> row) const {
    return {static_cast<std::size_t>(device - data_.get()), row.size()};
  }

  void fetch(std::span<const std::span<T>> rows, Part part) const {
    if (data_) stream_->wait();  // Waiting inside the copy would block other threads' CUDA calls.
    copy_rows(rows, part, [&](std::span<T> row, const T* device) {
      check(cudaMemcpyAsync(row.data(), device, row.size_bytes(), cudaMemcpyDeviceToHost,
                            stream_->get()),
            "copying from the device");
    });
    if (data_) stream_->wait();
  }

  template <class Rows, class Copy>
  void copy_rows(const Rows& rows, Part part, const Copy& copy) const {
    std::size_t total = 0;
    for (const auto& row : rows) total += row.size();
    if (total != part.count)
      throw std::length_error("a host array and its device array differ in size");
    T* device = start_of(part);
    for (const auto& row : rows) {
      if (!row.empty()) copy(row, device);
      device += row.size();
    }
  }

  void fill_bytes(int byte, const Stream* stream) {
    if (data_) check(cudaMemsetAsync(data_.get(), byte, bytes(), stream->get()), "filling memory");
  }

  const Stream* stream_ = nullptr;
  std::size_t size_ = 0;
  Owner data_;
};

}  // namespace yeecho::gpu
