#include "solver/fdtd2d/plan/rough_density.hpp"

#include <atomic>
#include <numeric>
#include <set>

#include "solver/core/lagrange.hpp"
#include "solver/core/workers.hpp"
#include "solver/optics/plane_rays.hpp"

namespace yeecho::fdtd2d {
namespace {

/// The density jumps where it rises this many times more than on both sides together, and by at
/// least this fraction of the cutoff's.
constexpr double jump_ratio = 4;
constexpr double least_jump = 1e-5;
/// In a cell. They place a jump well within the error that the mean leaves.
constexpr int hat_points = 256;

/// A node is rough if the density's sixth difference is above this fraction of the cutoff's.
constexpr double least_roughness = 1e-4;
/// Elsewhere, so many nodes on each side give it within a cell to a hundredth of that.
constexpr int smooth_reach = 3;
/// Above this fraction, a layer is so thin that its error falls slowly and unevenly with the cells.
constexpr double thin_roughness = 0.3;
/// The filter takes this many points in a cell, which leaves 1/256 of a kink's grating.
constexpr int filter_points = 16;
constexpr int filter_cells = 14;  ///< On each side.
/// The filter rings. Where that leaves a density below this fraction of the cutoff's, a wave would
/// grow: in the X mode at once, and in the O mode only if it were trapped.
constexpr double lowest_x_density = -1e-7;
constexpr double lowest_o_density = -0.02;

class RoughDensity {
 public:
  RoughDensity(const Experiment& experiment, const Grid& grid, const std::vector<double>& density)
      : experiment_(experiment),
        grid_(grid),
        density_(density),
        columns_(grid.columns),
        rows_(static_cast<int>(density.size() / columns_)),
        cutoff_(cutoff_density(experiment.band().low)),
        rough_(find_roughness()) {}

  /// The two nodes next to a jump take the mean under a hat of two cells. Its error is of second
  /// order, and nearly the same wherever the jump is.
  [[nodiscard]] DensityCorrection average_jumps() const {
    const auto rise = [&](std::size_t at) {
      return std::abs(density_[at + columns_] - density_[at]);
    };
    std::set<std::size_t> nodes;
    for (std::size_t at = columns_; at + 2 * columns_ < density_.size(); ++at) {
      if (rise(at) > least_jump * cutoff_ &&
          rise(at) > jump_ratio * (rise(at - columns_) + rise(at + columns_)) && rises_at_once(at))
        nodes.insert({at, at + columns_});
    }
    DensityCorrection correction{.has_thin_layer =
                                     !nodes.empty() ||
                                     std::ranges::any_of(rough_, [&](const Roughness& column) {
                                       return column.largest > thin_roughness * cutoff_;
                                     })};
    for (const std::size_t at : nodes) {
      const auto row = static_cast<int>(at / columns_);
      double mean = 0;
      for (int k = -hat_points;
           const double value : between(row - 1, row + 1, at % columns_, hat_points).density)
        mean += value * (hat_points - std::abs(k++)) / (hat_points * hat_points);
      correction.added.emplace_back(at, mean - density_[at]);
    }
    return correction;
  }

  /// Takes out the wavenumbers along x that the grid cannot hold, before they alias. It leaves the
  /// columns that have a jump, and gives nothing if it would ring too much.
  [[nodiscard]] std::optional<DensityCorrection> with_kinks_filtered(DensityCorrection correction,
                                                                     int threads) const {
    std::vector<bool> has_jump(columns_);
    for (const auto& [at, added] : correction.added) has_jump[at % columns_] = true;
    std::vector<std::optional<Added>> found(columns_, Added());
    std::atomic<std::size_t> next = 0;
    const auto work = [&](const std::stop_token&) {
      for (std::size_t column = next++; column < columns_; column = next++) {
        if (!has_jump[column]) found[column] = filtered(column);
        if (!found[column]) next = columns_;
      }
    };
    run_workers(threads, work, [] { return true; });
    for (const std::optional<Added>& added : found) {
      if (!added) return std::nullopt;
      std::ranges::copy(*added, std::back_inserter(correction.added));
    }
    std::ranges::sort(correction.added);
    correction.may_be_negative = grid_.mode == Mode::o;
    return correction;
  }

 private:
  using Added = decltype(DensityCorrection::added);

  /// The first and the last row of a column that have a part in a large sixth difference.
  struct Roughness {
    int first;
    int last = -1;
    double largest = 0;  ///< Of those differences.
  };

  struct Samples {
    std::vector<double> density;
    std::vector<double> mass;

    [[nodiscard]] std::vector<double> over_mass() const {
      std::vector<double> ratios(density.size());
      std::ranges::transform(density, mass, ratios.begin(), std::divides());
      return ratios;
    }
  };

