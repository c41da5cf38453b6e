#include "io/hdf5/reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "io/config/file_kind.hpp"
#include "io/hdf5/file_checksum.hpp"
#include "io/hdf5/handle.hpp"
#include "io/hdf5/writer.hpp"
#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

using hdf5::check;
using hdf5::Handle;

/// The way out, if the library has met a part of the file format that is newer than itself.
std::optional<std::string> from_newer_hdf5(const hdf5::Failure& failure) {
  if (std::string_view(failure.what()).find("version") == std::string_view::npos)
    return std::nullopt;
  return fmt::format(
      "seems to come from a newer HDF5 than this program's {}.{}.{} ({}); write it in the oldest "
      "format, which is h5py's libver=\"earliest\", or copy it with the newer h5repack --low=0 "
      "--high=1",
      H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE, failure.what());
}

/// The name of a dataset's compression, if the library cannot undo it.
std::optional<std::string> missing_filter(hid_t dataset) {
  const Handle layout(H5Dget_create_plist(dataset));
  for (int k = 0; k < H5Pget_nfilters(layout); ++k) {
    std::array<char, 24> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(layout, k, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    constexpr H5Z_filter_t zstd = 32015;  // Its writers give it long names, or none.
    return fmt::format("{} (filter {})", filter == zstd ? "zstd" : name.data(), filter);
  }
  return std::nullopt;
}

Handle open_file(const std::filesystem::path& file) {
  const std::string name = file.string();
  if (!std::ifstream(file)) {
    throw InputError(name, "cannot read: " + std::generic_category().message(errno));
  }
  const auto held = hdf5::lock();
  const Handle access = hdf5::file_access();
  if (H5Fis_hdf5(file.c_str()) <= 0) {
    const auto kind = file_kind(file);
    throw InputError(
        name,
        fmt::format("is {}not an HDF5 or netCDF-4 file{}", kind ? fmt::format("{}, ", *kind) : "",
                    kind == classic_netcdf_kind ? "; convert it with nccopy -k nc4" : ""));
  }
  try {
    return Handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access));
  } catch (const hdf5::Failure& failure) {
    throw InputError(name,
                     from_newer_hdf5(failure).value_or(fmt::format(
                         "is cut short or damaged ({}); copy or make it again", failure.what())));
  }
}

std::string name_of(hid_t object) {
  std::string name(check(H5Iget_name(object, nullptr, 0)), '\0');
  check(H5Iget_name(object, name.data(), name.size() + 1));
  return name;
}

H5T_class_t class_of(hid_t dataset) { return H5Tget_class(Handle(H5Dget_type(dataset))); }

/// `read(memory type, buffer)` fetches `count` strings of the stored `type`.
template <class Read>
std::vector<std::string> read_texts(hid_t type, std::size_t count, const Read& read) {
  std::vector<std::string> texts;
  if (check(H5Tis_variable_str(type)) > 0) {
    std::vector<char*> pointers(count);
    check(read(type, static_cast<void*>(pointers.data())));
    for (char* pointer : pointers) {
      texts.emplace_back(pointer != nullptr ? pointer : "");
      H5free_memory(pointer);
    }
    return texts;
  }
  const std::size_t width = H5Tget_size(type);
  std::string bytes(width * count, '\0');
  check(read(type, bytes.data()));
  for (std::size_t i = 0; i < count; ++i) {
    const auto padded = std::string_view(bytes).substr(i * width, width);
    texts.emplace_back(padded.substr(0, padded.find('\0')));
  }
  return texts;
}

}  // namespace

struct Reader::File {
  std::string name;
  Handle handle;

  /// Opens the object at `path` for `work`.
  template <class Work>
  auto with(const std::string& path, const Work& work) const {
    const auto held = hdf5::lock();
    const hid_t object = H5Oopen(handle, path.c_str(), H5P_DEFAULT);
    if (object < 0) {
      if (const auto advice = from_newer_hdf5({})) throw InputError(name, path + " " + *advice);
      const bool absent = path != "/" && H5LTpath_valid(handle, path.c_str(), false) == 0;
      throw InputError(name, absent
                                 ? fmt::format("has no {}; give the file as it was written", path)
                                 : fmt::format("is damaged at {}; copy or make it again", path));
    }
    try {
      return work(Handle(object));
    } catch (const hdf5::Failure& failure) {
      throw InputError(name, fmt::format("cannot read {}: {}", path, failure.what()));
    }
  }

