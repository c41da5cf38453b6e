#include "solver/plasma/eddy_field.hpp"

#include <cmath>

namespace yeecho {

EddyField::EddyField(const Turbulence& turbulence) : turbulence_(&turbulence) {
  for (const auto& [size, variance] : eddy_sizes(turbulence))
    families_.push_back({{turbulence, size, families_.size()}, variance});
}

std::vector<double> EddyField::at(std::span<const double> r, std::span<const double> s,
                                  double time) {
  std::vector<double> along_eddies;
  if (const double slope = turbulence_->poloidal.value().slope; slope != 0) {
    for (std::size_t i = 0; i < r.size(); ++i)
      along_eddies.push_back((s.empty() ? 0 : s[i]) -
                             slope * (r[i] - turbulence_->velocity * time));
    s = along_eddies;
  }
  if (families_.size() == 1) return families_.front().eddies.at(r, s, time);
  std::vector<double> sum(r.size());
  for (auto& [eddies, variance] : families_) {
    const std::vector<double> values = eddies.at(r, s, time);
    const double rms = std::sqrt(variance);
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += rms * values[i];
  }
  return sum;
}

}  // namespace yeecho
