#include "solver/plasma/density_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solver/core/errors.hpp"
#include "solver/plasma/replay_field.hpp"
#include "solver/plasma/turbulence_field.hpp"

namespace yeecho {
namespace {

/// Copies of a sampler share what they only read.
using Shared = std::shared_ptr<const std::vector<double>>;

Shared shared(std::vector<double> values) {
  return std::make_shared<const std::vector<double>>(std::move(values));
}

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

  void move_to(const std::vector<double>& x) {
    values_.clear();
    if (const auto* given = std::get_if<Turbulence>(given_)) rms_ = shared(sample(given->rms, x));
  }

  /// Frees the values, unless they hold at other times too.
  void release() {
    if (changes(*given_)) values_ = std::vector<double>();
  }

  void update(const std::vector<double>& x, double time) {
    if (!values_.empty() && !changes(*given_)) return;
    if (replay_) {
      values_ = replay_->at(x, time);
      const double factor = std::get<Replay>(*given_).factor;
      for (double& value : values_) value *= factor;
    } else if (const auto* term = std::get_if<FormulaFluctuation>(given_)) {
      values_ = term->formula.sample(x, time);
    } else {
      update_turbulence(std::get<Turbulence>(*given_), x, time);
    }
  }

 private:
  void update_turbulence(const Turbulence& given, const std::vector<double>& x, double time) {
    try {
      if (!turbulence_) turbulence_.emplace(given);
      values_ = turbulence_->at(x, time);
    } catch (const RunError& error) {
      throw RunError(key_, error.what());
    }
    for (std::size_t i = 0; i < x.size(); ++i) values_[i] *= (*rms_)[i];
  }

  const Fluctuation* given_;
  std::string key_;
  Scale scale_ = Scale::relative;
  std::optional<TurbulenceField> turbulence_;
  std::optional<ReplayField> replay_;
  Shared rms_;
  std::vector<double> values_;
};

}  // namespace

struct DensitySampler::Terms {
  const Plasma* plasma;
  Shared x;
  std::vector<Term> fluctuations{};
  std::optional<double> shift{};  ///< The displacement that the members below belong to.
  Shared moved{};
  Shared background{};

  /// Throws for the density at x[i], naming the first term that is not finite there.
  [[noreturn]] void fail(std::size_t i, double time) const {
    std::string key = "plasma.density_m3";
    const auto culprit = std::ranges::find_if(
        fluctuations, [i](const Term& term) { return !std::isfinite(term.values()[i]); });
    if (std::isfinite((*background)[i])) {
      key = culprit == fluctuations.end() ? "plasma.fluctuations" : culprit->key();
    }
    throw RunError(
        key,
        fmt::format(
            "is not finite at t = {:.6g} s, x = {:.6g} m; guard it with max(...) or cond ? a : b",
            time, (*x)[i]));
  }
};

DensitySampler::DensitySampler(const Plasma& plasma, std::vector<double> x)
    : terms_(std::make_unique<Terms>(Terms{&plasma, shared(std::move(x))})) {
  for (const Fluctuation& given : plasma.fluctuations) {
    terms_->fluctuations.emplace_back(given, terms_->fluctuations.size());
  }
}

DensitySampler::DensitySampler(const DensitySampler& other)
    : terms_(std::make_unique<Terms>(*other.terms_)) {}
DensitySampler::DensitySampler(DensitySampler&&) noexcept = default;
DensitySampler& DensitySampler::operator=(DensitySampler&&) noexcept = default;
DensitySampler::~DensitySampler() = default;

const std::vector<double>& DensitySampler::background(double time) {
  Terms& terms = *terms_;
  const double shift = terms.plasma->displacement ? terms.plasma->displacement->value(time) : 0;
  if (!std::isfinite(shift)) {
    throw RunError(
        "plasma.displacement_m",
        fmt::format("is not finite at t = {:.6g} s; guard it with max(...) or cond ? a : b", time));
  }
  if (terms.shift != shift) {
    terms.moved = terms.x;
    if (shift != 0) {
      std::vector<double> moved = *terms.x;
      for (double& x : moved) x -= shift;
      terms.moved = shared(std::move(moved));
    }
    terms.background = shared(sample(terms.plasma->density, *terms.moved));
    for (Term& term : terms.fluctuations) term.move_to(*terms.moved);
    terms.shift = shift;
  }
  return *terms.background;
}

std::vector<double> DensitySampler::at(double time) {
  const std::vector<double>& mean = background(time);
  std::vector<double> density = mean;
  for (Term& term : terms_->fluctuations) {
    term.update(*terms_->moved, time);
    const std::vector<double>& values = term.values();
    const bool relative = term.scale() == Scale::relative;
    for (std::size_t i = 0; i < density.size(); ++i) {
      density[i] += relative ? values[i] * mean[i] : values[i];
    }
  }
  for (std::size_t i = 0; i < density.size(); ++i) {
    if (!std::isfinite(density[i])) terms_->fail(i, time);
    density[i] = std::max(density[i], 0.0);
  }
  for (Term& term : terms_->fluctuations) term.release();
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
