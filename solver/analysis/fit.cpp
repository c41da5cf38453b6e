#include "solver/analysis/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "solver/core/errors.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;
using Models = std::vector<EchoModel>;  ///< One for each observation.

// An unknown is 1 at the start, and grows by 1 when its parameter grows by its scale.
/// Derivatives are taken over this step of an unknown.
constexpr double nudge = 1e-4;
/// A prior this wide keeps an unknown that nothing determines from running away.
constexpr double prior_width = 30;
/// A free form is held closer to its start.
constexpr double free_form_width = 0.3;
/// An unknown whose error is above this is not determined.
constexpr double largest_error = 0.5;
/// The second differences of a free-form ln n are held to this.
constexpr double curvature_width = 0.15;

/// The peeled densities, which give the start, are trusted to this fraction of themselves
constexpr double peeled_fraction = 0.1;
/// plus this fraction of their peak.
constexpr double peeled_floor = 0.02;
/// The scan for a start takes so many steps of this factor, up and down.
constexpr int scan_steps = 8;
constexpr double scan_factor = 1.4;
/// It takes a step that leaves less than this fraction of the misfit.
constexpr double scan_gain = 0.7;
/// A jackknife may come out too low by chance, so this fraction of each point's error is added.
constexpr double uncorrelated_fraction = 0.3;
/// So many cutoffs anchor a fit of the right-hand cutoff.
constexpr std::size_t anchor_cutoffs = 16;
/// Each residual of a plasma that is not valid.
constexpr double forbidden = 1e12;

