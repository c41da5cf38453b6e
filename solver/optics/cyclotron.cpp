#include "solver/optics/cyclotron.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "solver/optics/preview.hpp"

namespace yeecho {
namespace {

/// Above this many dB the loss says only that the cutoff is hidden.
constexpr double hidden_loss = 20;

}  // namespace

bool is_hot_and_magnetised(const PlasmaSamples& plasma) {
  const auto& [bx, by, bz] = plasma.magnetic_field;
  for (std::size_t i = 0; i < plasma.x.size(); ++i) {
    if (plasma.temperature[i] > 0 && (bx[i] != 0 || by[i] != 0 || bz[i] != 0)) return true;
  }
  return false;
}

CyclotronLoss cyclotron_loss(const HotCurve& curve, std::vector<double> frequencies) {
  CyclotronLoss found{std::move(frequencies), {}};
  for (const double frequency : found.frequency) {
    found.loss.push_back(loss_of(curve.at(frequency).value));
    found.mass_alone.push_back(curve.knots()[curve.gap_at(frequency).nearest()].is_known ? 0 : 1);
  }
  return found;
}

std::string frequencies_where(const CyclotronLoss& found,
                              const std::function<bool(std::size_t)>& holds) {
  std::map<double, bool> rising;
  for (std::size_t k = 0; k < found.frequency.size(); ++k) rising[found.frequency[k]] = holds(k);
  std::vector<Ray> rays;
  rays.reserve(rising.size());
  for (const auto& entry : rising) rays.push_back({.frequency = entry.first});
  return frequencies_where(rays, [&](const Ray& ray) { return rising.at(ray.frequency); });
}

std::string absorbed_frequencies(const CyclotronLoss& found) {
  return frequencies_where(found,
                           [&](std::size_t k) { return found.loss[k] > large_cyclotron_loss; });
}

std::string largest_loss(const CyclotronLoss& found) {
  double most = 0;
  for (const double loss : found.loss) most = std::fmax(most, loss);
  if (most > hidden_loss) return fmt::format("more than {:g} dB", hidden_loss);
  return most < 0.01 ? "less than 0.01 dB" : fmt::format("up to {:.2g} dB", most);
}

Warnings cyclotron_warnings(const CyclotronLoss& found, const std::string& key,
                            const char* advice) {
  const std::string where = absorbed_frequencies(found);
  if (where.empty()) return {};
  return {{"cyclotron_loss", key,
           fmt::format("at {} the plasma absorbs the wave at a harmonic of the cyclotron "
                       "frequency, and the cutoff's echo loses {} there and back; {}",
                       where, largest_loss(found), advice)}};
}

}  // namespace yeecho
