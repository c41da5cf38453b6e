#pragma once
// Cases whose reflection an independent solver has computed. See tests/reference/README.md.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>

#include "solver/signal/signals.hpp"

namespace yeecho::tests {

inline const std::vector<std::string> synthetic_cases{
    "collisions",         "hot_x_mode",    "o_ramp",     "oblique_field_wall",
    "plasma_in_absorber", "sheared_field", "tunnelling", "x_ramp"};
inline const std::vector<std::string> real_shots{"diiid_158115_o", "diiid_158115_x",
                                                 "nstx_139034_o"};

/// The project has the synthetic cases. Those of real shots are under YEECHO_SHARED, if anywhere.
inline std::filesystem::path reference_file(const std::string& name) {
  std::filesystem::path own = YEECHO_SOURCE_DIR "/tests/reference/" + name + ".json";
  if (std::filesystem::exists(own)) return own;
  const char* shared = std::getenv("YEECHO_SHARED");
  return std::filesystem::path(shared ? shared : YEECHO_SOURCE_DIR "/../shared") / "reference" /
         own.filename();
}

/// Without its phase.
inline Reflection expected_reflection(const std::string& name) {
  std::ostringstream file;
  file << std::ifstream(reference_file(name + ".expected")).rdbuf();
  const auto numbers = [text = file.str()](const std::string& key) {
    std::istringstream list(text.substr(text.find('[', text.find('"' + key + '"'))));
    std::vector<double> values;
    char mark = 0;
    for (double value = 0; list >> mark && mark != ']' && list >> value;) values.push_back(value);
    return values;
  };
  Reflection expected{numbers("frequency"), {}, {}, {}, numbers("group_delay")};
  for (std::size_t k = 0; k < expected.frequency.size(); ++k) {
    expected.co.emplace_back(numbers("co_re")[k], numbers("co_im")[k]);
    expected.cross.emplace_back(numbers("cross_re")[k], numbers("cross_im")[k]);
  }
  return expected;
}

/// The largest error of the reflection, and of the delay. A NaN is an infinite error.
inline std::pair<double, double> reference_errors(const std::string& name,
                                                  const Reflection& found) {
  const Reflection expected = expected_reflection(name);
  EXPECT_EQ(found.frequency, expected.frequency);
  std::pair<double, double> errors{0, 0};
  for (std::size_t k = 0; k < expected.frequency.size(); ++k) {
    errors.first = std::max(errors.first, distance({found.co.at(k), found.cross.at(k)},
                                                   {expected.co[k], expected.cross[k]}));
    errors.second = std::max(errors.second,
                             distance({found.group_delay.at(k), 0}, {expected.group_delay[k], 0}));
  }
  return errors;
}

}  // namespace yeecho::tests
