#include "solver/fdtd/grid/absorber.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "solver/fdtd/grid/grid_response.hpp"
#include "solver/optics/rays.hpp"

namespace yeecho::fdtd {
namespace {

/// The absorber is this many local wavelengths long. It then returns under 1e-4.
constexpr double wavelengths = 5;
/// The scale of the damping rate; see set_damping(). Less lets the longest wave come back from the
/// far end, and more reflects that wave at the entrance.
constexpr double strength = 6;
/// The highest damping rate times dt. More would reflect from the nodes themselves.
constexpr double most_damping = 1;
/// Next to a cutoff the wavelength has no bound, so the refractive index counts as at least this.
/// A pulse needs a run of thousands of periods to tell a smaller index from the cutoff itself.
constexpr double least_index = 0.04;
/// The same, if little of the wave next to the cutoff arrives. This absorber is shorter. It is kept
/// for a changing plasma, which may let more arrive later.
constexpr double least_index_if_faint = 0.1;
/// The same, if even a mirror's echo of that wave would be tolerated.
constexpr double least_index_if_tolerated = 0.25;
/// The band is searched for its longest wave at this many frequencies.
constexpr std::size_t search_frequencies = 65;
/// A last node that changes is searched at this many densities.
constexpr std::size_t search_densities = 129;
/// An absorber still works for a wave that has become this much longer.
constexpr double harmless_lengthening = 1.3;
/// A cutoff between two frequencies is then found to a millionth of their spacing.
constexpr int cutoff_halvings = 20;
/// If a mirror in its place changes the echo by less than this, little of the wave arrives.
constexpr double faint = 1e-4;
/// If a mirror in its place changes the echo by less than this, the wave does not reach it.
constexpr double unreached = 1e-7;
/// A shorter absorber is not worth that test unless it saves one node in this many.
constexpr std::size_t worthwhile_saving = 10;

/// A wave in the last node's plasma.
struct Wave {
  double frequency;
  double index;  ///< The modulus of the refractive index, which is imaginary past a cutoff.

