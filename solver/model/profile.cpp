#include "solver/model/profile.hpp"

namespace yeecho {

std::vector<double> sample(const Profile& profile, std::span<const double> x) {
  if (const auto* formula = std::get_if<Formula>(&profile)) return formula->sample(x);
  if (const auto* table = std::get_if<Table>(&profile)) return table->sample(x);
  return std::vector<double>(x.size(), std::get<double>(profile));
}

std::vector<double> evenly_spaced(double first, double last, std::size_t count) {
  std::vector<double> values(count, first);
  if (count < 2) return values;
  const double step = (last - first) / static_cast<double>(count - 1);
  for (std::size_t i = 1; i < count; ++i) values[i] = first + step * static_cast<double>(i);
  values.back() = last;
  return values;
}

}  // namespace yeecho