  /// Calls `work(attribute, type, count)` if the attribute is there and not empty.
  template <class Work>
  void with_attribute(const std::string& path, const std::string& key, const Work& work) const {
    with(path, [&](hid_t object) {
      if (check(H5Aexists(object, key.c_str())) == 0) return;
      const Handle attribute(H5Aopen(object, key.c_str(), H5P_DEFAULT));
      const auto count = check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))));
      if (count > 0) work(attribute, Handle(H5Aget_type(attribute)), count);
    });
  }
};

Reader::Reader(const std::filesystem::path& file)
    : file_(std::make_unique<File>(File{file.string(), open_file(file)})) {}
Reader::Reader(Reader&&) noexcept = default;
Reader::~Reader() = default;

const std::string& Reader::name() const { return file_->name; }

bool Reader::has(const std::string& path) const {
  const auto held = hdf5::lock();
  return H5LTpath_valid(file_->handle, path.c_str(), true) > 0;
}

std::vector<std::string> Reader::datasets(const std::string& group) const {
  std::vector<std::string> paths;
  const auto collect = [](hid_t root, const char* link, const H5L_info_t*, void* found) -> herr_t {
    const hid_t id = H5Dopen2(root, link, H5P_DEFAULT);
    if (id >= 0) static_cast<std::vector<std::string>*>(found)->push_back(name_of(Handle(id)));
    return 0;
  };
  file_->with(group,
              [&](hid_t id) { check(H5Lvisit(id, H5_INDEX_NAME, H5_ITER_INC, collect, &paths)); });
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> Reader::members(const std::string& group) const {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* link, const H5L_info_t*, void* found) -> herr_t {
    static_cast<std::vector<std::string>*>(found)->emplace_back(link);
    return 0;
  };
  file_->with(group, [&](hid_t id) {
    if (H5Iget_type(id) == H5I_GROUP)
      check(H5Literate(id, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names));
  });
  return names;
}

Shape Reader::shape(const std::string& path) const {
  return file_->with(path, [](hid_t id) { return hdf5::shape_of_space(Handle(H5Dget_space(id))); });
}

bool Reader::holds_text(const std::string& path) const {
  return file_->with(path, class_of) == H5T_STRING;
}

NumberType Reader::number_type(const std::string& path) const {
  return file_->with(path, [](hid_t dataset) {
    return NumberType{class_of(dataset) == H5T_INTEGER, H5Tget_size(Handle(H5Dget_type(dataset)))};
  });
}

Label Reader::label(const std::string& path) const {
  const auto attribute = [&](const char* key) { return text_attribute(path, key).value_or(""); };
  Label label{path, std::vector<std::string>(shape(path).size()), attribute("units"),
              attribute("long_name"), attribute("coordinates")};
  file_->with(path, [&](hid_t dataset) {
    label.path = name_of(dataset);
    if (label.axes.size() == 1 && H5DSis_scale(dataset) > 0) label.axes.front() = label.path;
    const auto take_first = [](hid_t, unsigned, hid_t scale, void* name) -> herr_t {
      *static_cast<std::string*>(name) = name_of(scale);
      return 1;
    };
    for (unsigned axis = 0; axis < label.axes.size(); ++axis) {
      H5DSiterate_scales(dataset, axis, nullptr, take_first, &label.axes[axis]);
    }
  });
  return label;
}

std::vector<std::string> Reader::dimension_labels(const std::string& path) const {
  std::vector<std::string> labels(shape(path).size());
  file_->with(path, [&](hid_t dataset) {
    for (unsigned axis = 0; axis < labels.size(); ++axis) {
      std::array<char, 256> text{};
      if (H5DSget_label(dataset, axis, text.data(), text.size()) > 0) labels[axis] = text.data();
    }
  });
  return labels;
}

Shape Reader::chunk(const std::string& path) const {
  std::vector<hsize_t> lengths(shape(path).size());
  return file_->with(path, [&](hid_t dataset) {
    const Handle layout(H5Dget_create_plist(dataset));
    if (H5Pget_layout(layout) != H5D_CHUNKED) return Shape();
    check(H5Pget_chunk(layout, static_cast<int>(lengths.size()), lengths.data()));
    return Shape(lengths.begin(), lengths.end());
  });
}

std::vector<double> Reader::numbers(const std::string& path) const {
  const Shape whole = shape(path);
  return numbers(path, {Shape(whole.size(), 0), whole});
}

