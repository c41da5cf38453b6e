#pragma once
// What a source launches, as a function of time.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solver/experiment/tone.hpp"

namespace yeecho {

/// Of a chirp at the automatic rate. The analysis finds a delay at 201 frequencies, each from a few
/// samples.
inline constexpr double fewest_chirp_samples = 500;

/// A range of frequencies in Hz.
struct Band {
  double low = 0;
  double high = 0;

  bool operator==(const Band&) const = default;
};

/// "55 GHz", or "55 to 75 GHz".
std::string in_gigahertz(const Band& band);

/// A short, broadband signal that is symmetric about t = 0, so that its spectrum is real.
class PulseShape {
 public:
  virtual ~PulseShape() = default;

  [[nodiscard]] virtual Band band() const = 0;
  /// The field is zero more than this long before and after t = 0.
  [[nodiscard]] virtual double half_length() const = 0;
  [[nodiscard]] virtual double field(double time) const = 0;
  [[nodiscard]] virtual double spectrum(double frequency) const = 0;
};

/// A kind of source. It launches either a pulse, whose echo is recorded as a real field, or tones,
/// each of which has a channel of the I/Q receiver.
class Waveform {
 public:
  virtual ~Waveform() = default;

  [[nodiscard]] virtual Band band() const = 0;
  /// The config key that sets the frequencies, for messages.
  [[nodiscard]] virtual const char* band_key() const { return "source.band_hz"; }
  /// At most `most` rising frequencies that stand for all that it launches.
  [[nodiscard]] virtual std::vector<double> typical_frequencies(std::size_t most) const;

  /// The same for what it launches at one of the plasma's times.
  [[nodiscard]] virtual std::vector<double> frequencies_at(double /*time*/,
                                                           std::size_t most) const {
    return typical_frequencies(most);
  }

  [[nodiscard]] virtual const PulseShape* pulse() const { return nullptr; }
  [[nodiscard]] virtual std::vector<Tone> tones() const { return {}; }

  /// A source of only one of its tones. Null if it has no others.
  [[nodiscard]] virtual std::shared_ptr<const Waveform> one_tone(std::size_t /*index*/) const {
    return nullptr;
  }

  /// A burst launches its tones several times, while the plasma goes on changing. These are the
  /// plasma's times at which they start, from 0. Each start has its own channels, whose times count
  /// from it.
  [[nodiscard]] virtual std::vector<double> start_times() const { return {0}; }
  [[nodiscard]] bool is_burst() const { return start_times().size() > 1; }
  /// Of the I/Q receiver.
  [[nodiscard]] std::size_t channels() const { return tones().size() * start_times().size(); }

  /// When the tones end, if they do.
  [[nodiscard]] virtual std::optional<double> duration() const { return std::nullopt; }
  /// Whether it goes on unchanged for ever, so that the run needs a duration of its own.
  [[nodiscard]] bool is_steady() const { return pulse() == nullptr && !duration(); }

  /// The frequencies within `shift` of each tone. Empty unless it is steady.
  [[nodiscard]] std::vector<Band> bands_around_tones(double shift) const;

  /// A sample rate that shows all of the signal of a plasma at rest, apart from any beat.
  [[nodiscard]] virtual double ample_sample_rate() const;

  /// How long the tones take to fade in.
  [[nodiscard]] double fade_time() const;

  /// Fills in the launched field after `first`, `first` + 1, ... steps. Tones fade in from step 0.
  /// No value depends on which others are asked for.
  void launch(const Clock& clock, std::int64_t first, std::span<double> field) const;
};

/// The least distance between the start frequencies of two tones; infinite if there is only one.
double closest_spacing(std::vector<Tone> tones);

}  // namespace yeecho