double sum_of_squares(std::span<const double> values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

/// A shift of the right-hand cutoffs that goes as 1/f hardly changes their delays. So without
/// another cutoff, their mean position is tied to the peeled one, which knows the first fringe.
struct Anchor {
  std::size_t observation;
  Numbers frequencies = {};
  double x = 0;
  double error = 0;
};

std::vector<Anchor> anchors_of(std::span<const Observation> observations) {
  std::vector<Anchor> anchors;
  for (std::size_t index = 0; index < observations.size(); ++index) {
    const Inversion& peeled = observations[index].peeled;
    if (peeled.cutoff != Cutoff::right) return {};
    if (peeled.x.empty()) continue;
    Anchor& anchor = anchors.emplace_back(Anchor{index});
    for (std::size_t i = 0; i < anchor_cutoffs; ++i) {
      const std::size_t k = (2 * i + 1) * peeled.x.size() / (2 * anchor_cutoffs);
      anchor.frequencies.push_back(observations[index].peeled_frequency[k]);
      anchor.x += peeled.x[k] / anchor_cutoffs;
      anchor.error += peeled.x_error[k] / anchor_cutoffs;
    }
  }
  return anchors;
}

/// The residuals are those of the delays, then of the anchors, then of the priors.
class Fitter {
 public:
  Fitter(const Family& family, std::span<const Observation> observations, const Progress& progress)
      : family_(family),
        observations_(observations),
        progress_(progress),
        anchors_(anchors_of(observations)),
        scales_(family.start.size(), 1.0) {
    for (const Observation& observation : observations) {
      const std::size_t count = points_.emplace_back(observation).delay.size();
      if (count == 0)
        throw InputError(
            observation.name,
            "has no stretch of delays to fit; give an analysis with an echo, and check --omit");
      delay_rows_ += count;
      measured_.push_back(points_.back().delay);
    }
    if (delay_rows_ <= scales_.size()) {
      throw InputError(fmt::format(
          "there are only {} averaged delays for {} unknowns; fit fewer, or add a measurement",
          delay_rows_, scales_.size()));
    }
    if (!family.is_free_form()) {
      for (std::size_t round = 0; round < 2 * scales_.size(); ++round) {
        const Numbers better = scanned(family_.start);
        if (std::exchange(family_.start, better) == better) break;
      }
    }
    const Models start = models_of(family_.start);
    for (std::size_t i = 0; i < scales_.size() && !family.is_free_form(); ++i)
      scales_[i] = scale_of(i, start.front());
  }

  [[nodiscard]] Fit run() const {
    Numbers start(scales_.size(), 1.0);
    const auto residuals =
        guarded([this](const Numbers& unknowns) { return all_residuals(unknowns); },
                all_residuals(start).size());
    if (!family_.is_free_form()) {
      const Numbers nearer = fit_peeled(start);
      if (sum_of_squares(residuals(nearer)) < sum_of_squares(residuals(start))) start = nearer;
    }
    const Minimum minimum =
        minimise(residuals, [this](const Numbers& unknowns) { return jacobian(unknowns); }, start);

    Fit fit{values_of(minimum.unknowns), {}, {}, points_, {}, 0, minimum.converged};
    fit.fitted = delays_in(models_of(fit.values));
    fit.chi_squared =
        sum_of_squares(in_errors(fit.fitted, measured_)) / static_cast<double>(delay_rows_);
    const Numbers bias =
        family_.with_other_assumption
            ? in_errors(delays_in(models_in(family_.with_other_assumption(fit.values))), fit.fitted)
            : Numbers();
    fit.covariance = covariance(jacobian(minimum.unknowns), std::max(fit.chi_squared, 1.0), bias);
    if (family_.is_free_form() && !anchors_.empty()) add_error_of_place(fit);
    for (std::size_t i = 0; i < scales_.size(); ++i) {
      const double size = family_.is_free_form() || family_.start[i] == 0
                              ? scales_[i]
                              : std::max(std::abs(family_.start[i]), std::abs(fit.values[i]));
      fit.is_determined.push_back(std::sqrt(fit.covariance[i][i]) <
                                  largest_error * std::min(size / scales_[i], 1.0));
      for (std::size_t j = 0; j < scales_.size(); ++j)
        fit.covariance[i][j] *= scales_[i] * scales_[j];
    }
    return fit;
  }

 private:
  using Residuals = std::function<Numbers(const Numbers&)>;

  static Residuals guarded(Residuals residuals, std::size_t rows) {
    return [residuals = std::move(residuals), rows](const Numbers& unknowns) {
      try {
        return residuals(unknowns);
      } catch (const InputError&) {
        return Numbers(rows, forbidden);
      }
    };
  }

  [[nodiscard]] Numbers values_of(const Numbers& unknowns) const {
    Numbers values = family_.start;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += scales_[i] * (unknowns[i] - 1);
    return values;
  }

  [[nodiscard]] Models models_of(const Numbers& values) const {
    if (!progress_.goes_on(0)) throw Stopped();
    return models_in(family_.experiment(values));
  }

  [[nodiscard]] Models models_in(const Experiment& experiment) const {
    Models models;
    for (std::size_t k = 0; k < points_.size(); ++k)
      models.emplace_back(experiment, observations_[k].viewpoint, points_[k].nodes());
    return models;
  }

  /// The models after a step of one value. At a bound, such as a density of zero, the step turns
  /// round.
  [[nodiscard]] Models stepped(Numbers values, std::size_t index, double& step) const {
    values[index] += step;
    try {
      return models_of(values);
    } catch (const InputError&) {
      step = -step;
      values[index] += 2 * step;
      return models_of(values);
    }
  }

  /// The change of a parameter that would change the plasma by its own size. How large the
  /// parameter is at the start says nothing of that.
  [[nodiscard]] double scale_of(std::size_t index, const EchoModel& start) const {
    const double size = std::abs(family_.start[index]);
    // A parameter that starts at zero may be a length or a density.
    for (const double guess :
         size > 0 ? Numbers{size, 1e6 * size, 1e12 * size} : Numbers{1e-2, 1e4, 1e10, 1e16}) {
      double step = nudge * guess;
      const double change = start.distance_to(stepped(family_.start, index, step).front());
      if (change > 1e-11) return std::abs(step) / change;
    }
    return size > 0 ? size : 1;
  }

  /// How far the density is from the peeled layers, in units of their errors.
  [[nodiscard]] Numbers off_peeled(const Numbers& values) const {
    const Models models = models_of(values);
    Numbers rows;
    for (std::size_t index = 0; index < models.size(); ++index) {
      const Inversion& peeled = observations_[index].peeled;
      const double floor =
          peeled.x.empty() ? 0 : peeled_floor * std::ranges::max(peeled.density) + 1;
      for (std::size_t k = 0; k < peeled.x.size(); ++k)
        rows.push_back((models[index].density_at(peeled.x[k]) - peeled.density[k]) /
                       (peeled_fraction * peeled.density[k] + floor));
    }
    return rows;
  }

  /// A pedestal that starts far from its place feels no pull towards it. So this tries multiples of
  /// each parameter, and makes the one change that helps most, if that helps clearly.
  [[nodiscard]] Numbers scanned(const Numbers& start) const {
    const Residuals residuals =
        guarded([this](const Numbers& values) { return off_peeled(values); }, 1);
    Numbers best = start;
    double least = scan_gain * sum_of_squares(off_peeled(start));
    for (std::size_t i = 0; i < start.size(); ++i) {
      for (int step = -scan_steps; step <= scan_steps; ++step) {
        Numbers other = start;
        other[i] *= std::pow(scan_factor, step);
        const double misfit = sum_of_squares(residuals(other));
        if (misfit < least) std::tie(least, best) = std::tuple(misfit, other);
      }
    }
    return best;
  }

  /// Delays have false minima, which a start near the peeled profile avoids.
  [[nodiscard]] Numbers fit_peeled(const Numbers& start) const {
    const Residuals plain = [this](const Numbers& unknowns) {
      Numbers rows = off_peeled(values_of(unknowns));
      for (const double unknown : unknowns) rows.push_back(unknown - 1);
      return rows;
    };
    const Residuals residuals = guarded(plain, plain(start).size());
    const auto differences = [&](const Numbers& unknowns) {
      const Numbers here = residuals(unknowns);
      Columns columns;
      for (std::size_t i = 0; i < unknowns.size(); ++i) {
        Numbers other = unknowns;
        other[i] += nudge;
        Numbers& column = columns.emplace_back(residuals(other));
        for (std::size_t row = 0; row < here.size(); ++row)
          column[row] = (column[row] - here[row]) / nudge;
      }
      return columns;
    };
    return minimise(residuals, differences, start).unknowns;
  }

  /// Adds the residuals that are not those of delays.
  void add_constraints(const Numbers& unknowns, const Models& models, Numbers& rows) const {
    for (const Anchor& anchor : anchors_)
      rows.push_back((models[anchor.observation].mean_cutoff(anchor.frequencies) - anchor.x) /
                     anchor.error);
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      const double width = !family_.is_free_form() ? prior_width
                           : i == 0                ? family_.first_error
                                                   : free_form_width;
      rows.push_back((unknowns[i] - 1) / width);
    }
    for (std::size_t i = 2; i < unknowns.size() && family_.is_free_form(); ++i)
      rows.push_back((unknowns[i] - 2 * unknowns[i - 1] + unknowns[i - 2]) / curvature_width);
  }

  /// The averaged delays of each model.
  [[nodiscard]] Columns delays_in(const Models& models) const {
    Columns delays(models.size());
    for (std::size_t index = 0; index < models.size(); ++index)
      delays[index] = points_[index].averaged(models[index].delays());
    return delays;
  }

  /// How far `delays` lie above `others` at every point, in units of its error.
  [[nodiscard]] Numbers in_errors(const Columns& delays, const Columns& others) const {
    Numbers rows;
    for (std::size_t index = 0; index < delays.size(); ++index) {
      for (std::size_t k = 0; k < delays[index].size(); ++k)
        rows.push_back((delays[index][k] - others[index][k]) / points_[index].error[k]);
    }
    return rows;
  }

  [[nodiscard]] Numbers all_residuals(const Numbers& unknowns) const {
    const Models models = models_of(values_of(unknowns));
    Numbers rows = in_errors(delays_in(models), measured_);
    add_constraints(unknowns, models, rows);
    return rows;
  }

  [[nodiscard]] Columns jacobian(const Numbers& unknowns) const {
    const Numbers values = values_of(unknowns);
    const Models here = models_of(values);
    Numbers base;
    add_constraints(unknowns, here, base);
    Numbers steps(unknowns.size());
    Columns constraints(unknowns.size());
    std::vector<Models> others(here.size());
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      double step = nudge * scales_[i];
      Models models = stepped(values, i, step);
      steps[i] = step / scales_[i];
      Numbers other = unknowns;
      other[i] += steps[i];
      add_constraints(other, models, constraints[i]);
      for (std::size_t index = 0; index < here.size(); ++index)
        others[index].push_back(std::move(models[index]));
    }
    Columns columns(unknowns.size());
    for (std::size_t index = 0; index < here.size(); ++index) {
      const Columns changes = here[index].changes(others[index]);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const Numbers change = points_[index].averaged(changes[i]);
        for (std::size_t k = 0; k < change.size(); ++k)
          columns[i].push_back(change[k] / points_[index].error[k] / steps[i]);
      }
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      for (std::size_t row = 0; row < base.size(); ++row)
        columns[i].push_back((constraints[i][row] - base[row]) / steps[i]);
    }
    return columns;
  }

  /// Each independent error of the residuals, r, moves the unknowns by (JᵀJ)⁻¹ Jᵀ r. The jackknife
  /// gives those of the delays, with their correlations. `misfit` multiplies their variance.
  /// `bias` is their change with the family's other assumption.
  [[nodiscard]] Columns covariance(const Columns& jacobian, double misfit,
                                   const Numbers& bias) const {
    const Columns inverse = inverse_gram(jacobian);
    const std::size_t count = inverse.size();
    Columns sum(count, Numbers(count));
    const auto add_error = [&](std::size_t first_row, const Numbers& rows, double weight) {
      Numbers shift(count);
      for (std::size_t j = 0; j < count; ++j) {
        const double projection =
            std::inner_product(rows.begin(), rows.end(), &jacobian[j][first_row], 0.0);
        for (std::size_t i = 0; i < count; ++i) shift[i] += inverse[j][i] * projection;
      }
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t j = 0; j < count; ++j) sum[i][j] += weight * shift[i] * shift[j];
      }
    };
    add_error(0, bias, 1);
    std::size_t row = 0;
    for (const DelayPoints& points : points_) {
      const auto parts = static_cast<double>(points.replicates.size());
      Numbers centre(points.delay.size());
      for (const Numbers& one : points.replicates) {
        for (std::size_t k = 0; k < centre.size(); ++k) centre[k] += one[k] / parts;
      }
      // A variance from few parts is itself uncertain. This is that of Student's distribution.
      const double student = (parts - 1) / std::max(parts - 3, 1.0);
      for (Numbers one : points.replicates) {
        for (std::size_t k = 0; k < centre.size(); ++k)
          one[k] = (one[k] - centre[k]) / points.error[k];
        add_error(row, one, misfit * student * (parts - 1) / parts);
      }
      // Half of the least error allows for a simulation's grid, which a measurement lacks.
      const double least = DelayPoints::least_error / (parts > 0 ? 2 : 1);
      for (const double error : points.error)
        add_error(row++, {std::hypot(least / error, parts > 0 ? uncorrelated_fraction : 0)},
                  misfit * DelayPoints::oversampling);
    }
    for (; row < jacobian.front().size(); ++row) add_error(row, {1}, 1);
    return sum;
  }

  /// The front of a free form is tied to the peeled layers. With the right-hand cutoff alone, the
  /// whole profile is therefore as uncertain in x as they are.
  void add_error_of_place(Fit& fit) const {
    const double error = std::ranges::min(anchors_, {}, &Anchor::error).error;
    const std::size_t count = fit.values.size();
    Numbers shift(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t before = i - std::min<std::size_t>(i, 1);
      const std::size_t after = std::min(i + 1, count - 1);
      shift[i] = error * (fit.values[after] - fit.values[before]) /
                 (family_.knot_spacing * static_cast<double>(after - before));
    }
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = 0; j < count; ++j) fit.covariance[i][j] += shift[i] * shift[j];
    }
  }

  Family family_;
  std::span<const Observation> observations_;
  const Progress& progress_;
  std::vector<Anchor> anchors_;
  Numbers scales_;
  std::vector<DelayPoints> points_;
  Columns measured_;  ///< The delays of those points.
  std::size_t delay_rows_ = 0;
};

}  // namespace

Fit fit_delays(const Family& family, std::span<const Observation> observations,
               const Progress& progress) {
  return Fitter(family, observations, progress).run();
}

}  // namespace yeecho
