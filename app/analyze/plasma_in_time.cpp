#include "app/analyze/plasma_in_time.hpp"

#include "app/analyze/case_analysis.hpp"

#include "solver/plasma/density_sampler.hpp"

namespace yeecho {

PlasmaInTime::PlasmaInTime(Experiment experiment, const std::optional<std::string>& imas)
    : experiment_(std::move(experiment)) {
  std::erase_if(experiment_.plasma.fluctuations, [](const Fluctuation& term) {
    return !std::holds_alternative<FormulaFluctuation>(term);
  });

  still_ = std::make_shared<const Moment>(Moment{experiment_, known_plasma(experiment_)});
  if (!imas) return;
  if (!experiment_.antenna)
    throw InputError("--imas",
                     "needs the antenna's place in the machine; give the config an \"antenna\", as "
                     "`yeecho import` does");
  field_.emplace(*imas, *experiment_.antenna, still_->samples.x);
}

std::shared_ptr<const PlasmaInTime::Moment> PlasmaInTime::at(std::optional<double> time,
                                                             Warnings& warnings) const {
  const bool moves = time && changes(experiment_.plasma);
  if (!field_ && !moves) return still_;
  Moment now = *still_;
  if (field_) {
    const std::scoped_lock lock(mutex_);
    importing::FieldOnLine field = field_->at(time, warnings);
    Plasma& plasma = now.experiment.plasma;
    for (std::size_t axis = 0; axis < 3; ++axis)
      plasma.magnetic_field.at(axis) =
          Table("--imas", now.samples.x, field.field.at(axis), Interpolation::linear);
    plasma.psi_n = Table("--imas", now.samples.x, field.psi_n, Interpolation::linear);

    std::ranges::move(field.field, now.samples.magnetic_field.begin());
  }
  if (moves) now.samples.density = DensitySampler(experiment_.plasma, now.samples.x).at(*time);
  now.samples.weigh(now.experiment.plasma.electrons, now.samples.density);
  return std::make_shared<const Moment>(std::move(now));
}

}  // namespace yeecho
