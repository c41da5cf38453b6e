// The absorption coefficient for perpendicular propagation in a relativistic Maxwellian (Albajar et
// al. 2007). Harmonic m is absorbed by the electrons with gamma = m Y > 1:
//
//   alpha = k pi X mu² u³ exp(-mu gamma) / (N K2(mu)) ∫ W d(cos p),  cos p from 0 to 1
//   O mode: W = cos²p J[m]²
//   X mode: W = sin²p ((1 + A) J[m-1] - (1 - A) J[m+1])² / 4
//
// Here mu = m c² / Te, u² = gamma² - 1, A = X Y / (1 - X - Y²), and the Bessel functions take
// N u sin p / Y. Only N and A use the effective mass.

#include "solver/optics/cyclotron.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "solver/experiment/polarization.hpp"
#include "solver/optics/preview.hpp"

namespace yeecho {
namespace {

constexpr int harmonics = 4;
/// The path is cut into this many parts, and the field is taken as linear within each.
constexpr std::size_t parts = 64;
/// Electrons with more kinetic energy than this many times Te absorb nothing that counts.
constexpr double tail = 30;
/// One Gauss rule spans at most this much of their energy, in the same unit.
constexpr double energy_step = 1;
/// The X mode's fundamental counts as met within this energy.
constexpr double fundamental_energy = 10;
/// On this many nodes the loss of a pedestal is right to 1%.
constexpr std::size_t loss_nodes = 1025;
constexpr std::size_t chirp_frequencies = 201;
/// A longer list of frequencies is replaced by this many.
constexpr std::size_t most_frequencies = 1001;
/// Above this many dB the estimate says only that the cutoff is hidden.
constexpr double hidden_loss = 20;

/// The positive half of Gauss's rule with 6 points: place and weight.
constexpr std::array<std::array<double, 2>, 3> pitch_rule{{{0.238619186083197, 0.467913934572691},
                                                           {0.661209386466265, 0.360761573048139},
                                                           {0.932469514203152, 0.171324492379170}}};

/// One frequency's way through a plasma.
class Path {
 public:
  Path(const PlasmaSamples& plasma, Mode mode, double frequency)
      : plasma_(plasma), mode_(mode), omega_(2 * pi * frequency) {}

  /// ∫ alpha dx from 0 to `end`.
  [[nodiscard]] double optical_depth(double end) const {
    double depth = 0;
    Edge before = edge_at(0);
    for (std::size_t part = 1; part <= parts; ++part) {
      const Edge after = edge_at(end * static_cast<double>(part) / parts);
      for (int m = 1; m <= harmonics; ++m) depth += depth_between(before, after, m);
      before = after;
    }
    return depth;
  }

 private:
  struct Edge {
    double x;
    double y;            ///< wc / w, with the rest mass.
    double temperature;  ///< In units of the rest energy.
  };

  [[nodiscard]] double at(const std::vector<double>& values, double x) const {
    const double place = x / plasma_.spacing();
    const std::size_t i = std::min(static_cast<std::size_t>(place), values.size() - 2);
    return values[i] + (place - static_cast<double>(i)) * (values[i + 1] - values[i]);
  }
  [[nodiscard]] LocalPlasma local_at(double x, double temperature) const {
    const auto& [bx, by, bz] = plasma_.magnetic_field;
    return local_plasma(at(plasma_.density, x), temperature, {at(bx, x), at(by, x), at(bz, x)});
  }
  [[nodiscard]] Edge edge_at(double x) const {
    return {x, local_at(x, 0).wc_size() / omega_, at(plasma_.temperature, x) / rest_energy_ev};
  }

