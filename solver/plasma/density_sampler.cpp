#include "solver/plasma/density_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "solver/core/errors.hpp"
#include "solver/core/reductions.hpp"
#include "solver/plasma/eddy_field.hpp"
#include "solver/plasma/flux_coordinates.hpp"
#include "solver/plasma/replay_field.hpp"
#include "solver/plasma/turbulence_field.hpp"

namespace yeecho {
namespace {

bool is_uniform_along_surfaces(const Fluctuation& term) {
  if (const auto* turbulence = std::get_if<Turbulence>(&term)) return !turbulence->poloidal;
  const auto* replay = std::get_if<Replay>(&term);
  return replay != nullptr && !replay->frames->plane;
}

bool follows_surfaces(const Fluctuation& term) {
  return std::holds_alternative<Turbulence>(term) || is_uniform_along_surfaces(term);
}

/// The points at which the terms are taken.
class Places {
 public:
  Places(const Plasma& plasma, const SharedValues& moved_x, const SharedValues& all_y,
         bool has_moved)
      : x(moved_x), y(all_y), has_moved_(has_moved) {
    if (!plasma.psi_n || y.empty() || std::ranges::none_of(plasma.fluctuations, follows_surfaces))
      return;
    curved_ = flux_coordinates(*plasma.psi_n, plasma.depth, x, y);
    if (std::ranges::none_of(plasma.fluctuations, is_uniform_along_surfaces)) return;
    order_.resize(x.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](std::size_t i) { return curved_.radial[i]; });
  }

  [[nodiscard]] SharedValues values_of(const Profile& profile) const {
    return has_moved_ ? SharedValues(sample(profile, x, y)) : shared_sample(profile, x, y);
  }

  [[nodiscard]] const std::vector<double>& radial() const {
    if (curved_.radial.empty()) return x;
    return curved_.radial;
  }
  [[nodiscard]] const std::vector<double>& poloidal() const {
    if (curved_.radial.empty()) return y;
    return curved_.poloidal;
  }

  /// A field that is uniform along the flux surfaces. `field` takes ascending positions.
  template <class Field>
  [[nodiscard]] std::vector<double> across_surfaces(Field& field, double time) const {
    if (order_.empty()) return field.at(x, time);
    std::vector<double> values(order_.size());
    std::ranges::transform(order_, values.begin(),
                           [&](std::size_t i) { return curved_.radial[i]; });
    const std::vector<double> sorted = field.at(values, time);
    for (std::size_t k = 0; k < order_.size(); ++k) values[order_[k]] = sorted[k];
    return values;
  }

  const SharedValues x;
  const SharedValues y;

 private:
  bool has_moved_;
  FluxCoordinates curved_;
  std::vector<std::size_t> order_;  ///< By the radial coordinate, if a term needs that.
};

/// One fluctuation, with what it keeps from one moment to the next.
class Term {
 public:
  Term(const Fluctuation& given, std::size_t place)
      : given_(&given), key_(fmt::format("plasma.fluctuations.{}", place)) {
    if (const auto* replay = std::get_if<Replay>(given_)) {
      replay_.emplace(replay->frames, replay->start_time);
      scale_ = replay->scale;
    } else if (const auto* term = std::get_if<FormulaFluctuation>(given_)) {
      scale_ = term->scale;
      key_ += scale_ == Scale::relative ? ".relative" : ".absolute_m3";
    } else {
      scale_ = std::get<Turbulence>(given).scale;
    }
  }

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] Scale scale() const { return scale_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

  void move_to(const Places& places) {
    values_.clear();
    if (const auto* given = std::get_if<Turbulence>(given_)) rms_ = places.values_of(given->rms);
    if (replay_ && replay_->is_plane()) replay_->move_to(places.x, places.y);
  }

  /// Frees the values, unless they hold at other times too.
  void release(bool was_scaled) {
    if (changes(*given_) || was_scaled) values_ = std::vector<double>();
  }

  void update(const Places& places, double time, std::optional<double> sigmas) {
    if (sigmas && std::holds_alternative<Turbulence>(*given_)) {
      values_ = rms_;
      for (double& value : values_) value *= *sigmas;
      return;
    }
    if (!values_.empty() && !changes(*given_)) return;
    if (replay_) {
      values_ = replay_->is_plane() ? replay_->at(time) : places.across_surfaces(*replay_, time);
      const double factor = std::get<Replay>(*given_).factor;
      for (double& value : values_) value *= factor;
    } else if (const auto* term = std::get_if<FormulaFluctuation>(given_)) {
      values_ = term->formula.sample(places.x, time, places.y);
    } else {
      update_turbulence(std::get<Turbulence>(*given_), places, time);
    }
  }

 private:
  void update_turbulence(const Turbulence& given, const Places& places, double time) {
    try {
      if (given.poloidal) {
        if (!eddies_) eddies_.emplace(given);
        values_ = eddies_->at(places.radial(), places.poloidal(), time);
      } else {
        if (!turbulence_) turbulence_.emplace(given);
        values_ = places.across_surfaces(*turbulence_, time);
      }
    } catch (const RunError& error) {
      throw RunError(key_, error.what());
    }
    for (std::size_t i = 0; i < values_.size(); ++i) values_[i] *= rms_[i];
  }

  const Fluctuation* given_;
  std::string key_;
  Scale scale_ = Scale::relative;
  std::optional<TurbulenceField> turbulence_;
  std::optional<EddyField> eddies_;
  std::optional<ReplayField> replay_;
  SharedValues rms_;
  std::vector<double> values_;
};

}  // namespace

