#include "solver/analysis/simulated_echo.hpp"

#include "solver/analysis/resolution.hpp"
#include "solver/frequency/backend.hpp"
#include "solver/frequency/ends.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

/// The vacuum phase across one step of the kernel.
constexpr double kernel_step_phase = 1.2;
/// The profile goes on for so many Airy lengths behind the last frequency's cutoff.
constexpr double airy_lengths_behind = 3;
/// Plasma below this fraction of the lowest cutoff's density counts as vacuum.
constexpr double faintest_plasma = 1e-5;

/// The density against x, from the first knot on.
Table profile_behind(const Layers& front, std::span<const Knot> knots,
                     std::span<const double> found, double beyond, Ending ending) {
  Numbers x = never_falling(found);
  Numbers frequency(knots.size());
  std::ranges::transform(knots, frequency.begin(), &Knot::frequency);
  for (std::size_t k = 0; k < x.size(); ++k)
    x[k] = k == 0 ? front.x() : std::max(x[k], x[k - 1] + 1e-7);

  // It goes on with its slope over the last Airy length or two.
  const double k_squared = std::pow(pi / knots.back().half_wavelength(), 2);
  std::size_t from = x.size() - 1;
  double fall = 0;
  do {
    fall += knots[from--].fall;
  } while (from > 0 && k_squared * fall * std::pow(x.back() - x[from], 2) < 4);
  const double depth = x.back() - x[from];
  const double width = frequency.back() - frequency[from];
  const double more =
      std::min(beyond + airy_lengths_behind * width / std::cbrt(k_squared * fall * depth * depth),
               frequency.back());
  // Towards a flat core, that slope grows.
  const std::size_t middle = (from + x.size()) / 2;
  const double later = frequency.back() - frequency[middle];
  const double bend =
      later > 0 ? std::max((x.back() - x[middle]) / later - depth / width, 0.0) / (width - later)
                : 0;
  const double last = x.back();
  constexpr int pieces = 8;
  for (int piece = 1; piece <= pieces; ++piece) {
    const double ahead = more * piece / pieces;
    x.push_back(last + ahead * (depth / width + bend * (width + std::min(ahead, width))));
    frequency.push_back(frequency.back() + (ending == Ending::level ? 0 : more / pieces));
  }
  Numbers density(x.size());
  for (std::size_t k = 0; k < x.size(); ++k)
    density[k] = front.reflecting_density(x[k], frequency[k]);
  return {"profile", x, density, Interpolation::linear};
}

}  // namespace

std::vector<Complex> simulated_echo(const Layers& front, std::span<const Knot> knots,
                                    std::span<const double> x, std::span<const double> frequencies,
                                    double lowest, double beyond, Ending ending) {
  const Table behind = profile_behind(front, knots, x, beyond, ending);
  const double highest = knots.back().frequency + beyond;
  const double step = kernel_step_phase * speed_of_light / (2 * pi * highest) / 2;
  Numbers places(static_cast<std::size_t>(behind.x().back() / step / 4 + 1) * 4 + 1);
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = step * static_cast<double>(i);
  Numbers density = behind.sample(places);
  const auto in_front =
      std::span(places).first(std::ranges::lower_bound(places, front.x()) - places.begin());
  std::ranges::copy(front.densities(in_front), density.begin());
  const auto begins = std::ranges::find_if(
      density, [&](double n) { return n > faintest_plasma * cutoff_density(lowest); });
  const std::size_t first = std::max<std::ptrdiff_t>(begins - density.begin() - 1, 0) / 4 * 4;

  const PlasmaSamples& plasma = front.plasma();
  const bool is_o = plasma.electrons.cutoff == Cutoff::o;
  frequency::Slab slab{is_o ? frequency::Model::o_mode : frequency::Model::x_mode, 1, {}};
  for (std::size_t i = std::min(first, places.size() - 5); i < places.size(); ++i) {
    const double place =
        std::min(places[i] / plasma.spacing(), static_cast<double>(plasma.x.size()) - 1.001);
    const auto node = static_cast<std::size_t>(place);
    const LocalPlasma a = plasma.local(node, 1), b = plasma.local(node + 1, 1);
    const double u = place - static_cast<double>(node);
    slab.points.push_back({places[i],
                           std::lerp(a.wp_squared, b.wp_squared, u),
                           {0, is_o ? 0 : std::lerp(a.wc_size(), b.wc_size(), u), 0},
                           0});
  }
  const double vacuum = slab.points.front().x;
  density.erase(density.begin(), density.end() - std::ssize(slab.points));
  frequency::Batch batch{std::make_shared<const frequency::Slab>(std::move(slab)),
                         std::move(density)};
  const auto heard = std::ranges::lower_bound(frequencies, lowest);
  for (auto at = heard; at != frequencies.end() && *at <= highest; ++at) {
    batch.fine.waves.push_back(frequency::plane_wave(*batch.slab, batch.densities.back(),
                                                     FarEnd::absorber, 2 * pi * *at, {}));
    batch.fine.frames.push_back(0);
  }
  frequency::make_cpu_backend()->integrate({&batch, 1}, {});

  std::vector<Complex> echo(frequencies.size());
  for (std::size_t k = heard - frequencies.begin();
       const frequency::Outcome& outcome : batch.fine.outcomes) {
    echo[k] = frequency::to_matrix(outcome.reflection).zz *
              std::polar(1.0, 4 * pi * frequencies[k] * vacuum / speed_of_light);
    ++k;
  }
  return echo;
}

}  // namespace yeecho
