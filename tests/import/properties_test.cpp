// Seeded: any profile survives being written in any dialect, and any damage is refused or harmless.

#include <fmt/format.h>

#include <random>

#include "tests/fuzz/import_checks.hpp"
#include "tests/import/samples.hpp"

namespace yeecho::importing {
namespace {

using Random = std::mt19937;

Curve random_curve(Random& random) {
  Curve curve{evenly_spaced(0, 1, 2 + random() % 30), {}};
  for (std::size_t i = 0; i < curve.position.size(); ++i) {
    curve.values.push_back(1e13 * static_cast<double>(random() % 10'000'000));
  }
  return curve;
}

void expect_density(const std::string& text, const Curve& expected) {
  const Curve found = parse_profiles({"file", text}, Prefer::flux).density;
  ASSERT_EQ(found.position, expected.position) << text;
  for (std::size_t i = 0; i < found.values.size(); ++i) {
    EXPECT_DOUBLE_EQ(found.values[i], expected.values[i]) << text;
  }
}

TEST(Properties, ProfilesSurviveEveryFormat) {
  Random random(1);
  const auto pick = [&](const std::vector<std::string>& from) {
    return from[random() % from.size()];
  };
  for (int trial = 0; trial < 200; ++trial) {
    const Curve curve = random_curve(random);
    const std::string gap = pick({",", ", ", ";", "\t", "   "});
    const std::string end = pick({"\n", "\r\n", "\n\n"});
    const char mark = gap[0] == ',' ? '.' : pick({".", ","})[0];
    const char exponent = pick({"e", "E", "D"})[0];
    const bool swapped = random() % 2 == 0;
    const auto row = [&](const std::string& a, const std::string& b) {
      return fmt::format("{}{}{}{}", swapped ? b : a, gap, swapped ? a : b, end);
    };
    const auto spelled = [&](double value) {
      std::string text = fmt::format("{:.17e}", value);
      std::ranges::replace(text, '.', mark);
      std::ranges::replace(text, 'e', exponent);
      return text;
    };
    std::string table = pick({"", "A title\n", "# 1 remark\n"}) + row("PSI_N", "ne [1e13 cm^-3]");
    std::string pfile =
        fmt::format("{} psinorm ne(10^20/m^3) dne/dpsiN{}", curve.values.size(), end);
    std::string flux = "# polflux | Wb/radian" + end;
    std::string density = "# ne | 10^19/m^3" + end;
    for (std::size_t i = 0; i < curve.values.size(); ++i) {
      table += row(spelled(curve.position[i]), spelled(curve.values[i] / 1e19));
      pfile += fmt::format(" {} {} 0{}", curve.position[i], curve.values[i] / 1e20, end);
      flux += fmt::format(" {} {}{}", i + 1, -0.25 * curve.position[i], end);
      density += fmt::format(" {} {}{}", i + 1, curve.values[i] / 1e19, end);
    }
    expect_density(table, curve);
    expect_density(pfile, curve);
    expect_density(swapped ? density + flux : flux + density, curve);
  }
}

TEST(Properties, GeqdskSurvivesAnyGridAndFormat) {
  Random random(2);
  for (int trial = 0; trial < 30; ++trial) {
    Solovev machine;
    machine.r_count = static_cast<int>(5 + random() % 30);
    machine.z_count = static_cast<int>(5 + random() % 30);
    machine.number_format = std::array{"{:16.9E}", "{:17.9e}", " {}"}[random() % 3];
    const EquilibriumData file = parse_geqdsk({"g", machine.geqdsk()});
    ASSERT_EQ(std::ssize(file.psi), machine.r_count * machine.z_count);
    const double corner = Solovev::flux * (Solovev::psi_n(2.4, -1.2) - 0.25);
    EXPECT_NEAR(file.psi[machine.r_count - 1], corner, 1e-8);  // Ten digits are written.
  }
}

/// Damages `clean` in many ways. `is_read_soundly` may throw InputError and nothing else.
void damage(const std::string& clean, const std::function<bool(const TextFile&)>& is_read_soundly) {
  Random random(3);
  constexpr std::string_view letters = "0123456789.,;-+eED \t\n#[(\"n";
  int accepted = 0;
  int refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::string text = clean;
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      const std::size_t at = random() % text.size();
      const std::size_t removed = random() % 3;
      const std::size_t added = random() % 2;
      text.replace(at, removed, added, letters[random() % letters.size()]);
    }
    try {
      EXPECT_TRUE(is_read_soundly({"file", text})) << text;
      ++accepted;
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(accepted, 0);
  EXPECT_GT(refused, 0);
}

TEST(Properties, DamagedProfilesAreRefusedOrSound) {
  for (const char* clean :
       {pfile_sample, gacode_sample, "R [m];ne [m^-3]\n2,2;1e18\n2,1;3e19\n1,7;5e19\n"}) {
    damage(clean,
           [](const TextFile& file) { return is_sound(parse_profiles(file, Prefer::flux)); });
  }
}

TEST(Properties, DamagedEquilibriaAreRefusedOrSound) {
  Solovev machine;
  machine.r_count = 9;
  machine.z_count = 7;
  const Profiles profiles = parse_pfile({"p", pfile_sample});
  damage(machine.geqdsk(), [&](const TextFile& file) {
    return is_sound(cut_through(profiles, equilibrium_of(file.text), {}));
  });
}

}  // namespace
}  // namespace yeecho::importing