  /// A cold line is micrometres wide, so only the stretch that holds it is sampled.
  [[nodiscard]] double depth_between(const Edge& a, const Edge& b, int m) const {
    const double temperature = std::max(a.temperature, b.temperature);
    const double kinetic_a = m * a.y - 1;
    const double kinetic_b = m * b.y - 1;
    if (std::max(kinetic_a, kinetic_b) <= 0 || temperature <= 0 ||
        std::min(kinetic_a, kinetic_b) >= tail * temperature)
      return 0;
    const double rise = kinetic_b - kinetic_a;
    const auto fraction_at = [&](double kinetic) {
      return std::clamp((kinetic - kinetic_a) / rise, 0.0, 1.0);
    };
    const double from = rise == 0 ? 0 : fraction_at(0);
    const double to = rise == 0 ? 1 : fraction_at(tail * temperature);
    const int steps =
        1 + static_cast<int>(std::abs(rise * (to - from)) / (energy_step * temperature));
    double sum = 0;
    for (int step = 0; step < steps; ++step) {
      for (const double offset : {-std::numbers::inv_sqrt3, std::numbers::inv_sqrt3}) {
        const double fraction = std::lerp(from, to, (step + (1 + offset) / 2) / steps);
        sum += coefficient(std::lerp(a.x, b.x, fraction), m, kinetic_a + fraction * rise);
      }
    }
    return sum * std::abs(to - from) * (b.x - a.x) / (2 * steps);
  }

  /// alpha of harmonic m, where gamma is 1 + `kinetic`.
  [[nodiscard]] double coefficient(double x, int m, double kinetic) const {
    const double temperature = at(plasma_.temperature, x);
    if (kinetic <= 0 || kinetic * rest_energy_ev >= tail * temperature) return 0;
    const double mu = rest_energy_ev / temperature;
    const double scale = 1 / (omega_ * omega_);
    const LocalPlasma hot = local_at(x, temperature);
    const double hot_x = hot.wp_squared * scale;
    const double hot_y = hot.wc_size() / omega_;
    const double index_squared = refractive_index_squared(
        mode_, hot_x, hot.wc_along_squared() * scale, hot.wc_across_squared() * scale);
    if (hot_x == 0 || !(index_squared > 0)) return 0;
    if (3 * hot.wc_along_squared() > hot.wc_across_squared()) return NAN;
    if (mode_ == Mode::x && m == 1) return mu * kinetic < fundamental_energy ? NAN : 0;

    const double index = std::sqrt(index_squared);
    const double u = std::sqrt(kinetic * (2 + kinetic));
    const double a = hot_x * hot_y / (1 - hot_x - hot_y * hot_y);
    double weight = 0;
    for (const auto& [cosine, fraction] : pitch_rule) {
      const double sine = std::sqrt(1 - cosine * cosine);
      const double z = index * u * sine * m / (1 + kinetic);
      const double root = mode_ == Mode::o
                              ? cosine * jn(m, z)
                              : sine * ((1 + a) * jn(m - 1, z) - (1 - a) * jn(m + 1, z)) / 2;
      weight += fraction * root * root;
    }
    // K2(mu) exp(mu), from its series for large mu. It is right to 1e-3 up to 100 keV.
    const double k2 = std::sqrt(pi / (2 * mu)) * (1 + (15.0 / 8 + 105.0 / 128 / mu) / mu);
    const double cold_x = hot_x * effective_mass(temperature) / electron_mass;
    return omega_ / speed_of_light * pi * cold_x * mu * mu * u * u * u * std::exp(-mu * kinetic) *
           weight / (index * k2);
  }