struct DensitySampler::Terms {
  const Plasma* plasma;
  SharedValues x;
  SharedValues y;
  std::vector<Term> fluctuations{};
  std::optional<double> shift{};  ///< The displacement that the members below belong to.
  std::shared_ptr<const Places> moved{};
  SharedValues background{};

  /// Throws for the density at x[i], naming the first term that is not finite there.
  [[noreturn]] void fail(std::size_t i, double time) const {
    std::string key = "plasma.density_m3";
    const auto culprit = std::ranges::find_if(
        fluctuations, [i](const Term& term) { return !std::isfinite(term.values()[i]); });
    if (std::isfinite(background[i])) {
      key = culprit == fluctuations.end() ? "plasma.fluctuations" : culprit->key();
    }
    throw RunError(
        key,
        fmt::format("is not finite at t = {:.6g} s, {}; guard it with max(...) or cond ? a : b",
                    time, place_in_words(x, y, i)));
  }
};

DensitySampler::DensitySampler(const Plasma& plasma, std::vector<double> x, std::vector<double> y)
    : terms_(std::make_unique<Terms>(Terms{&plasma, std::move(x), std::move(y)})) {
  for (const Fluctuation& given : plasma.fluctuations) {
    terms_->fluctuations.emplace_back(given, terms_->fluctuations.size());
  }
}

DensitySampler::DensitySampler(const DensitySampler& other)
    : terms_(std::make_unique<Terms>(*other.terms_)) {}
DensitySampler::DensitySampler(DensitySampler&&) noexcept = default;
DensitySampler& DensitySampler::operator=(DensitySampler&&) noexcept = default;
DensitySampler::~DensitySampler() = default;

const SharedValues& DensitySampler::background(double time) {
  Terms& terms = *terms_;
  const double shift = terms.plasma->displacement ? terms.plasma->displacement->value(time) : 0;
  if (!std::isfinite(shift)) {
    throw RunError(
        "plasma.displacement_m",
        fmt::format("is not finite at t = {:.6g} s; guard it with max(...) or cond ? a : b", time));
  }
  if (terms.shift != shift) {
    SharedValues moved_x = terms.x;
    if (shift != 0) {
      std::vector<double> moved = terms.x;
      for (double& x : moved) x -= shift;
      moved_x = std::move(moved);
    }
    terms.moved = std::make_shared<const Places>(*terms.plasma, moved_x, terms.y, shift != 0);
    terms.background = terms.moved->values_of(terms.plasma->density);
    for (Term& term : terms.fluctuations) term.move_to(*terms.moved);
    terms.shift = shift;
  }
  return terms.background;
}

std::vector<double> DensitySampler::at(double time) { return sum_of_terms(time, std::nullopt); }

std::vector<double> DensitySampler::with_turbulence_at(double sigmas, double time) {
  return sum_of_terms(time, sigmas);
}

std::vector<double> DensitySampler::sum_of_terms(double time, std::optional<double> sigmas) {
  const std::vector<double>& mean = background(time);
  std::vector<double> density = mean;
  for (Term& term : terms_->fluctuations) {
    term.update(*terms_->moved, time, sigmas);
    const std::vector<double>& values = term.values();
    const bool relative = term.scale() == Scale::relative;
    for (std::size_t i = 0; i < density.size(); ++i) {
      density[i] += relative ? values[i] * mean[i] : values[i];
    }
  }
  if (!are_finite_from(0, density)) {
    for (std::size_t i = 0; i < density.size(); ++i) {
      if (!std::isfinite(density[i])) terms_->fail(i, time);
      density[i] = std::max(density[i], 0.0);
    }
  }
  for (Term& term : terms_->fluctuations) term.release(sigmas.has_value());
  return density;
}

std::optional<std::vector<double>> DensitySampler::if_finite(double time) {
  try {
    return at(time);
  } catch (const RunError&) {
    return std::nullopt;
  }
}

std::vector<double> probe_times(double duration, int count) {
  std::vector<double> times(count);
  for (int k = 0; k < count; ++k)
    times[k] = duration * (k + std::fmod((k + 1) * (k + 1) * std::numbers::phi, 1.0)) / count;
  return times;
}

}  // namespace yeecho