  [[nodiscard]] std::optional<Added> filtered(std::size_t column) const {
    Added added;
    const auto [first_rough, last_rough, largest] = rough_[column];
    if (first_rough > last_rough) return added;
    const int first = std::max(first_rough - filter_cells, 0);
    const int last = std::min(last_rough + filter_cells, rows_ - 1);
    // Only the rough rows need the profile between their nodes.
    constexpr int margin = filter_cells + smooth_reach;
    const Samples nodes = between(first - margin, last + margin, column, 1);
    std::vector<double> fine = interpolated(nodes.over_mass());
    std::ranges::copy(between(first_rough, last_rough, column, filter_points).over_mass(),
                      &fine[(first_rough - first + filter_cells) * std::size_t{filter_points}]);

    const double lowest = cutoff_ * (grid_.mode == Mode::o ? lowest_o_density : lowest_x_density);
    for (int row = first; row <= last; ++row) {
      const std::size_t start = static_cast<std::size_t>(row - first) * filter_points;
      const double smooth =
          nodes.mass[row - first + margin] *
          std::transform_reduce(kernel_.begin(), kernel_.end(), &fine[start], 0.0);
      if (!(smooth >= lowest)) return std::nullopt;
      added.emplace_back(row * columns_ + column, smooth - density_[row * columns_ + column]);
    }
    return added;
  }

  /// The filter's points in all cells but the outer `smooth_reach`, by Lagrange's polynomials.
  static std::vector<double> interpolated(const std::vector<double>& nodes) {
    static const auto weights = lagrange_table<2 * smooth_reach, filter_points>();
    std::vector<double> fine;
    for (std::size_t first = 1; first + 2 * std::size_t{smooth_reach} <= nodes.size(); ++first) {
      for (const auto& of_point : std::span(weights).first(filter_points))
        fine.push_back(std::inner_product(of_point.begin(), of_point.end(), &nodes[first], 0.0));
    }
    return fine;
  }

  /// From one row to another, with so many points in a cell.
  [[nodiscard]] Samples between(int first, int last, std::size_t column, int in_cell) const {
    const double y = grid_.y(static_cast<double>(column));
    Points points(
        experiment_,
        evenly_spaced(grid_.x(grid_.first_plasma_row() + first),
                      grid_.x(grid_.first_plasma_row() + last), (last - first) * in_cell + 1),
        {&y, 1});
    const Plasma& plasma = experiment_.plasma;
    std::vector<double> mass = sample(plasma.temperature, points.x, points.y);
    for (double& value : mass) value = plasma.electrons.mass_at_cutoff(value, 0);
    if (const double shift = plasma.displacement ? plasma.displacement->value(0) : 0; shift != 0) {
      for (double& x : points.x) x -= shift;
    }
    return {sample(plasma.density, points.x, points.y), std::move(mass)};
  }

  /// Whether most of the change up to the next row lies in an eighth of that cell. Next to a kink,
  /// a smooth density can rise on one cell alone too.
  [[nodiscard]] bool rises_at_once(std::size_t at) const {
    constexpr int points = 16;
    const auto row = static_cast<int>(at / columns_);
    const std::vector<double> fine = between(row, row + 1, at % columns_, points).density;
    double most = 0;
    double all = 0;
    for (int k = 1; k <= points; ++k) {
      all += std::abs(fine[k] - fine[k - 1]);
      most = std::max(most, std::abs(fine[k] - fine[std::max(k - points / 8, 0)]));
    }
    return most > 0.6 * all;
  }

  [[nodiscard]] std::vector<Roughness> find_roughness() const {
    constexpr std::array sixth{1, -6, 15, -20, 15, -6, 1};
    std::vector<Roughness> found(columns_, {rows_});
    for (int row = 0; row + std::ssize(sixth) <= rows_; ++row) {
      for (std::size_t column = 0; column < columns_; ++column) {
        double difference = 0;
        for (std::size_t k = 0; k < sixth.size(); ++k)
          difference += sixth[k] * density_[(row + k) * columns_ + column];
        Roughness& rough = found[column];
        if (std::abs(difference) > least_roughness * cutoff_)
          rough = {std::min(rough.first, row), row + 2 * smooth_reach,
                   std::max(rough.largest, std::abs(difference))};
      }
    }
    return found;
  }

  /// It passes what the cells resolve, and falls off around two cells a wavelength.
  static std::vector<double> filter_kernel() {
    constexpr double width = filter_cells / 5.0;
    std::vector<double> kernel =
        evenly_spaced(-filter_cells, filter_cells, 2 * filter_cells * filter_points + 1);
    for (double& value : kernel)
      value = std::exp(-std::pow(value / width, 2) / 2) *
              (value == 0 ? pi : std::sin(pi * value) / value);
    const double sum = std::reduce(kernel.begin(), kernel.end());
    for (double& value : kernel) value /= sum;
    return kernel;
  }

  const Experiment& experiment_;
  const Grid& grid_;
  const std::vector<double>& density_;
  std::size_t columns_;
  int rows_;
  double cutoff_;
  std::vector<Roughness> rough_;
  std::vector<double> kernel_ = filter_kernel();
};

}  // namespace

DensityCorrection correct_rough_density(const Experiment& experiment, const Grid& grid,
                                        const std::vector<double>& density, int threads) {
  if (const auto& moved = experiment.plasma.displacement; moved && moved->uses_time()) return {};
  const RoughDensity rough(experiment, grid, density);
  const DensityCorrection at_jumps = rough.average_jumps();
  return rough.with_kinks_filtered(at_jumps, threads).value_or(at_jumps);
}

}  // namespace yeecho::fdtd2d
