#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "solver/core/errors.hpp"
#include "solver/core/warning.hpp"
#include "solver/interface/solver.hpp"

namespace yeecho {

/// One case as a config describes it.
struct Config {
  Experiment experiment;
  Numerics numerics = {};
  const Solver* solver = solvers().front();
  /// ASCII JSON with every default, override and file filled in. Read again, it gives this case.
  std::string resolved = {};
  Warnings warnings = {};
  /// The codes of the warnings not to print. All cases of a sweep have the same.
  std::vector<WarningCode> ignored_warnings = {};
  Parameters parameters = {};  ///< By their names in lower case.
  /// That of another seed's plan, which saves this one its rays.
  std::shared_ptr<const HotEcho> hot = {};
  std::optional<std::size_t> ensemble = {};  ///< See Case.
  bool has_waveform = true;                  ///< If not, the experiment has a stand-in for one.
};

/// One axis of a replayed file: a dataset, or positions that the config gives.
struct ReplayAxis {
  std::string key = {};  ///< Such as "x_m". It is empty if there is no such axis.
  std::string dataset = {};
  std::vector<double> positions = {};
  /// A dataset in a code's own units is multiplied by this, and then moved by `offset`.
  std::optional<double> scale = {};
  double offset = 0;

  auto operator<=>(const ReplayAxis&) const = default;
};

/// Which datasets of which file a fluctuation replays.
struct ReplayRequest {
  std::filesystem::path path;           ///< Absolute.
  std::array<ReplayAxis, 3> axes = {};  ///< The time, and the first and the second axis in space.
  std::vector<std::string> order = {};  ///< Their keys in the order of the dataset, if it is given.
  std::string values_dataset = {};
  Scale scale = Scale::relative;
  bool has_factor = false;  ///< The values may then be in a unit that yeecho does not know.
  bool is_periodic = false;
  Antenna antenna = {};  ///< It places the axes "r_m" and "z_m".

  auto operator<=>(const ReplayRequest&) const = default;
};

struct ReplayFile {
  std::shared_ptr<const Frames> frames;
  std::string sha256;  ///< Of the whole file, in lower-case hexadecimal.
};

/// Reads a replayed file, or throws InputError. The config's name and key are put before its
/// message. One ConfigFile never calls it twice for one request, nor from two threads at once.
using FramesReader = std::function<ReplayFile(const ReplayRequest&)>;

/// What one case of a sweep gives a swept key: nothing (null), a number, or text. True and false
/// are 1 and 0; a list or an object is its JSON text.
using SweptValue = std::variant<std::monostate, double, std::string>;

/// With `for_resuming`, the text lacks the keys that change no result.
enum class WithText { no, yes, for_resuming };

struct ReadingRules {
  ElectronModel electrons = ElectronModel::relativistic;  ///< The default of that key.
  /// A config that only describes a measurement needs no density, and of the source only its
  /// polarization.
  bool may_lack_parts = false;
};

/// A config with its overrides applied: one case, or a sweep whose cases are made on demand.
/// Copies are cheap and threads may share one. Every InputError starts with the config's name.
class ConfigFile {
 public:
  /// `name` is for messages, and relative paths start from `folder`. Each override is
  /// KEY.PATH=VALUE. Without `read_frames`, a replayed file is bad input.
  ConfigFile(std::string_view text, std::string name, const std::filesystem::path& folder,
             const std::vector<std::string>& overrides = {}, FramesReader read_frames = {},
             ReadingRules rules = {});

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] bool is_sweep() const;

  /// The one case. Throws InputError for a sweep.
  [[nodiscard]] Config single() const;

  /// A config that is no sweep has one case and no swept keys.
  [[nodiscard]] std::size_t case_count() const;
  [[nodiscard]] const std::vector<std::string>& swept_keys() const;
  /// One for each of swept_keys().
  [[nodiscard]] std::vector<SweptValue> swept_values(std::size_t index) const;
  /// For each case, the first one that differs from it in seeds alone. Such cases are an ensemble.
  [[nodiscard]] std::vector<std::size_t> ensemble_leaders() const;
  /// Whether the cases of this one's ensemble differ only in the seeds of their turbulence. A
  /// parameter named `seed` may also stand in any other value.
  [[nodiscard]] bool seeds_only_turbulence(std::size_t index) const;
  /// "case 7 (parameters.n0 = 3e+19)", for messages.
  [[nodiscard]] std::string describe(std::size_t index) const;
  /// Puts the config's name before an error in one case, and for a sweep the case after it.
  [[nodiscard]] InputError locate(const Error& error, std::size_t index) const;
  /// Its errors are located. Without the text, which takes half of the time, `resolved` is empty.
  [[nodiscard]] Config at(std::size_t index, WithText with_text = WithText::yes) const;
  /// As Config::resolved, for the whole sweep: read again, it gives the same cases.
  [[nodiscard]] std::string resolved(WithText with_text = WithText::yes) const;
  /// The plasma files and the replayed files of the cases that have been made so far.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

 private:
  struct Contents;
  std::shared_ptr<const Contents> contents_;
};

/// Whether a swept key is a seed: that of a turbulence or of the instrument, or a parameter of that
/// name.
bool is_seed(const std::string& key);

/// Reads the file at `path`, or standard input for "-".
ConfigFile read_config_file(const std::filesystem::path& path,
                            const std::vector<std::string>& overrides = {},
                            FramesReader read_frames = {}, ReadingRules rules = {});

/// The text of the built-in example.
std::string_view example_config();

}  // namespace yeecho
