// G-EQDSK, p-file and input.gacode.

#include "io/import/profiles.hpp"
#include "tests/import/samples.hpp"

namespace yeecho::importing {
namespace {

Profiles read(const std::string& text) { return parse_profiles({"file", text}, Prefer::flux); }

auto reading(const std::string& text) {
  return [text] { read(text); };
}

void expect_sample_density(const Profiles& profiles) {
  EXPECT_EQ(profiles.density.position, (std::vector<double>{0, 0.5, 1}));
  EXPECT_EQ(profiles.density.values, (std::vector<double>{5e19, 4e19, 1e19}));
}

TEST(Pfile, TakesItsBlocksEachOnItsOwnGrid) {
  const Profiles profiles = read(pfile_sample);
  EXPECT_EQ(profiles.format, "p-file");
  expect_sample_density(profiles);
  EXPECT_EQ(profiles.temperature.position, (std::vector<double>{0, 1}));
  EXPECT_EQ(profiles.temperature.values, (std::vector<double>{3000, 100}));
  expect_sample_density(read(replaced(pfile_sample, "psinorm ne(", "PSINORM NE (*")));
  expect_sample_density(read(replaced(pfile_sample, "\n", "\r\n\r\n")));
  EXPECT_EQ(read(replaced(pfile_sample, "KeV", "eV")).temperature.values[0], 3);
}

TEST(Pfile, NamesWhatIsWrong) {
  const auto with = [](auto from, auto to) { return reading(replaced(pfile_sample, from, to)); };
  EXPECT_TRUE(refuses(with("3 psinorm", "4 psinorm"), "line 8: ne ends after 3 of its 4 rows"));
  EXPECT_TRUE(refuses(with("3 psinorm", "2 psinorm"), "line 7: ne has more than the 2 rows"));
  EXPECT_TRUE(refuses(with("ne(10^20/m^3)", "ne"), "no unit"));
  EXPECT_TRUE(refuses(with(" ne(", " nb("), "no rows of electron density"));
  EXPECT_TRUE(refuses(with(" ni(", " ne("), "a second ne block"));
  EXPECT_TRUE(refuses(with("0.5 0.4", "0.5 NaN"), "line 6: ne is \"NaN\""));
}

TEST(Gacode, UsesPolfluxAndNotRho) {
  const Profiles profiles = read(gacode_sample);
  EXPECT_EQ(profiles.format, "input.gacode");
  expect_sample_density(profiles);
  EXPECT_EQ(profiles.temperature.values, (std::vector<double>{3000, 2000, 100}));
  expect_sample_density(read(replaced(gacode_sample, "# nexp\n3\n", "")));
  expect_sample_density(read(replaced(gacode_sample, "# ne | 10^19/m^3", "# NE")));
}

TEST(Gacode, NamesWhatIsWrong) {
  const auto with = [](auto from, auto to) { return reading(replaced(gacode_sample, from, to)); };
  EXPECT_TRUE(refuses(with("polflux", "q"), "no polflux block"));
  EXPECT_TRUE(refuses(with("4.0\n  3 1.0\n", "4.0\n"), "ne has 2 rows but polflux 3"));
  EXPECT_TRUE(refuses(with("nexp\n3", "nexp\n4"), "nexp is \"4\""));
  EXPECT_TRUE(refuses(with("-1.5E-01", "-4.5E-01"), "line 12: the position turns back"));
  EXPECT_TRUE(refuses(with("-3.0E-01", "0"), "empty or constant"));
}

TEST(Geqdsk, ReadsEveryWritersNumbers) {
  Solovev machine;
  machine.psi_sign = -1;
  const std::string clean = machine.geqdsk();
  const EquilibriumData expected = parse_geqdsk({"g", clean});
  EXPECT_EQ(expected.r.count, 41U);
  EXPECT_DOUBLE_EQ(expected.z.last(), 1.4);
  const std::string wide = replaced(replaced(clean, "E+", "E+0"), "E-", "E-0");
  const std::size_t body = clean.find('\n');
  for (const std::string& text : {
           replaced(clean, "E", "d"),
           replaced(clean, "\n", "\r\n"),
           "41 57" + clean.substr(body),
           wide,
           "41 57" + replaced(wide.substr(body), " ", ""),
           replaced(wide, "E", ""),
       }) {
    const EquilibriumData found = parse_geqdsk({"g", text});
    EXPECT_EQ(found.psi, expected.psi);
    EXPECT_EQ(found.f, expected.f);
    EXPECT_EQ(found.current, expected.current);
  }
}

TEST(Geqdsk, NamesWhatIsWrong) {
  const std::string clean = Solovev{}.geqdsk();
  const auto opening = [](const std::string& text) { return [text] { equilibrium_of(text); }; };
  EXPECT_TRUE(refuses(opening(clean.substr(0, clean.find('\n', 9000))), "numbers of psi"));
  EXPECT_TRUE(refuses(opening(replaced(clean, "  41  57", "  57  41")), "g: "));
  EXPECT_TRUE(refuses(opening(replaced(clean, "  41  57", "99999999")), "9999 by 9999"));
  EXPECT_TRUE(
      refuses(opening(replaced(clean, " 3.600000000E+00", " ***")), "line 6: F is \"***\""));
  EXPECT_TRUE(refuses(opening(pfile_sample), "is it the equilibrium?"));
  EXPECT_TRUE(refuses(reading(clean), "give it as --equilibrium"));
  Solovev no_current;
  no_current.current_sign = 0;
  EXPECT_TRUE(refuses(opening(no_current.geqdsk()), "current is 0"));
}

}  // namespace
}  // namespace yeecho::importing
