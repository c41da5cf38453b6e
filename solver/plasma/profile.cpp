#include "solver/plasma/profile.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace yeecho {
namespace {

/// The samplings of so many lists of places are kept, and of so many profiles on each.
constexpr std::size_t kept_places = 6;
constexpr std::size_t kept_profiles = 8;
/// A few places are quick to sample, and very many take too much memory.
constexpr std::size_t fewest_places = 256;
constexpr std::size_t most_places = 40'000;

struct Sampling {
  Profile profile;
  SharedValues values;
};

struct Samplings {
  std::vector<double> x;
  std::vector<Sampling> of_profiles = {};
};

bool are_same(const Profile& first, const Profile& second) {
  if (first.index() != second.index()) return false;
  if (const auto* formula = std::get_if<Formula>(&first))
    return formula->is_same_as(std::get<Formula>(second));
  if (const auto* table = std::get_if<Table>(&first)) return *table == std::get<Table>(second);
  const auto* constant = std::get_if<double>(&first);
  return constant != nullptr && *constant == std::get<double>(second) &&
         std::signbit(*constant) == std::signbit(std::get<double>(second));
}

/// The wanted entry of a list in which the one that was used last comes first.
template <class Entry>
Entry& recall(std::vector<Entry>& kept, std::size_t most, const auto& is_wanted, const auto& make) {
  auto found = std::ranges::find_if(kept, is_wanted);
  if (found == kept.end()) {
    if (kept.size() == most) kept.pop_back();
    Entry made = make();
    found = kept.insert(kept.end(), std::move(made));
  }
  std::rotate(kept.begin(), found, found + 1);
  return kept.front();
}

}  // namespace

std::vector<double> sample(const Profile& profile, std::span<const double> x,
                           std::span<const double> y) {
  if (const auto* formula = std::get_if<Formula>(&profile)) return formula->sample(x, 0, y);
  if (const auto* table = std::get_if<Table>(&profile)) return table->sample(x);
  if (const auto* map = std::get_if<Map>(&profile)) return map->sample(x, y);
  if (const auto* flux = std::get_if<FluxTable>(&profile))
    return flux->table.sample(flux->psi_n(x, y));
  return std::vector<double>(x.size(), std::get<double>(profile));
}

SharedValues shared_sample(const Profile& profile, std::span<const double> x,
                           std::span<const double> y) {
  if (!y.empty() || x.size() < fewest_places || x.size() > most_places ||
      !are_same(profile, profile))
    return sample(profile, x, y);
  thread_local std::vector<Samplings> kept;
  Samplings& here = recall(
      kept, kept_places,
      [&](const Samplings& one) {
        if (one.x.size() != x.size()) return false;
        // For a constant, only the number of places matters.
        return std::holds_alternative<double>(profile) ||
               std::memcmp(one.x.data(), x.data(), x.size_bytes()) == 0;
      },
      [&] { return Samplings{{x.begin(), x.end()}}; });
  return recall(
             here.of_profiles, kept_profiles,
             [&](const Sampling& one) { return are_same(one.profile, profile); },
             [&] { return Sampling{profile, sample(profile, x)}; })
      .values;
}

}  // namespace yeecho
