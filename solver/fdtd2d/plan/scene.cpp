#include "solver/fdtd2d/plan/scene.hpp"

namespace yeecho::fdtd2d {
namespace {

/// The profiles are sampled at about this many points at a time.
constexpr int points_at_once = 1 << 18;
/// Enough for the channels of a comb.
constexpr std::size_t most_kept_antennas = 128;
/// Where wp times a cell is above this times c, the wave dies within that cell. A denser plasma
/// would only shorten the time step.
constexpr double densest_wp = 3;

bool is_zero(const Profile& profile) {
  const auto* constant = std::get_if<double>(&profile);
  return constant != nullptr && *constant == 0;
}

}  // namespace

Scene::Scene(const Plan& plan, const Box& of, const Grid& on, int threads)
    : box(of), grid(on), beams_(beams_of(plan.experiment)) {
  const Experiment& experiment = plan.experiment;
  std::vector<double> x, y;
  for (int i = grid.first_plasma_row(); i < grid.rows; ++i) x.push_back(grid.x(i));
  for (int j = 0; j < grid.columns; ++j) y.push_back(grid.y(j));

  const Plasma& given = experiment.plasma;
  Plasma rest = mean_of(given);
  if (grid.mode == Mode::o) rest.magnetic_field = {0.0, 0.0, 0.0};
  // Only the mass of a hot X mode depends on the density.
  if (grid.mode == Mode::o || !is_hot(given)) {
    rest.density = 0.0;
    rest.fluctuations.clear();
  }
  const std::size_t rows_at_once = points_at_once / grid.columns + 1;
  for (std::size_t first = 0; first < x.size(); first += rows_at_once) {
    const Points points(experiment,
                        std::span(x).subspan(first, std::min(rows_at_once, x.size() - first)), y);
    const PlasmaSamples plasma = sample(rest, points.x, points.y);
    for (std::size_t i = 0; i < points.x.size(); ++i) {
      if (is_hot(given)) mass_ratio_.push_back(1 / plasma.mass_at(i));
      if (grid.mode == Mode::x) wc_.push_back(in_plane(plasma, i, 0).wc[2]);
      if (!is_zero(given.collision_rate)) nu_.push_back(plasma.collision_rate[i]);
    }
  }
  Points points(experiment, x, y);
  sampler_.emplace(given, std::move(points.x), std::move(points.y));
  correction_ = correct_rough_density(experiment, grid, sampler_->background(0), threads);
}

Medium Scene::medium(DensitySampler& sampler, double frequency, double time) const {
  const double omega = 2 * pi * frequency;
  const std::size_t columns = grid.columns;
  const std::size_t vacuum = grid.first_plasma_row() * columns;
  const auto over_omega = [&](const std::vector<double>& rates) {
    std::vector<double> ratios(rates.empty() ? 0 : grid.size());
    for (std::size_t i = 0; i < rates.size(); ++i) ratios[vacuum + i] = rates[i] * (1 / omega);
    return ratios;
  };
  std::vector<double> density = sampler.at(time);
  const double lowest = correction_.may_be_negative ? -HUGE_VAL : 0;
  for (const auto& [at, added] : correction_.added)
    density[at] = std::max(density[at] + added, lowest);
  Medium medium{std::vector<double>(grid.size()), over_omega(wc_), over_omega(nu_)};
  const std::vector<double> cold(columns, 1);
  const double densest = std::pow(densest_wp * speed_of_light / (omega * grid.cell), 2);
  for (int row = grid.first_plasma_row(); row < grid.rows; ++row) {
    // Without a fade, the plasma starts at x = 0, within a cell.
    const double inside = std::clamp(
        box.fade > 0 ? (grid.x(row) - box.front) / box.fade : grid.x(row) / grid.cell + 0.5, 0.0,
        1.0);
    const double weight = box.fade > 0 ? inside - std::sin(2 * pi * inside) / (2 * pi) : inside;
    const double scale = weight / cutoff_density(frequency);
    const std::size_t first = row * columns - vacuum;
    const double* ratio = mass_ratio_.empty() ? cold.data() : &mass_ratio_[first];
#pragma omp simd
    for (std::size_t j = 0; j < columns; ++j) {
      const double x = scale * density[first + j] * ratio[j];
      medium.x[vacuum + first + j] = x < densest ? x : densest;
    }
  }
  return medium;
}

std::shared_ptr<const Antennas> Scene::antennas(double frequency) const {
  std::unique_lock lock(mutex_);
  if (const auto kept = antennas_.find(frequency); kept != antennas_.end()) return kept->second;
  lock.unlock();
  auto made = std::make_shared<const Antennas>(grid, frequency, beams_);
  lock.lock();
  if (antennas_.size() < most_kept_antennas) antennas_.emplace(frequency, made);
  return made;
}

}  // namespace yeecho::fdtd2d
