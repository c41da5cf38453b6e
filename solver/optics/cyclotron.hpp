#pragma once
// The cyclotron absorption across a band, and how it is told to the user.

#include <vector>

#include "solver/core/warning.hpp"
#include "solver/optics/hot_path.hpp"

namespace yeecho {

/// A round trip that loses more than this many dB gets a warning.
inline constexpr double large_cyclotron_loss = 3;

/// Whether some place has both a temperature and a field.
bool is_hot_and_magnetised(const PlasmaSamples& plasma);

/// It is empty for a plasma that is cold or has no field.
struct CyclotronLoss {
  std::vector<double> frequency;
  std::vector<double> loss;                   ///< Of the cutoff's echo, in dB there and back.
  std::vector<std::int64_t> mass_alone = {};  ///< 1 where the hot index does not hold all the way.
};

CyclotronLoss cyclotron_loss(const HotCurve& curve, std::vector<double> frequencies);

/// The frequencies at whose index `holds` is true, in words, such as "84 to 88 GHz"; or nothing.
std::string frequencies_where(const CyclotronLoss& found,
                              const std::function<bool(std::size_t)>& holds);

/// The same for those whose loss is large.
std::string absorbed_frequencies(const CyclotronLoss& found);

/// The largest loss, in words.
std::string largest_loss(const CyclotronLoss& found);

/// A warning if the loss is large. `advice` ends it.
Warnings cyclotron_warnings(const CyclotronLoss& found, const std::string& key, const char* advice);

}  // namespace yeecho
