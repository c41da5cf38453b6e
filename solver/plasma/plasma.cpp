#include "solver/plasma/plasma.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

#include "solver/core/errors.hpp"
#include "solver/core/reductions.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho {
namespace {

enum class Sign { any, not_negative };

void check(const char* key, const std::vector<double>& values, const std::vector<double>& x,
           const std::vector<double>& y, Sign sign) {
  if (are_finite_from(sign == Sign::any ? -HUGE_VAL : 0, values)) return;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!std::isfinite(values[i])) {
      throw InputError(
          key, fmt::format("is {} at {}; it must be finite on the whole "
                           "grid, so guard it with max(...) or cond ? a : b",
                           std::isnan(values[i]) ? "NaN" : "infinite", place_in_words(x, y, i)));
    }
    if (values[i] < 0 && sign == Sign::not_negative) {
      throw InputError(key, fmt::format("is {:.6g} at {}, but cannot be negative; "
                                        "max(..., 0) cuts a formula off at zero",
                                        values[i], place_in_words(x, y, i)));
    }
  }
}

/// `background`, if given, gets the density without any fluctuation.
std::vector<double> checked_density(const Plasma& plasma, const std::vector<double>& x,
                                    const std::vector<double>& y, SharedValues* background) {
  try {
    DensitySampler sampler(plasma, x, y);
    check("plasma.density_m3", sampler.background(0), x, y, Sign::not_negative);
    if (background != nullptr) *background = sampler.background(0);
    return sampler.at(0);
  } catch (const RunError& error) {
    throw InputError(error.place(), error.problem());  // At t = 0 no work has been done.
  }
}

}  // namespace

std::string place_in_words(std::span<const double> x, std::span<const double> y, std::size_t i) {
  return fmt::format("x = {:.6g} m{}", x[i], y.empty() ? "" : fmt::format(", y = {:.6g} m", y[i]));
}

std::vector<double> first_density(const Plasma& plasma, const std::vector<double>& x,
                                  const std::vector<double>& y) {
  return checked_density(plasma, x, y, nullptr);
}

bool is_hot(const Plasma& plasma) {
  const auto* constant = std::get_if<double>(&plasma.temperature);
  return constant == nullptr || *constant != 0;
}

Plasma mean_of(Plasma plasma) {
  std::erase_if(plasma.fluctuations, std::not_fn(is_absolute_replay));
  return plasma;
}

void PlasmaSamples::weigh(const Electrons& model, const SharedValues& mean_density) {
  electrons = model;
  mass = {};
  if (temperature.is_zero() || highest_of(temperature) <= 0) return;
  // The seeds of a sweep all have the same masses, which cost more than the rest of a plan.
  using Inputs = std::tuple<Electrons, SharedValues, SharedValues, std::array<SharedValues, 3>>;
  constexpr std::size_t most_kept = 50'000;
  thread_local std::array<std::pair<Inputs, SharedValues>, 2> last;
  const auto inputs = std::tie(model, temperature, mean_density, magnetic_field);
  std::swap(last[0], last[1]);
  for (const auto& [known, masses] : last) {
    if (known == inputs) mass = masses;
  }
  if (!mass.empty()) return;
  std::vector<double> masses(x.size());
  const auto& [bx, by, bz] = magnetic_field;
  for (std::size_t i = 0; i < masses.size(); ++i)
    masses[i] = model.mass(temperature[i], local_plasma(mean_density[i], {bx[i], by[i], bz[i]}));
  mass = std::move(masses);
  if (mass.size() <= most_kept) last[0] = {inputs, mass};
}

bool is_absolute_replay(const Fluctuation& term) {
  const auto* replay = std::get_if<Replay>(&term);
  return replay != nullptr && replay->scale == Scale::absolute;
}

double fastest_flow(const Turbulence& turbulence, double depth) {
  if (!turbulence.poloidal) return 0;
  const Table& flow = turbulence.poloidal->velocity;
  double fastest = 0;
  for (std::size_t k = 0; k < flow.x().size() && flow.x()[k] <= depth; ++k)
    fastest = std::max(fastest, std::abs(flow.values()[k]));
  return fastest;
}

bool changes(const Fluctuation& term) {
  if (const auto* given = std::get_if<FormulaFluctuation>(&term)) return given->formula.uses_time();
  if (const auto* turbulence = std::get_if<Turbulence>(&term)) {
    return turbulence->velocity != 0 || turbulence->correlation_time ||
           fastest_flow(*turbulence) != 0;
  }
  return std::get<Replay>(term).frames->time.size() > 1;
}

bool changes(const Plasma& plasma) {
  return (plasma.displacement && plasma.displacement->uses_time()) ||
         std::ranges::any_of(plasma.fluctuations, [](const auto& term) { return changes(term); });
}

PlasmaSamples sample(const Plasma& plasma, std::vector<double> x, const std::vector<double>& y) {
  const auto checked = [&](const char* key, const Profile& profile, Sign sign) {
    SharedValues values = shared_sample(profile, x, y);
    if (!values.is_zero()) check(key, values, x, y, sign);
    return values;
  };
  PlasmaSamples samples;
  SharedValues mean;
  samples.density = checked_density(plasma, x, y, is_hot(plasma) ? &mean : nullptr);
  if (is_hot(plasma) && std::ranges::any_of(plasma.fluctuations, is_absolute_replay))
    mean = first_density(mean_of(plasma), x, y);
  samples.temperature = checked("plasma.temperature_eV", plasma.temperature, Sign::not_negative);
  samples.collision_rate =
      checked("plasma.collision_rate_per_s", plasma.collision_rate, Sign::not_negative);
  samples.magnetic_field = {
      checked("plasma.magnetic_field_T.x", plasma.magnetic_field[0], Sign::any),
      checked("plasma.magnetic_field_T.y", plasma.magnetic_field[1], Sign::any),
      checked("plasma.magnetic_field_T.z", plasma.magnetic_field[2], Sign::any)};
  samples.x = std::move(x);
  samples.weigh(plasma.electrons, mean);
  return samples;
}

}  // namespace yeecho
