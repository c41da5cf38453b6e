#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "solver/plasma/plasma.hpp"
#include "solver/plasma/turbulence_spectrum.hpp"

namespace yeecho {

/// Turbulence is alike at all times and changes smoothly. Any other term may hide a brief event.
bool changes_only_by_turbulence(const Plasma& plasma);

/// The same plasma with fixed seeds. What is found from a stand-in
/// does not depend on the user's seeds, so the cases of an ensemble can share it.
Plasma stand_in_for(Plasma plasma);

/// One of the independent fields that a changing turbulence is a sum of.
struct TimeSlice {
  std::int64_t index;
  double weight;
};

/// Those that count at a time. Throws RunError if the correlation time is far too short.
std::vector<TimeSlice> time_slices(std::optional<double> correlation_time, double time);

/// A Gaussian random function of x and t with unit variance and the correlations of a Turbulence.
/// It is filtered white noise on an endless lattice of its own, read off with cubic B-splines, so
/// it is smooth, never repeats, and depends on the seed but not on where it is sampled.
class TurbulenceField {
 public:
  explicit TurbulenceField(const Turbulence& turbulence);

  /// The values at ascending `x`. Throws RunError if that spans too many correlation lengths.
  std::vector<double> at(std::span<const double> x, double time);

 private:
  struct Filter;

  static std::shared_ptr<const Filter> filter_for(const Turbulence& turbulence, double spacing);
  [[nodiscard]] std::vector<double> make_chunk(std::int64_t slice, std::int64_t chunk) const;
  [[nodiscard]] std::vector<double> cached_chunk(std::int64_t slice, std::int64_t chunk) const;
  std::vector<double> coefficients(std::int64_t first, std::int64_t end, double time);

  std::uint64_t seed_;
  double velocity_;
  std::optional<double> correlation_time_;
  double spacing_;
  std::shared_ptr<const Filter> filter_;
  std::shared_ptr<ChunkCache> cache_;
  /// Filtered noise by time slice and chunk: those that the last call used.
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<double>> chunks_;
};

}  // namespace yeecho
