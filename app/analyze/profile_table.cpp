#include "app/analyze/profile_table.hpp"

#include <fmt/format.h>

#include <fstream>
#include <utility>

namespace yeecho {

void write_profile_table(const Reader& analysis, const std::optional<Antenna>& antenna,
                         const OutputFile& output) {
  const bool has_time = analysis.has("/profile/time");
  const std::vector<double> times = has_time ? analysis.numbers("/profile/time") : std::vector{0.0};
  const std::vector<double> frequency = analysis.numbers("/profile/frequency");
  std::string text = !has_time                                      ? ""
                     : analysis.label("/profile/time").units == "s" ? "time [s],"
                                                                    : "chirp,";
  text += antenna ? "frequency [Hz],R [m],x [m]" : "frequency [Hz],x [m]";
  std::vector<std::string> names{"x"};
  for (const auto& [name, unit] : {std::pair("x_error", " [m]"),
                                   {"x_scatter", " [m]"},
                                   {"psi_n", ""},
                                   {"density", " [m^-3]"},
                                   {"cyclotron_loss", " [dB]"}}) {
    if (analysis.has(std::string("/profile/") + name))
      text += "," + names.emplace_back(name) + unit;
  }
  text += '\n';

  std::ofstream stream(output.temporary(), std::ios::binary);
  for (std::size_t row = 0; row < times.size() && stream; ++row) {
    const Slab slab =
        has_time ? Slab{{row, 0}, {1, frequency.size()}} : Slab{{0}, {frequency.size()}};
    std::vector<std::vector<double>> columns(names.size());
    std::ranges::transform(names, columns.begin(), [&](const std::string& name) {
      return analysis.numbers("/profile/" + name, slab);
    });
    const auto end = std::back_inserter(text);
    for (std::size_t k = 0; k < frequency.size(); ++k) {
      if (std::isnan(columns.front()[k])) continue;
      if (has_time) fmt::format_to(end, "{},", times[row]);
      fmt::format_to(end, "{}", frequency[k]);
      if (antenna) fmt::format_to(end, ",{}", antenna->major_radius(columns.front()[k]));
      for (const std::vector<double>& column : columns) fmt::format_to(end, ",{}", column[k]);
      text += '\n';
    }
    stream << std::exchange(text, {});
  }
  stream.close();
  if (!stream) fail_to_write(output.name());
}

}  // namespace yeecho
