#include "solver/plasma/profile.hpp"

namespace yeecho {

std::vector<double> sample(const Profile& profile, std::span<const double> x,
                           std::span<const double> y) {
  if (const auto* formula = std::get_if<Formula>(&profile)) return formula->sample(x, 0, y);
  if (const auto* table = std::get_if<Table>(&profile)) return table->sample(x);
  if (const auto* map = std::get_if<Map>(&profile)) return map->sample(x, y);
  if (const auto* flux = std::get_if<FluxTable>(&profile))
    return flux->table.sample(flux->psi_n(x, y));
  return std::vector<double>(x.size(), std::get<double>(profile));
}

}  // namespace yeecho
