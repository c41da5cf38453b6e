#include "io/hdf5/writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <cassert>
#include <limits>

#include "io/config/quote.hpp"
#include "io/hdf5/file_checksum.hpp"
#include "io/hdf5/handle.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/warning_text.hpp"

namespace yeecho {
namespace {

using hdf5::check;
using hdf5::Handle;

/// Other characters become JSON's \u escapes.
std::string to_ascii(const std::string& text) {
  const auto is_ascii = [](unsigned char c) { return c < 0x80; };
  std::string ascii;
  for (auto next = text.begin(); next != text.end();) {
    const auto other = std::find_if_not(next, text.end(), is_ascii);
    ascii.append(next, other);
    next = std::find_if(other, text.end(), is_ascii);
    const std::string quoted = json_string({other, next});
    ascii.append(quoted, 1, quoted.size() - 2);
  }
  return ascii;
}

/// Chunks that are deflated at level 0, which compresses nothing and adds a checksum that every
/// reader tests. HDF5's other checksum, Fletcher's, lets a zeroed chunk pass.
Handle checked_chunks(const Shape& shape) {
  std::size_t room = 1 << 16;  // Values in a chunk, which then fits HDF5's cache.
  std::vector<hsize_t> chunk(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    // Equal pieces, since the file holds the last one whole however little of it is used.
    const std::size_t pieces = (shape[axis] + room - 1) / room;
    chunk[axis] = (shape[axis] + pieces - 1) / pieces;
    room = pieces > 1 ? 1 : room / chunk[axis];
  }
  Handle layout(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_chunk(layout, static_cast<int>(chunk.size()), chunk.data()));
  check(H5Pset_deflate(layout, 0));
  return layout;
}

/// A lone value cannot have chunks. It lies in its dataset's header if it fits, since that has a
/// checksum too. HDF5 has none for longer texts, nor for lists of texts.
Handle layout_for(const Shape& shape, hid_t type) {
  constexpr std::size_t room_in_header = 65'000;
  if (!shape.empty() && element_count(shape) > 0 && H5Tget_class(type) != H5T_STRING)
    return checked_chunks(shape);
  Handle layout(H5Pcreate(H5P_DATASET_CREATE));
  if (shape.empty() && H5Tget_size(type) <= room_in_header)
    check(H5Pset_layout(layout, H5D_COMPACT));
  return layout;
}

/// Values as HDF5 takes them: a type and an address. Numbers are not copied.
class Buffer {
 public:
  Buffer(const Values& values, const Shape& shape) : type_(H5Tcopy(base_type(values))) {
    std::visit(
        [&](const auto& list) {
          assert(list.size() == element_count(shape));
          data_ = list.data();
        },
        values);
    if (const auto* texts = std::get_if<std::vector<std::string>>(&values)) {
      hold_texts(*texts, shape.empty());
    }
  }

  [[nodiscard]] hid_t type() const { return type_; }
  [[nodiscard]] const void* data() const { return data_; }

 private:
  static hid_t base_type(const Values& values) {
    if (std::holds_alternative<std::vector<double>>(values)) return H5T_NATIVE_DOUBLE;
    return std::holds_alternative<std::vector<std::int64_t>>(values) ? H5T_NATIVE_INT64 : H5T_C_S1;
  }

  /// A lone text has a fixed length, the only kind that Octave and GDL read. netCDF 4.9.0 needs its
  /// final zero, and crashes on a list of fixed-length texts, so a list has variable lengths.
  void hold_texts(const std::vector<std::string>& texts, bool lone) {
    std::ranges::transform(texts, std::back_inserter(ascii_), to_ascii);
    if (lone && ascii_.front().empty())
      ascii_.front().push_back('\0');  // One byte would be a char.
    for (const std::string& text : ascii_) pointers_.push_back(text.c_str());
    check(H5Tset_size(type_, lone ? ascii_.front().size() + 1 : H5T_VARIABLE));
    data_ = lone ? static_cast<const void*>(pointers_.front())
                 : static_cast<const void*>(pointers_.data());
  }

  Handle type_;
  const void* data_ = nullptr;
  std::vector<std::string> ascii_;
  std::vector<const char*> pointers_;
};

void set_attribute(hid_t object, const std::string& name, const Attribute& value) {
  const Values one = std::visit([](const auto& v) { return Values(std::vector{v}); }, value);
  const Buffer buffer(one, {});
  Handle attribute(H5Acreate2(object, name.c_str(), buffer.type(), hdf5::make_space({}),
                              H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, buffer.type(), buffer.data()));
  attribute.close();
}

void put(hid_t dataset, const Slab& slab, const Buffer& buffer) {
  if (element_count(slab.count) == 0) return;
  check(H5Dwrite(dataset, buffer.type(), hdf5::make_space(slab.count), hdf5::select(dataset, slab),
                 H5P_DEFAULT, buffer.data()));
}

template <class Work>
void writing(const std::string& name, const Work& work) {
  const auto held = hdf5::lock();
  try {
    work();
  } catch (const hdf5::Failure& failure) {
    throw RunError(fmt::format("{}: cannot write: {}", name, failure.what()));
  }
}

}  // namespace

struct Writer::File {
  struct Dataset {
    Label label;
    Handle handle;
  };

  std::string name;
  std::filesystem::path temporary;
  Handle handle;
  std::map<std::string, Dataset> datasets = {};

