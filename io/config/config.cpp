#include "io/config/config.hpp"

#include <fmt/format.h>

#include <cassert>
#include <iostream>
#include <numeric>

#include "io/config/sections.hpp"
#include "io/config/sweep.hpp"
#include "solver/core/names.hpp"

namespace yeecho {

using config::Json;
using config::KeyPath;

namespace {

/// Pins the files among the values of a sweep.
void pin_swept(Json& sweep, const config::Files& files, const std::filesystem::path& folder) {
  const auto pin_members = [&](Json& object, bool are_lists) {
    if (!object.is_object()) return;
    for (auto& [key, values] : object.get_ref<Json::object_t&>()) {
      const KeyPath path = config::split_key(key);
      if (!are_lists) files.pin(path, values, folder);
      if (!are_lists || !values.is_array()) continue;
      for (Json& value : values) files.pin(path, value, folder);
    }
  };
  pin_members(sweep, true);
  if (!sweep.is_array()) return;
  for (Json& listed : sweep) pin_members(listed, false);
}

/// Whether the value at `path` can decide which file is replayed.
bool chooses_file(const KeyPath& path) {
  if (path.size() <= 2) return config::starts_with({"plasma", "fluctuations"}, path);
  return config::starts_with(path, {"plasma", "fluctuations"}) &&
         (path.size() == 3 || (path[3] != "seed" && path[3] != "rms" && path[3] != "rms_m3"));
}

/// Whether a text in it may use the parameter `seed` for something else than a seed.
bool may_use_seed(const Json& value) {
  if (value.is_string())
    return lower_case(value.get<std::string>()).find("seed") != std::string::npos;
  if (!value.is_structured()) return false;
  bool found = false;
  for (const auto& member : value.items()) {
    const std::string key = lower_case(member.key());
    found = found || (key != "seed" && key != "description" && may_use_seed(member.value()));
  }
  return found;
}

/// A config with its overrides applied, split into the sweep and the rest.
struct Parts {
  Json base;
  Json sweep;
  std::vector<KeyPath> overridden;
};

/// Whether the key takes free text, which may look like a number or a list.
bool takes_text(const KeyPath& path) {
  constexpr std::array names{"path", "sha256", "x_m", "r_m", "y_m", "z_m", "time_s"};
  return path == KeyPath{"description"} ||
         (path.size() == 4 && path[1] == "fluctuations" && std::ranges::count(names, path[3]) > 0);
}

Json override_value(const KeyPath& path, const std::string& text) {
  const bool is_range =
      path.back() != "description" && path.back() != "path" && text.starts_with('{');
  if (takes_text(path) && text != "null" && !text.starts_with('"') && !is_range)
    return config::parse_json(config::compact(text));
  // No formula has these brackets, so the mistake in such a text is one of JSON.
  const bool bracketed = (text.starts_with('[') || text.starts_with('{')) &&
                         (text.ends_with(']') || text.ends_with('}'));
  return bracketed ? config::parse_json(text) : config::parse_json_or_string(text);
}

Parts read_parts(std::string_view text, const std::filesystem::path& folder,
                 const std::vector<std::string>& overrides, const config::Files& files) {
  Parts parts{config::parse_json(text), {}, {}};
  Json& root = parts.base;
  if (!root.is_object()) {
    throw InputError(R"(must hold an object, such as {"plasma": {...}, "source": {...}})");
  }
  for (const std::string& setting : overrides) {
    naming("--set " + in_quotes(setting), [&] {
      const std::size_t equals = setting.find('=');
      if (equals == std::string::npos) throw InputError("has no value; write KEY.PATH=VALUE");
      const KeyPath path = config::split_key(setting.substr(0, equals));
      Json value = override_value(path, setting.substr(equals + 1));
      files.pin(path, value, std::filesystem::current_path());
      if (path.size() > 1 && path[0] == "plasma") files.pin({}, root, folder);
      config::assign(root, path, std::move(value));
      parts.overridden.push_back(path);
    });
  }
  files.pin({}, root, folder);
  if (Json* sweep = config::find_member(root, "sweep")) {
    parts.sweep = std::move(*sweep);
    config::assign(root, {"sweep"}, nullptr);
  }
  return parts;
}

std::string text_of(Json tree, WithText with_text) {
  if (with_text == WithText::for_resuming) {
    for (const char* key : {"description", "ignore_warnings"}) config::assign(tree, {key}, nullptr);
    config::drop_nulls(tree);
    return config::compact(tree);
  }
  return config::indented(tree);
}

std::string shown(const Json& value) {
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  const std::string text = config::compact(value);
  return text.size() <= 60 ? text : text.substr(0, 57) + "...";
}

}  // namespace

struct ConfigFile::Contents {
  std::string name;
  std::filesystem::path folder;
  std::unique_ptr<const config::Files> files;
  Json base;
  config::Sweep sweep;
  std::vector<KeyPath> changed;  ///< By an override or the sweep.
  ReadingRules rules;