  const PlasmaSamples& plasma_;
  Mode mode_;
  double omega_;
};

/// Those of a pulse's spectrum, or the tones, or a chirp's band.
std::vector<double> frequencies_of(const Experiment& experiment) {
  const std::vector<double>& listed = experiment.output.frequencies;
  if (!listed.empty() && listed.size() <= most_frequencies) return listed;
  const bool is_chirp = listed.empty() && !experiment.waveform().is_steady();
  return experiment.waveform().typical_frequencies(is_chirp ? chirp_frequencies : most_frequencies);
}

}  // namespace

bool is_hot_and_magnetised(const PlasmaSamples& plasma) {
  const auto& [bx, by, bz] = plasma.magnetic_field;
  for (std::size_t i = 0; i < plasma.x.size(); ++i) {
    if (plasma.temperature[i] > 0 && (bx[i] != 0 || by[i] != 0 || bz[i] != 0)) return true;
  }
  return false;
}

double cyclotron_loss(const PlasmaSamples& plasma, Mode mode, double frequency, double end) {
  if (std::isnan(end)) return NAN;
  // The power falls as exp(-depth) each way.
  return 20 / std::numbers::ln10 *
         Path(plasma, mode, frequency).optical_depth(std::clamp(end, 0.0, plasma.x.back()));
}

CyclotronLoss cyclotron_loss(const Experiment& experiment, const PlasmaSamples& plasma,
                             std::vector<double> frequencies) {
  std::vector<double> losses(frequencies.size());
  const Polarization polarization = polarization_of(experiment, plasma);
  const RayTracer tracer(plasma, experiment.far_end, plasma.x.size() / (2 * loss_nodes) + 1);
  std::ranges::transform(frequencies, losses.begin(), [&](double frequency) {
    return cyclotron_loss(plasma, polarization.mode, frequency,
                          tracer.trace(polarization.mode, frequency).position);
  });
  if (experiment.source.direction.is_tilted() ||
      (!std::holds_alternative<Mode>(experiment.source.polarization) &&
       equations_for(plasma, polarization.angle) == Equations::full))
    return {std::move(frequencies), std::vector<double>(losses.size(), NAN), losses};
  return {std::move(frequencies), std::move(losses)};
}

CyclotronLoss estimate_cyclotron_loss(Experiment experiment) {
  std::erase_if(experiment.plasma.fluctuations,
                [](const Fluctuation& term) { return std::holds_alternative<Turbulence>(term); });
  const auto* constant = std::get_if<double>(&experiment.plasma.temperature);
  if (constant != nullptr && *constant == 0) return {};
  const PlasmaSamples plasma = experiment.sample_plasma(loss_nodes);
  if (!is_hot_and_magnetised(plasma)) return {};
  return cyclotron_loss(experiment, plasma, frequencies_of(experiment));
}

std::string absorbed_frequencies(const CyclotronLoss& estimate) {
  std::map<double, bool> is_large;
  for (std::size_t k = 0; k < estimate.loss.size(); ++k)
    is_large[estimate.frequency[k]] = estimate.loss[k] > large_cyclotron_loss;
  std::vector<Ray> rays;
  rays.reserve(is_large.size());
  for (const auto& entry : is_large) rays.push_back({.frequency = entry.first});
  return frequencies_where(rays, [&](const Ray& ray) { return is_large.at(ray.frequency); });
}

std::string largest_loss(const CyclotronLoss& estimate) {
  double most = 0;
  for (const double loss : estimate.loss) most = std::fmax(most, loss);
  if (most > hidden_loss) return fmt::format("more than {:g} dB", hidden_loss);
  return most < 0.01 ? "less than 0.01 dB" : fmt::format("up to {:.2g} dB", most);
}

Warnings cyclotron_warnings(const CyclotronLoss& estimate, const std::string& key,
                            const char* advice) {
  const bool is_rough = !estimate.of_main_mode.empty();
  const CyclotronLoss known{estimate.frequency, is_rough ? estimate.of_main_mode : estimate.loss};
  const std::string where = absorbed_frequencies(known);
  if (where.empty()) return {};
  return {{"cyclotron_loss", key,
           fmt::format("at {} a real plasma would absorb the wave at a harmonic of the cyclotron "
                       "frequency, with a loss of {} there and back{}; {}",
                       where, largest_loss(known),
                       is_rough ? " for the launch's main mode, without any tilt" : "", advice)}};
}

}  // namespace yeecho
