#include "solver/fdtd/grid/absorber.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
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
/// The band is searched for its longest wave at this many frequencies.
constexpr std::size_t search_frequencies = 65;
/// A last node that changes is searched at this many densities.
constexpr std::size_t search_densities = 129;
/// A cutoff between two frequencies is then found to a millionth of their spacing.
constexpr int cutoff_halvings = 20;
/// A shorter absorber is not worth a test unless it saves one node in this many.
constexpr std::size_t worthwhile_saving = 10;

/// A wave in the last node's plasma.
struct Wave {
  double frequency;
  double index;  ///< The modulus of the refractive index, which is imaginary past a cutoff.
  bool propagates = true;

  [[nodiscard]] double length() const { return speed_of_light / frequency / index; }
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
    return Wave{frequency, std::sqrt(std::hypot(squared, lossy)), squared > 0};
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

/// The waves of every mode that the equations carry, across the band and in every plasma that the
/// last node has. The longest come first.
std::vector<Wave> waves_in_absorber(const PlasmaSamples& plasma, const GridDesign& design) {
  std::vector<Wave> waves{{design.band.high, 1}};
  const auto [least, most] =
      design.last_density.value_or(std::array{plasma.density.back(), plasma.density.back()});
  for (const double density : evenly_spaced(least, most, least < most ? search_densities : 2)) {
    const LocalPlasma last = plasma.local(plasma.x.size() - 1, density);
    for (const Mode mode : modes_of(design.equations)) {
      if (design.occupied.empty()) add_waves(waves, last, mode, design.band, search_frequencies);
      for (const Band& band : design.occupied) add_waves(waves, last, mode, band, 2);
    }
    if (least == most) break;
  }
  std::ranges::sort(waves, std::greater(), &Wave::length);
  return waves;
}

Wave longest_of(std::vector<Wave> waves, double least_index) {
  for (Wave& wave : waves) wave.index = std::max(wave.index, least_index);
  return std::ranges::max(waves, {}, &Wave::length);
}

/// Makes an absorber of length L for the wave `longest`, whose index is N. At the depth d L, the
/// damping rate is
///     sigma = `strength` (N c / L) d³ / (1 - d)².
/// Next to a cutoff a wave is slow, and the faintest damping reflects it. So sigma starts in
/// proportion to the speed N c. The pole at the far end takes the fast waves, each at the depth
/// that suits it.
void set_damping(Problem& problem, const Wave& longest, double dx) {
  const auto nodes = static_cast<std::size_t>(std::ceil(wavelengths * longest.length() / dx));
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
  set_damping(problem, {frequency, index}, dx);
}

void add_absorber(Problem& problem, const PlasmaSamples& plasma, const GridDesign& design) {
  set_absorber(problem, longest_of(waves_in_absorber(plasma, design), design.least_index),
               plasma.spacing());
}

std::optional<double> index_of_shortest_ending(const std::function<Problem(double)>& ended,
                                               const std::function<bool(const Problem&)>& agrees,
                                               std::size_t most_nodes, double most_index) {
  for (int step = 0;; ++step) {
    const double index = most_index * std::pow(2, -step / 2.0);
    const Problem shorter = ended(index);
    if (index < usual_least_index || shorter.nodes() >= most_nodes) return std::nullopt;
    if (agrees(shorter)) return index;
  }
}

double index_of_shortest_absorber(const Problem& problem, const PlasmaSamples& plasma,
                                  GridDesign design, double dt, double harmless,
                                  double most_index) {
  if (design.far_end != FarEnd::absorber) return design.least_index;
  const double last =
      problem.wp_dt_squared.back() / (plasma.local(problem.cells - 1, 1).wp_squared * dt * dt);
  design.last_density = {last, last};
  const std::vector<Wave> waves = waves_in_absorber(plasma, design);
  // The longest waves are the hardest to absorb, but they may fade before they arrive. So the test
  // also takes the 1st, 2nd, 4th, 8th, ... longest of those that propagate.
  std::map<double, std::optional<Response>> echoes{// With the long absorber, by frequency.
                                                   {design.band.low, {}},
                                                   {design.band.high, {}},
                                                   {waves.front().frequency, {}}};
  std::size_t rank = 0;
  for (const Wave& wave : waves) {
    if (wave.propagates && std::has_single_bit(++rank)) echoes.try_emplace(wave.frequency);
  }
  const auto ended = [&](double index) {
    Problem shorter = problem;
    set_absorber(shorter, longest_of(waves, index), plasma.spacing());
    return shorter;
  };
  const auto agrees = [&](const Problem& shorter) {
    for (auto& [frequency, echo] : echoes) {
      const double omega_dt = 2 * pi * frequency * dt;
      if (!echo) echo = grid_response(problem, omega_dt);
      if (!(distance(grid_response(shorter, omega_dt), *echo) <= harmless)) return false;
    }
    return true;
  };
  return index_of_shortest_ending(ended, agrees,
                                  problem.nodes() - problem.cells / worthwhile_saving, most_index)
      .value_or(design.least_index);
}

}  // namespace yeecho::fdtd