  [[nodiscard]] double length() const { return speed_of_light / frequency / index; }
  [[nodiscard]] Wave with_index_at_least(double least) const {
    return {frequency, std::max(index, least)};
  }
};

/// Adds one mode's waves at `count` frequencies of a band, and one more at each cutoff in it.
void add_waves(std::vector<Wave>& waves, const LocalPlasma& last, Mode mode, Band band,
               std::size_t count) {
  const auto index_squared = [&](double frequency) {
    const double scale = std::pow(2 * pi * frequency, -2);
    return refractive_index_squared(mode, last.wp_squared * scale, last.wc_along_squared() * scale,
                                    last.wc_across_squared() * scale);
  };
  // Collisions keep N² from vanishing. At a cutoff its imaginary part is about nu/w or more.
  const auto wave_at = [&](double frequency, double squared) {
    const double rate = std::max(last.nu, 2 * pi * frequency);
    const double lossy = std::min(last.wp_squared / (rate * rate), 1.0) * last.nu / rate;
    return Wave{frequency, std::sqrt(std::hypot(squared, lossy))};
  };
  std::optional<double> evanescent;  // The frequency before, if the mode does not propagate there.
  for (const double frequency : evenly_spaced(band.low, band.high, count)) {
    const double squared = index_squared(frequency);
    // As the frequency rises, N² turns positive at a cutoff, and negative at a resonance.
    if (evanescent && squared > 0) {
      double low = *evanescent;
      double high = frequency;
      for (int halving = 0; halving < cutoff_halvings; ++halving) {
        const double middle = (low + high) / 2;
        (index_squared(middle) > 0 ? high : low) = middle;
      }
      waves.push_back(wave_at(high, index_squared(high)));
    }
    waves.push_back(wave_at(frequency, squared));
    evanescent = squared > 0 ? std::nullopt : std::optional(frequency);
  }
}

/// The waves of every mode that the equations carry, across the band.
std::vector<Wave> waves_in_absorber(const LocalPlasma& last, const GridDesign& design) {
  std::vector<Wave> waves;
  const auto add = [&](Mode mode) {
    if (design.occupied.empty()) add_waves(waves, last, mode, design.band, search_frequencies);
    for (const Band& band : design.occupied) add_waves(waves, last, mode, band, 2);
  };
  if (design.equations != Equations::x_mode) add(Mode::o);
  if (design.equations != Equations::o_mode) add(Mode::x);
  return waves;
}

/// The longest of `waves` and `longest`.
Wave longest_of(const std::vector<Wave>& waves, Wave longest, double least = least_index_if_faint) {
  for (const Wave& wave : waves) {
    const Wave bounded = wave.with_index_at_least(least);
    if (bounded.length() > longest.length()) longest = bounded;
  }
  return longest;
}

/// The longest wave of the whole run, if it is much longer than `first`, the longest at t = 0.
Wave longest_ever(const PlasmaSamples& plasma, const GridDesign& design, const Wave& first,
                  double least_counted = least_index_if_faint) {
  if (!design.last_density) return first;
  const auto [least, most] = *design.last_density;
  Wave longest = first;
  for (const double density : evenly_spaced(least, most, search_densities)) {
    longest = longest_of(waves_in_absorber(plasma.local(plasma.x.size() - 1, density), design),
                         longest, least_counted);
  }
  return longest.length() > harmless_lengthening * first.length() ? longest : first;
}

/// The slowest wave next to each cutoff, among `waves` in the order of the search.
std::vector<Wave> slow_waves(const std::vector<Wave>& waves) {
  std::vector<Wave> slow;
  for (std::size_t k = 0; k < waves.size(); ++k) {
    const double index = waves[k].index;
    if (index < least_index_if_faint && (k == 0 || index < waves[k - 1].index) &&
        (k + 1 == waves.size() || index <= waves[k + 1].index))
      slow.push_back(waves[k]);
  }
  return slow;
}

std::size_t nodes_for(const Wave& longest, double dx) {
  return static_cast<std::size_t>(std::ceil(wavelengths * longest.length() / dx));
}

/// Makes an absorber of length L for the wave `longest`, whose index is N. At the depth d L, the
/// damping rate is
///     sigma = `strength` (N c / L) d³ / (1 - d)².
/// Next to a cutoff a wave is slow, and the faintest damping reflects it. So sigma starts in
/// proportion to the speed N c. The pole at the far end takes the fast waves, each at the depth
/// that suits it.
void set_damping(Problem& problem, const Wave& longest, double dx) {
  const std::size_t nodes = nodes_for(longest, dx);
  const auto count = static_cast<double>(nodes);
  const double scale =
      strength * std::min(longest.index, 1.0) * std::sqrt(problem.stencil.courant_squared) / count;
  const auto damping = [&](double depth) {
    const double left = 1 - depth;
    return std::exp(-std::min(scale * depth * depth * depth / (left * left), most_damping));
  };
  problem.e_damping.resize(nodes);
  problem.b_damping.resize(nodes);
  for (std::size_t i = 0; i < nodes; ++i) {
    problem.e_damping[i] = damping(static_cast<double>(i) / count);
    problem.b_damping[i] = damping((static_cast<double>(i) + 0.5) / count);
  }
}

void set_absorber(Problem& problem, const Wave& longest, double dx) {
  set_damping(problem, longest, dx);
  const std::size_t nodes = problem.e_damping.size();
  auto& [x, y, z] = problem.wc_dt;
  for (auto* values : {&problem.wp_dt_squared, &x, &y, &z, &problem.nu_dt}) {
    if (!values->empty()) values->resize(problem.cells + nodes, double{values->back()});
  }
}

}  // namespace

void damp_behind_cells(Problem& problem, double frequency, double index, double dx) {
  set_damping(problem, Wave{frequency, index}.with_index_at_least(least_index), dx);
}

void add_absorber(Problem& problem, const PlasmaSamples& plasma, const GridDesign& design,
                  double dt) {
  const double dx = plasma.spacing();
  const std::vector<Wave> waves = waves_in_absorber(plasma.local(plasma.x.size() - 1), design);
  Wave longest = longest_ever(plasma, design, longest_of(waves, {design.band.high, 1}));
  const Wave in_vacuum{design.band.low, 1};
  const bool may_be_short =
      !design.max_density &&
      nodes_for(longest, dx) >= nodes_for(in_vacuum, dx) + problem.cells / worthwhile_saving;
  const std::vector<Wave> slow = slow_waves(waves);
  const bool may_be_tolerated =
      design.tolerated_echo > 0 && longest.index < least_index_if_tolerated;
  if (!may_be_short && !may_be_tolerated && slow.empty()) return set_absorber(problem, longest, dx);

  // A long absorber slows the run, so it is only for a wave that reaches it.
  set_absorber(problem, in_vacuum, dx);
  const auto effect_at = [&](double frequency) {
    return mirror_effect(problem, 2 * pi * frequency * dt);
  };
  double loudest = slow.empty() ? effect_at(longest.frequency) : 0;
  for (const Wave& wave : slow) {
    const double effect = effect_at(wave.frequency);
    const Wave bounded = wave.with_index_at_least(least_index);
    if (effect >= faint && bounded.length() > longest.length()) longest = bounded;
    loudest = std::max(loudest, effect);
  }
  const auto reaches_it = [&](double frequency) { return effect_at(frequency) >= unreached; };
  if (may_be_short && loudest < unreached && !reaches_it(design.band.high) &&
      !reaches_it(design.band.low))
    return;
  if (may_be_tolerated && loudest < design.tolerated_echo) {
    constexpr double least = least_index_if_tolerated;
    longest = longest_ever(plasma, design, longest_of(waves, {design.band.high, 1}, least), least);
  }
  set_absorber(problem, longest, dx);
}

}  // namespace yeecho::fdtd