  hid_t create(const Label& label, hid_t type, hid_t space, hid_t layout) {
    assert(label.axes.size() == hdf5::shape_of_space(space).size());
    const Handle links(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_create_intermediate_group(links, 1));
    Handle dataset(H5Dcreate2(handle, label.path.c_str(), type, space, links, layout, H5P_DEFAULT));
    set_attribute(dataset, "units", label.units);
    set_attribute(dataset, "long_name", label.long_name);
    if (!label.coordinates.empty()) set_attribute(dataset, "coordinates", label.coordinates);
    if (label.is_scale()) {
      check(H5DSset_scale(dataset, label.path.substr(label.path.rfind('/') + 1).c_str()));
    }
    return datasets.emplace(label.path, Dataset{label, std::move(dataset)}).first->second.handle;
  }

  /// An empty variable whose first axis can grow.
  void create_growing(const Variable& rows, hid_t type) {
    std::vector<hsize_t> size(rows.shape.begin(), rows.shape.end());
    std::vector<hsize_t> most = size;
    Shape in_chunk = rows.shape;
    in_chunk.front() = size.size() == 1 ? 256 : 1;
    size.front() = 0;
    most.front() = H5S_UNLIMITED;
    const int rank = static_cast<int>(size.size());
    create(rows.label, type, Handle(H5Screate_simple(rank, size.data(), most.data())),
           checked_chunks(in_chunk));
  }
};

std::string yeecho_version() { return YEECHO_VERSION; }

Writer::Writer(const OutputFile& output) {
  writing(output.name().string(), [&] {
    const Handle access = hdf5::file_access();
    // From this format on, headers and the indices of chunks have checksums.
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
    // netCDF adds only to groups that know the order of their members. New groups inherit this.
    const Handle creation(H5Pcreate(H5P_FILE_CREATE));
    check(H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    Handle file(H5Fcreate(output.temporary().c_str(), H5F_ACC_TRUNC, creation, access));
    file_ =
        std::make_unique<File>(File{output.name().string(), output.temporary(), std::move(file)});
  });
  set_attributes("/", {{"format_version", format_version}, {"yeecho_version", yeecho_version()}});
}

Writer::~Writer() = default;

void Writer::write(const Variable& variable) {
  writing(file_->name, [&] {
    const Buffer buffer(variable.values, variable.shape);
    put(file_->create(variable.label, buffer.type(), hdf5::make_space(variable.shape),
                      layout_for(variable.shape, buffer.type())),
        {Shape(variable.shape.size(), 0), variable.shape}, buffer);
  });
}

void Writer::write_provenance(const std::string& config, const Warnings& warnings) {
  write({{"/config", {}, "1", "the config, with every default and override filled in"},
         {},
         std::vector{config}});
  write({{"/warnings", {}, "1", "warnings, one a line"}, {}, std::vector{coded_lines(warnings)}});
}

void Writer::declare(const Label& label, const Shape& shape) {
  writing(file_->name, [&] {
    const double missing = std::numeric_limits<double>::quiet_NaN();
    const Handle layout = layout_for(shape, H5T_NATIVE_DOUBLE);
    check(H5Pset_fill_value(layout, H5T_NATIVE_DOUBLE, &missing));
    file_->create(label, H5T_NATIVE_DOUBLE, hdf5::make_space(shape), layout);
  });
}

void Writer::write_slab(const std::string& path, const Slab& slab, const Values& values) {
  writing(file_->name, [&] { put(file_->datasets.at(path).handle, slab, {values, slab.count}); });
}

void Writer::append(const Variable& rows) {
  writing(file_->name, [&] {
    const Buffer buffer(rows.values, rows.shape);
    if (!file_->datasets.contains(rows.label.path)) file_->create_growing(rows, buffer.type());
    const hid_t dataset = file_->datasets.at(rows.label.path).handle;
    Shape start(rows.shape.size(), 0);
    start.front() = hdf5::shape_of_space(Handle(H5Dget_space(dataset))).front();
    std::vector<hsize_t> size(rows.shape.begin(), rows.shape.end());
    size.front() += start.front();
    check(H5Dset_extent(dataset, size.data()));
    put(dataset, {start, rows.shape}, buffer);
  });
}

void Writer::set_attributes(const std::string& path, const Attributes& attributes) {
  writing(file_->name, [&] {
    Handle object(H5Oopen(file_->handle, path.c_str(), H5P_DEFAULT));
    for (const auto& [name, value] : attributes) set_attribute(object, name, value);
    object.close();
  });
}

void Writer::set_flags(const std::string& path, const std::vector<std::string>& meanings) {
  std::vector<int> values(meanings.size());
  std::iota(values.begin(), values.end(), 0);
  set_attributes(path, {{"flag_meanings", fmt::to_string(fmt::join(meanings, " "))}});
  writing(file_->name, [&] {
    check(H5LTset_attribute_int(file_->handle, path.c_str(), "flag_values", values.data(),
                                values.size()));
  });
}

void Writer::close() {
  writing(file_->name, [&] {
    for (const auto& [path, dataset] : file_->datasets) {
      if (dataset.label.is_scale()) continue;
      for (unsigned axis = 0; axis < dataset.label.axes.size(); ++axis) {
        const hid_t scale = file_->datasets.at(dataset.label.axes[axis]).handle;
        check(H5DSattach_scale(dataset.handle, scale, axis));
      }
    }
    for (auto& [path, dataset] : file_->datasets) dataset.handle.close();
    file_->handle.close();
  });
  if (!hdf5::append_checksum(file_->temporary)) fail_to_write(file_->name);
}

}  // namespace yeecho
