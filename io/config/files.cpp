#include "io/config/files.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "solver/core/errors.hpp"

namespace yeecho::config {
namespace {

std::filesystem::path named_file(const Json& name, const std::filesystem::path& folder) {
  std::filesystem::path path;
  for (const auto& part : folder / name.get_ref<const std::string&>()) {
    if (part != ".") path /= part;
  }
  return path;
}

}  // namespace

void Files::pin(const KeyPath& path, Json& value, const std::filesystem::path& folder) const {
  const KeyPath replayed{"plasma", "fluctuations", "*", "path"};
  if (path.size() > replayed.size()) return;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (replayed[i] != "*" && replayed[i] != path[i]) return;
  }

  if (value.is_string()) {
    if (path.size() == replayed.size()) value = named_file(value, folder).string();
    if (path.size() == 1) {
      const std::filesystem::path file = named_file(value, folder);
      value = *plasma(file);
      pin(path, value, file.parent_path());
    }
  } else if (path.size() < replayed.size()) {
    KeyPath inner = path;
    inner.push_back(replayed[path.size()]);
    if (inner.back() == "*" && value.is_array()) {
      for (Json& term : value) pin(inner, term, folder);
    } else if (Json* member = find_member(value, inner.back())) {
      pin(inner, *member, folder);
    }
  }
}

std::shared_ptr<const Json> Files::plasma(const std::filesystem::path& path) const {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Json>& known = plasmas_[path];
  if (known) return known;
  try {
    Json read = parse_json(read_text(path));
    if (!read.is_object()) throw InputError("must hold an object, such as {\"density_m3\": ...}");
    known = std::make_shared<const Json>(std::move(read));
  } catch (const InputError& error) {
    throw InputError("plasma: " + path.string(), error.what());
  }
  return known;
}

std::vector<std::filesystem::path> Files::paths() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::filesystem::path> all;
  all.reserve(plasmas_.size() + replays_.size());
  for (const auto& [path, plasma] : plasmas_) all.push_back(path);
  for (const auto& [request, file] : replays_) all.emplace_back(request.path);
  return all;
}

ReplayFile Files::replay(const ReplayRequest& request) const {
  if (!read_frames_) {
    throw InputError("only the yeecho command can replay a file; use it, or another fluctuation");
  }
  const std::scoped_lock lock(mutex_);
  ReplayFile& known = replays_[request];
  if (!known.frames) known = read_frames_(request);
  return known;
}

}  // namespace yeecho::config