  /// The config of one case, with its files filled in.
  [[nodiscard]] Json tree_of(std::size_t index) const {
    Json tree = base;
    for (auto& [key, value] : sweep.settings(index)) {
      files->pin(sweep.paths()[key], value, folder);
      config::assign(tree, sweep.paths()[key], std::move(value));
    }
    return tree;
  }

  [[nodiscard]] Config read(std::size_t index, WithText with_text) const {
    Json tree = tree_of(index);
    config::Scope scope;
    Config config = config::read_case(
        config::Node(tree, "", scope), *files,
        sweep.given() ? config::Defaults::sweep : config::Defaults::lone_run, rules);
    for (const KeyPath& path : changed) {
      if (path.size() != 2 || path[0] != "parameters") continue;
      const std::string parameter = lower_case(path[1]);
      if (scope.parameters.contains(parameter) && scope.used_names.insert(parameter).second) {
        scope.warnings.push_back({"unused_key", config::join_key(path),
                                  "no formula uses it, so it changes nothing; check its name"});
      }
    }
    if (with_text != WithText::no) {
      config::drop_nulls(tree);
      config.resolved = text_of(std::move(tree), with_text);
    }
    config.warnings = std::move(scope.warnings);
    config.parameters = std::move(scope.parameters);
    return config;
  }
};

ConfigFile::ConfigFile(std::string_view text, std::string name, const std::filesystem::path& folder,
                       const std::vector<std::string>& overrides, FramesReader read_frames,
                       ReadingRules rules) {
  contents_ = naming(name, [&] {
    const auto start = folder.is_absolute() ? folder : std::filesystem::current_path() / folder;
    auto files = std::make_unique<const config::Files>(std::move(read_frames));
    Parts parts = read_parts(text, start, overrides, *files);
    config::Sweep sweep(std::move(parts.sweep), parts.base);
    std::vector<KeyPath> changed = std::move(parts.overridden);
    changed.insert(changed.end(), sweep.paths().begin(), sweep.paths().end());
    return std::make_shared<const Contents>(Contents{
        name, start, std::move(files), std::move(parts.base), std::move(sweep), changed, rules});
  });
}

const std::string& ConfigFile::name() const { return contents_->name; }
bool ConfigFile::is_sweep() const { return contents_->sweep.given(); }
std::size_t ConfigFile::case_count() const { return contents_->sweep.count(); }
const std::vector<std::string>& ConfigFile::swept_keys() const { return contents_->sweep.keys(); }

Config ConfigFile::single() const {
  if (is_sweep()) {
    throw InputError(name(), fmt::format("sweep: this config is a sweep of {} cases; run it with "
                                         "`yeecho sweep`, or leave that out with --set sweep=null",
                                         case_count()));
  }
  return at(0);
}

std::vector<SweptValue> ConfigFile::swept_values(std::size_t index) const {
  assert(index < case_count());
  const auto plain = [](const Json* value) -> SweptValue {
    if (value == nullptr || value->is_null()) return std::monostate();
    if (value->is_boolean()) return value->get<bool>() ? 1.0 : 0.0;
    if (value->is_number()) return value->get<double>();
    return value->is_string() ? value->get<std::string>() : config::compact(*value);
  };
  std::vector<SweptValue> values;
  for (const KeyPath& path : contents_->sweep.paths()) {
    values.push_back(plain(config::find_value(contents_->base, path)));
  }
  for (const auto& [key, value] : contents_->sweep.settings(index)) values[key] = plain(&value);
  return values;
}

std::vector<std::size_t> ConfigFile::ensemble_leaders() const {
  std::vector<std::size_t> leaders(case_count());
  std::iota(leaders.begin(), leaders.end(), 0);
  std::vector<bool> seeds;
  for (const std::string& key : swept_keys()) seeds.push_back(is_seed(key));
  if (std::ranges::count(seeds, true) == 0) return leaders;
  std::map<std::vector<SweptValue>, std::size_t> known;
  for (std::size_t& leader : leaders) {
    std::vector<SweptValue> values = swept_values(leader);
    for (std::size_t key = 0; key < seeds.size(); ++key) {
      if (seeds[key]) values[key] = {};
    }
    leader = known.try_emplace(std::move(values), leader).first->second;
  }
  return leaders;
}

bool ConfigFile::seeds_only_turbulence(std::size_t index) const {
  const bool sweeps_parameter = std::ranges::any_of(
      swept_keys(), [](const std::string& key) { return lower_case(key) == "parameters.seed"; });
  return !sweeps_parameter || !may_use_seed(contents_->tree_of(index));
}

std::string ConfigFile::describe(std::size_t index) const {
  assert(index < case_count());
  std::vector<config::Setting> settings = contents_->sweep.settings(index);
  std::ranges::sort(settings, {}, &config::Setting::key);
  std::string values;
  for (const auto& [key, value] : settings) {
    values += fmt::format("{}{} = {}", values.empty() ? "" : ", ", swept_keys()[key], shown(value));
  }
  return values.empty() ? fmt::format("case {}", index)
                        : fmt::format("case {} ({})", index, values);
}

Config ConfigFile::at(std::size_t index, WithText with_text) const {
  assert(index < case_count());
  try {
    return contents_->read(index, with_text);
  } catch (const InputError& error) {
    throw locate(error, index);
  }
}

InputError ConfigFile::locate(const Error& error, std::size_t index) const {
  return {name(), error.what() + (is_sweep() ? "; in " + describe(index) : "")};
}

std::vector<std::filesystem::path> ConfigFile::files() const { return contents_->files->paths(); }

std::string ConfigFile::resolved(WithText with_text) const {
  if (!is_sweep()) return at(0, with_text).resolved;
  const config::Sweep& sweep = contents_->sweep;
  const auto resolved_tree = [this](std::size_t index) { return Json::parse(at(index).resolved); };
  Json tree = contents_->base;
  config::fill_common_defaults(tree, resolved_tree(0), sweep.paths());
  config::drop_nulls(tree);

  // Files that differ between the cases are recorded by path.
  for (std::size_t key = 0; key < sweep.paths().size(); ++key) {
    if (!chooses_file(sweep.paths()[key])) continue;
    std::vector<std::size_t> cases = sweep.cases_covering(key);
    cases.push_back(0);
    for (const std::size_t index : cases) {
      const Json one = resolved_tree(index);
      for (const Json& term : one.at("plasma").at("fluctuations")) {
        if (!term.contains("sha256")) continue;
        config::assign(tree, {"sha256", term.at("path").get<std::string>()}, term.at("sha256"));
      }
    }
  }

  Json pinned = sweep.json();
  naming(name(), [&] { pin_swept(pinned, *contents_->files, contents_->folder); });
  tree["sweep"] = std::move(pinned);
  return text_of(std::move(tree), with_text);
}

bool is_seed(const std::string& key) { return lower_case(key).ends_with(".seed"); }

ConfigFile read_config_file(const std::filesystem::path& path,
                            const std::vector<std::string>& overrides, FramesReader read_frames,
                            ReadingRules rules) {
  const bool piped = path == "-";
  const std::string name = piped ? "standard input" : path.string();
  const std::string text =
      naming(name, [&] { return piped ? config::read_text(std::cin) : config::read_text(path); });
  return {text, name, path.parent_path(), overrides, std::move(read_frames), rules};
}

}  // namespace yeecho