std::vector<double> Reader::numbers(const std::string& path, const Slab& slab) const {
  return file_->with(path, [&](hid_t dataset) {
    if (const auto kind = class_of(dataset); kind != H5T_FLOAT && kind != H5T_INTEGER) {
      throw InputError(name(), path + " does not hold real numbers");
    }
    if (slab.count.size() != shape(path).size()) {
      throw InputError(name(), fmt::format("{} has {} axes, not {}", path, shape(path).size(),
                                           slab.count.size()));
    }
    std::vector<double> values(element_count(slab.count));
    if (values.empty()) return values;
    if (const auto filter = missing_filter(dataset)) {
      throw InputError(name(),
                       fmt::format("{} is compressed with {}, which this program's HDF5 cannot "
                                   "read; write it with gzip (zlib), or without compression",
                                   path, *filter));
    }
    check(H5Dread(dataset, H5T_NATIVE_DOUBLE, hdf5::make_space(slab.count),
                  hdf5::select(dataset, slab), H5P_DEFAULT, values.data()));
    return values;
  });
}

std::vector<std::string> Reader::texts(const std::string& path) const {
  if (!holds_text(path)) throw InputError(name(), path + " does not hold text");
  return file_->with(path, [&](hid_t dataset) {
    return read_texts(Handle(H5Dget_type(dataset)), element_count(shape(path)),
                      [&](hid_t type, void* buffer) {
                        return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
                      });
  });
}

std::string Reader::text(const std::string& path) const {
  return fmt::format("{}", fmt::join(texts(path), "\n"));
}

std::optional<double> Reader::fill_value(const std::string& path) const {
  return file_->with(path, [](hid_t dataset) -> std::optional<double> {
    const Handle layout(H5Dget_create_plist(dataset));
    H5D_fill_value_t defined{};
    check(H5Pfill_value_defined(layout, &defined));
    if (defined != H5D_FILL_VALUE_USER_DEFINED) return std::nullopt;
    double value = 0;
    check(H5Pget_fill_value(layout, H5T_NATIVE_DOUBLE, &value));
    return value;
  });
}

bool Reader::is_written(const std::string& path) const {
  const Shape whole = shape(path);
  if (element_count(whole) == 0) return true;
  return file_->with(path, [&](hid_t dataset) {
    const Handle layout(H5Dget_create_plist(dataset));
    const H5D_layout_t kind = H5Pget_layout(layout);
    if (kind != H5D_CHUNKED)
      return kind != H5D_CONTIGUOUS || H5Pget_external_count(layout) > 0 ||
             H5Dget_storage_size(dataset) > 0;
    const Shape piece = chunk(path);
    hsize_t needed = 1;
    for (std::size_t axis = 0; axis < whole.size(); ++axis)
      needed *= (whole[axis] + piece[axis] - 1) / piece[axis];
    hsize_t stored = 0;
    check(H5Dget_num_chunks(dataset, Handle(H5Dget_space(dataset)), &stored));
    return stored >= needed;
  });
}

std::vector<double> Reader::number_attributes(const std::string& path,
                                              const std::string& attribute) const {
  std::vector<double> values;
  file_->with_attribute(path, attribute, [&](hid_t id, hid_t type, std::size_t count) {
    if (H5Tget_class(type) != H5T_FLOAT && H5Tget_class(type) != H5T_INTEGER) return;
    values.resize(count);
    check(H5Aread(id, H5T_NATIVE_DOUBLE, values.data()));
  });
  return values;
}

std::optional<double> Reader::number_attribute(const std::string& path,
                                               const std::string& attribute) const {
  const std::vector<double> values = number_attributes(path, attribute);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::optional<std::string> Reader::text_attribute(const std::string& path,
                                                  const std::string& attribute) const {
  std::optional<std::string> text;
  file_->with_attribute(path, attribute, [&](hid_t id, hid_t type, std::size_t count) {
    if (H5Tget_class(type) != H5T_STRING) return;
    text = read_texts(type, count, [&](hid_t as, void* to) { return H5Aread(id, as, to); }).front();
  });
  return text;
}

bool is_hdf5(const std::filesystem::path& file) {
  const auto held = hdf5::lock();
  std::error_code unreadable;
  return std::filesystem::is_regular_file(file, unreadable) && H5Fis_hdf5(file.c_str()) > 0;
}

Reader open_result(const std::filesystem::path& file) {
  hdf5::verify_checksum(file);
  Reader reader(file);
  const auto format = reader.number_attribute("/", "format_version");
  const auto writer = reader.text_attribute("/", "yeecho_version");
  if (!format || !writer) {
    throw InputError(reader.name(), "is HDF5 but not a yeecho result; give a file that it wrote");
  }
  if (*format > format_version) {
    throw InputError(reader.name(),
                     fmt::format("has the newer format {} of yeecho {}, and yeecho {} reads up to "
                                 "format {}; update yeecho",
                                 *format, *writer, yeecho_version(), format_version));
  }
  return reader;
}

}  // namespace yeecho
