#include "io/parts/part_store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>
#include <sstream>
#include <system_error>

#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

namespace fs = std::filesystem;

/// A part is a series of these, each followed by its encoded record.
struct Header {
  std::uint64_t index = 0;
  std::uint64_t size = 0;
  std::uint32_t own_checksum = 0;  ///< So that no memory is taken for a damaged size.
  std::uint32_t checksum = 0;
};

Header header_for(std::uint64_t index, std::uint64_t size, std::uint32_t salt) {
  return {index, size, checksum(fmt::format("{} {}", index, size), salt)};
}

struct Entry {
  std::size_t index;
  std::string record;
};

/// The entry at the stream's position, or none if it is damaged.
std::optional<Entry> read_entry(std::istream& part, std::uint32_t salt) {
  Header header;
  part.read(reinterpret_cast<char*>(&header), sizeof header);
  if (!part || header.own_checksum != header_for(header.index, header.size, salt).own_checksum)
    return std::nullopt;
  std::string record(header.size, '\0');
  part.read(record.data(), static_cast<std::streamsize>(record.size()));
  if (!part || header.checksum != checksum(record, header.own_checksum)) return std::nullopt;
  return Entry{header.index, std::move(record)};
}

/// A part's name starts with its first and last item, which spares a shard the others' parts.
bool may_hold(const fs::path& part, Range range) {
  std::istringstream name(part.filename().string());
  std::size_t first = 0;
  std::size_t last = 0;
  char dash = 0;
  return !(name >> first >> dash >> last) || (first < range.end && last >= range.first);
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator file(folder, error), end; file != end; file.increment(error))
    files.push_back(file->path());
  return files;
}

bool is_part(const fs::path& file) { return file.extension() == ".part"; }

}  // namespace

PartStore::PartStore(const fs::path& output, const std::string& fingerprint)
    : folder_((fs::weakly_canonical(output) += ".parts") / fingerprint.substr(0, 16)),
      presence_(folder_),
      salt_(checksum(fingerprint)) {}

PartStore::~PartStore() {
  presence_.leave();
  const std::vector<fs::path> files = files_in(folder_);
  if (std::ranges::any_of(files, Presence::is_alive) ||
      (!discarded_ && std::ranges::any_of(files, is_part)))
    return;
  // A process that has come since keeps its files, and so the folder.
  std::error_code left_behind;
  for (const fs::path& file : files) fs::remove(file, left_behind);
  fs::remove(folder_, left_behind);
  fs::remove(folder_.parent_path(), left_behind);  // Only if no other job's parts are there.
}

Warnings PartStore::scan(Range range) {
  Warnings warnings;
  for (const fs::path& other : fs::directory_iterator(folder_.parent_path())) {
    if (other == folder_ || std::ranges::none_of(files_in(other), is_part)) continue;
    warnings.push_back(
        {"foreign_parts", other.string(),
         "these parts are from another config, version, backend or precision, and are not used; "
         "run that command again to finish them, or delete the folder"});
  }
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    std::error_code left_behind;
    if (file.extension() == ".tmp" && is_abandoned(file)) fs::remove(file, left_behind);
    if (!is_part(file) || !may_hold(file, range) || take_in(file)) continue;
    warnings.push_back(
        {"damaged_part", file.string(), "this part is damaged; its work will be done again"});
    fs::remove(file, left_behind);
  }
  return warnings;
}

bool PartStore::take_in(const fs::path& part) {
  std::ifstream stream(part, std::ios::binary);
  if (!stream && errno == ENOENT) return false;  // Another process has found it damaged.
  if (!stream) {
    throw RunError(
        fmt::format("{}: cannot read: {}", part.string(), std::generic_category().message(errno)));
  }
  std::map<std::size_t, std::streamoff> offsets;
  do {
    const std::streamoff offset = stream.tellg();
    const auto entry = read_entry(stream, salt_);
    if (!entry) return false;
    offsets[entry->index] = offset;
  } while (stream.peek() != std::ifstream::traits_type::eof());
  remember(part, offsets);
  return true;
}

void PartStore::remember(const fs::path& part,
                         const std::map<std::size_t, std::streamoff>& offsets) {
  const std::scoped_lock lock(adding_);
  places_.resize(std::max(places_.size(), offsets.rbegin()->first + 1));
  for (const auto& [index, offset] : offsets) places_[index] = {parts_.size(), offset};
  parts_.push_back(part);
}

OutputFile PartStore::late_output(const fs::path& name, Existing existing) const {
  presence_.renew();
  try {
    return {name, existing, folder_};
  } catch (const InputError& error) {
    throw RunError(error.what());
  }
}

void PartStore::add(const EncodedItems& items) {
  if (items.empty()) return;
  const fs::path part = folder_ / fmt::format("{:07}-{:07}-{}.part", items.begin()->first,
                                              items.rbegin()->first, unique_tag());
  OutputFile file = late_output(part, Existing::replace);
  std::ofstream stream(file.temporary(), std::ios::binary);
  std::map<std::size_t, std::streamoff> offsets;
  std::streamoff offset = 0;
  for (const auto& [index, record] : items) {
    Header header = header_for(index, record.size(), salt_);
    header.checksum = checksum(record, header.own_checksum);
    stream.write(reinterpret_cast<const char*>(&header), sizeof header) << record;
    offsets[index] = offset;
    offset += static_cast<std::streamoff>(sizeof header + record.size());
  }
  stream.close();
  if (!stream) fail_to_write(part);
  file.commit();
  remember(part, offsets);
}

std::map<std::size_t, CaseRecord> PartStore::read(Range range) const {
  std::map<std::size_t, std::vector<std::size_t>> items_by_part;
  for (std::size_t index = range.first; index < range.end; ++index) {
    if (has(index)) items_by_part[places_[index].part].push_back(index);
  }
  std::map<std::size_t, CaseRecord> records;
  for (const auto& [part, items] : items_by_part) {
    std::ifstream stream(parts_[part], std::ios::binary);
    for (const std::size_t index : items) {
      const auto entry = read_entry(stream.seekg(places_[index].offset), salt_);
      if (!entry || entry->index != index) {
        throw RunError(parts_[part].string() + ": this part was damaged or deleted meanwhile");
      }
      records.emplace(index, decode(entry->record));
    }
  }
  return records;
}

}  // namespace yeecho
