#include "solver/plasma/plasma.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/core/errors.hpp"
#include "solver/plasma/density_sampler.hpp"

namespace yeecho {
namespace {

enum class Sign { any, not_negative };

void check(const char* key, const std::vector<double>& values, const std::vector<double>& x,
           const std::vector<double>& y, Sign sign) {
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

}  // namespace

std::string place_in_words(std::span<const double> x, std::span<const double> y, std::size_t i) {
  return fmt::format("x = {:.6g} m{}", x[i], y.empty() ? "" : fmt::format(", y = {:.6g} m", y[i]));
}

std::vector<double> first_density(const Plasma& plasma, const std::vector<double>& x,
                                  const std::vector<double>& y) {
  try {
    DensitySampler sampler(plasma, x, y);
    check("plasma.density_m3", sampler.background(0), x, y, Sign::not_negative);
    return sampler.at(0);
  } catch (const RunError& error) {
    throw InputError(error.place(), error.problem());  // At t = 0 no work has been done.
  }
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
    std::vector<double> values = sample(profile, x, y);
    const auto* constant = std::get_if<double>(&profile);
    if (constant == nullptr || *constant != 0) check(key, values, x, y, sign);
    return values;
  };
  PlasmaSamples samples;
  samples.density = first_density(plasma, x, y);
  samples.temperature = checked("plasma.temperature_eV", plasma.temperature, Sign::not_negative);
  samples.collision_rate =
      checked("plasma.collision_rate_per_s", plasma.collision_rate, Sign::not_negative);
  samples.magnetic_field = {
      checked("plasma.magnetic_field_T.x", plasma.magnetic_field[0], Sign::any),
      checked("plasma.magnetic_field_T.y", plasma.magnetic_field[1], Sign::any),
      checked("plasma.magnetic_field_T.z", plasma.magnetic_field[2], Sign::any)};
  samples.x = std::move(x);
  return samples;
}

}  // namespace yeecho
