#pragma once
// What the importer promises for any bytes at all: InputError, or a plasma that is fit to run.

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "io/import/cut.hpp"
#include "io/import/equilibrium_data.hpp"

namespace yeecho::importing {

inline TextFile as_file(const std::uint8_t* data, std::size_t size) {
  return {"input", std::string(data, data + size)};
}

inline bool is_sound(const Curve& curve) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  const std::vector<double>& x = curve.position;
  return x.size() == curve.values.size() && x.size() != 1 && std::ranges::all_of(x, is_finite) &&
         std::ranges::all_of(curve.values, is_finite) &&
         (std::ranges::adjacent_find(x, std::greater_equal{}) == x.end() ||
          std::ranges::adjacent_find(x, std::less_equal{}) == x.end());
}

inline bool is_sound(const Profiles& profiles) {
  return !profiles.density.values.empty() && is_sound(profiles.density) &&
         is_sound(profiles.temperature) && is_sound(profiles.toroidal_field) &&
         std::ranges::min(profiles.density.values) >= 0;
}

inline bool is_sound(const Cut& cut) {
  const auto& density = std::get<Table>(cut.plasma.density);
  return cut.length > 0 && density.x().front() == 0 && density.x().back() == cut.length &&
         std::ranges::min(density.values()) >= 0;
}

/// Runs one input of a fuzzer. `check` returns whether what it read is sound.
template <class Check>
int fuzz(Check check) {
  try {
    [[maybe_unused]] const bool sound = check();
    assert(sound);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

}  // namespace yeecho::importing
