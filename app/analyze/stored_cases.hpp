#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/config/config.hpp"
#include "io/hdf5/reader.hpp"
#include "solver/core/errors.hpp"
#include "solver/signal/signals.hpp"

namespace yeecho {

/// The config that a file of yeecho's holds. Without `read_frames`, replayed files need not exist
/// any more, and count as zero.
ConfigFile stored_config(const Reader& file, FramesReader read_frames = {},
                         const std::vector<std::string>& overrides = {});

/// A result or a sweep, read one case at a time. A result is one case. Throws InputError for a file
/// that is neither, or is damaged.
class StoredCases {
 public:
  explicit StoredCases(const std::filesystem::path& file, FramesReader read_frames = {});

  [[nodiscard]] const Reader& file() const { return file_; }
  [[nodiscard]] const ConfigFile& config() const { return config_; }
  /// The same with its replayed files, if a case has needed them.
  [[nodiscard]] const std::optional<ConfigFile>& config_with_frames() const { return with_frames_; }
  [[nodiscard]] std::size_t count() const { return config_.case_count(); }

  /// Reading a config is slow, so a sweep of the plasma alone does that once.
  [[nodiscard]] const Source& source(std::size_t index);

  /// The experiment without its fluctuations. A replayed total density is no fluctuation, so its
  /// mean stays.
  [[nodiscard]] Experiment background(std::size_t index);
  [[nodiscard]] InputError damaged(const std::string& path) const;

  /// Each gives nothing if the case has no such group. The frequencies of a reflection rise.
  [[nodiscard]] std::optional<Reflection> reflection(std::size_t index,
                                                     const std::string& group = "/reflection");
  [[nodiscard]] std::optional<Reception> reception(std::size_t index,
                                                   const std::string& group = "/receiver");
  /// What the other antennas received, in the order of `reflection` or `reception`.
  [[nodiscard]] std::vector<Bistatic> bistatic(std::size_t index);
  [[nodiscard]] std::optional<PlasmaSamples> plasma(std::size_t index);

  /// Puts I - iQ of the instrument in place of each channel's `co`. Returns false if the case has
  /// no instrument.
  bool take_signal(std::size_t index, Reception& reception);

 private:
  /// Neighbouring cases of one dataset, since HDF5 takes longer to find a small row than to read
  /// it.
  struct Block {
    Shape shape;  ///< Of one case.
    std::size_t first = 0;
    std::size_t end = 0;
    std::vector<double> values = {};
  };

  /// The first `length` values of a case, or of one of its channels. Without a length, all.
  std::vector<double> row(const std::string& path, std::size_t index,
                          std::optional<std::size_t> length = {}, std::size_t channel = 0);
  std::vector<Complex> complex_row(const std::string& path, std::size_t index, std::size_t length,
                                   std::size_t channel = 0);
  /// A case's own values of an axis, without padding; none if the file lacks it.
  std::vector<double> axis(const std::string& path, std::size_t index);

  /// Nothing if its replayed files are gone.
  std::optional<Experiment> with_files(std::size_t index);
  /// In two dimensions, for a case with absolute replays. `bare` has no fluctuations.
  Experiment plane_background(std::size_t index, Experiment bare);
  /// The mean density of the run with its absolute replays, or that at t = 0 if their files are
  /// gone.
  std::optional<PlasmaSamples> with_replays(std::size_t index);

  Reader file_;
  ConfigFile config_;
  std::vector<std::string> paths_;
  std::optional<std::pair<std::size_t, Source>> source_;  ///< The last one read, with its case.
  std::optional<ConfigFile> with_frames_;  ///< The config once more, with its replayed files.
  std::map<std::string, Block> blocks_;
  std::map<std::string, std::vector<double>> shared_axes_;
};

/// Whether a reception is that of a chirp, and not of fixed frequencies.
inline bool is_chirp(const Reception& reception) {
  const std::vector<double>& frequency = reception.channels.front().frequency;
  return frequency.front() != frequency.back();
}

inline double sample_rate_of(const Reception& reception) {
  return static_cast<double>(reception.time.size() - 1) /
         (reception.time.back() - reception.time.front());
}

/// Another antenna's channels, which lie as those of `reception` do.
inline std::vector<Channel> channels_of(const Bistatic& antenna, const Reception& reception) {
  std::vector<Channel> channels = reception.channels;
  for (std::size_t k = 0; k < channels.size(); ++k)
    std::copy_n(&antenna.co[k * reception.time.size()], reception.time.size(),
                channels[k].co.begin());
  return channels;
}

inline std::vector<std::span<const Complex>> co_signals(const std::vector<Channel>& channels) {
  std::vector<std::span<const Complex>> signals;
  signals.reserve(channels.size());
  for (const Channel& channel : channels) signals.emplace_back(channel.co);
  return signals;
}

}  // namespace yeecho
