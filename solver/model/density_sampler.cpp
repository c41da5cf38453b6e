#include "solver/model/density_sampler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "solver/model/errors.hpp"

namespace yeecho {

struct DensitySampler::Terms {
  const Plasma* plasma;
  std::vector<double> x;
  std::vector<double> moved;
  std::vector<double> background;
};

DensitySampler::DensitySampler(const Plasma& plasma, std::vector<double> x)
    : terms_(new Terms{&plasma, std::move(x), {}, {}}) {}
DensitySampler::DensitySampler(DensitySampler&&) noexcept = default;
DensitySampler& DensitySampler::operator=(DensitySampler&&) noexcept = default;
DensitySampler::~DensitySampler() = default;

const std::vector<double>& DensitySampler::background(double time) {
  const Plasma& plasma = *terms_->plasma;
  if (terms_->background.empty() || plasma.displacement) {
    const double shift = plasma.displacement ? plasma.displacement->value(time) : 0;
    terms_->moved = terms_->x;
    for (double& x : terms_->moved) x -= shift;
    terms_->background = sample(plasma.density, terms_->moved);
  }
  return terms_->background;
}

std::vector<double> DensitySampler::at(double time) {
  std::vector<double> density = background(time);
  for (const Fluctuation& term : terms_->plasma->fluctuations) {
    const auto* given = std::get_if<FormulaFluctuation>(&term);
    if (given == nullptr) throw RunError("plasma.fluctuations: only formulas are built");
    const std::vector<double> values = given->formula.sample(terms_->moved, time);
    for (std::size_t i = 0; i < density.size(); ++i) {
      density[i] += values[i] * (given->scale == Scale::relative ? terms_->background[i] : 1);
    }
  }
  for (std::size_t i = 0; i < density.size(); ++i) {
    if (!std::isfinite(density[i])) {
      throw RunError(fmt::format("plasma: not finite at t = {} s, x = {} m", time, terms_->x[i]));
    }
    density[i] = std::max(density[i], 0.0);
  }
  return density;
}

}  // namespace yeecho
