#include "io/import/profiles.hpp"
#include "io/limits.hpp"
#include "tests/import/samples.hpp"

namespace yeecho::importing {
namespace {

Profiles table_of(const std::string& text, Prefer prefer = Prefer::space) {
  return parse_profiles({"file", text}, prefer);
}

TEST(PlainTable, ReadsFilesAsPeopleSaveThem) {
  for (const char* text : {
           "R [m],ne [m^-3],Te [eV]\n2.25,1.5e18,50\n1.75,4e19,2500\n",
           "\xEF\xBB\xBFR [m];ne [m^-3];Te [eV]\r\n2,25;1,5E+18;50\r\n;;\r\n1,75;4E+19;2500\r\n",
           "R (cm)\tn_e (10^19 m^-3)\tT_e (keV)\r225\t0.15\t0.05\r175\t4\t2.5",
           "TE_EV NE_M3 R_MM\n50 1.5D18 2250\n\n2.5d+03 4.0D+19 1750\n",
           "Shot 1: ne against R\n158115, 4701\n\nR [m], ne [cm^-3], Te [eV]\n2.25, 1.5e12, "
           "50\n1.75, 4e13, 2500\n",
           "# R [m]  ne [1e19 m^-3]  Te [keV]\n# fit 2\n2.25 0.15 0.05 # edge\n1.75 4 2.5\n# end\n",
           "# R [m], ne [1e19/m3], Te [keV]\n2.25 0.15 0.05\n1.75 4 2.5\n",
           "R [m];ne [m^-3];Te [eV]\nm;m^-3;eV\n2,25;1.5e18;50\n1,75;4e19;2500\n",
           "R,ne,Te\nm,10^13 cm^-3,eV\n2.25,0.15,50\n1.75,4,2500\n",
           "R ne T\n[m] [1e19 m^-3] [eV]\n-----\n2.25 0.15 50\n1.75 4 2500\n",
           "major radius [m] electron density [×10¹⁹ m⁻³] Te in keV\n2,25 0,15 0,05\n1,75 4 2,5\n",
           "\"R, m\",\"ne, m-3\",\"Te, "
           "eV\"\n\"2,25\",\"1,5e18\",\"50\"\n\"1,75\",\"4e19\",\"2500\"\n",
           ",N,R/m,ne_err [m^-3],ne [m^-3],Te [eV],note,\n0,1,2.25,,1.5e18,50,\"a, "
           "b\",\n1,2,1.75,1,4e19,2500\n",
           "| R [m] | ne [m^-3] | Te [eV] |\n|---|---|---|\n| 2.25 | 1.5e18 | 50 |\n| 1.75 | 4e19 "
           "| 2500 |\n",
           "R [m]\t\tne [m^-3]\tTe [eV]\n2.25\t\t1.5e18\t50\n1.75\t\t4e19\t2500\n",
           "R [m],\"ne\r\n[m^-3]\",note,Te [eV]\n2.25,1.5e18,\"shot "
           "#1,\n\"\"a\"\"\",50\n1.75,4e19,,2500\n",
           "A 5\" port\nR [m],ne [m^-3],Te [eV],note\n2.25,1.5e18,50,\"\n1.75,4e19,2500,\"\n",
           "Shot 1\nR,ne,Te\nm,m^-3,eV\n2.25,1.5e18,50\n\xEF\xBB\xBFShot "
           "1\nR,ne,Te\nm,m^-3,eV\n1.75,4e19,2500\n",
           "R [m];ne [1e19 m^-3];Te [keV]\n2.250;0.150;0.050\n1.750;4;2.500\n",
       }) {
    SCOPED_TRACE(text);
    const Profiles profiles = table_of(text);
    EXPECT_EQ(profiles.coordinate, Coordinate::major_radius);
    ASSERT_EQ(profiles.temperature.values.size(), 2U);
    for (std::size_t i = 0; i < 2; ++i) {
      EXPECT_DOUBLE_EQ(profiles.density.position[i], i == 0 ? 2.25 : 1.75);
      EXPECT_DOUBLE_EQ(profiles.density.values[i], i == 0 ? 1.5e18 : 4e19);
      EXPECT_DOUBLE_EQ(profiles.temperature.values[i], i == 0 ? 50 : 2500);
    }
  }
}

TEST(PlainTable, KnowsItsCoordinates) {
  const auto coordinate = [](const std::string& name) {
    return table_of(name + ",ne [m^-3]\n0,1\n1,2\n").coordinate;
  };
  for (const char* name : {"psi_n", "PsiN [-]", "ψ_N"})
    EXPECT_EQ(coordinate(name), Coordinate::psi_n);
  for (const char* name : {"sqrt(psi_n)", "rho_pol", "sqrt(psi_n) (-)"}) {
    EXPECT_EQ(coordinate(name), Coordinate::sqrt_psi_n);
  }
  for (const char* name : {"x_m", "Distance [mm]"})
    EXPECT_EQ(coordinate(name), Coordinate::distance);
  const std::string both = "R [m],psi_n,ne [m^-3]\n2,1,1\n1,0,2\n";
  EXPECT_EQ(table_of(both, Prefer::flux).coordinate, Coordinate::psi_n);
  EXPECT_EQ(table_of(both, Prefer::space).coordinate, Coordinate::major_radius);
}

TEST(PlainTable, SaysWhichColumnsItLeaves) {
  const Profiles profiles = table_of("x [m],ne [m^-3],Ti [eV],Bt [kG]\n0,1,1,-20\n1,2,1,-20\n");
  EXPECT_EQ(lines_of(profiles.warnings), "columns not used: \"Ti [eV]\"");
  EXPECT_DOUBLE_EQ(profiles.toroidal_field.values.at(0), -2);
}

TEST(PlainTable, NamesTheCauseAndNeverGuesses) {
  const std::string head = "x [m],ne [m^-3]\n";
  const std::vector<std::pair<std::string, const char*>> cases = {
      {"x [m],ne\n0,1e19\n1,2e19\n", "line 1: \"ne\" has no unit"},
      {"R,ne [m^-3]\n2.2,1e19\n2,2e19\n", "\"R\" has no unit"},
      {"x [m],ne [m^-3],Te [K]\n0,1,1\n1,2,1\n", "unknown unit"},
      {"x [m],ne [10e19 m^-3]\n0,1\n1,2\n", "unknown unit"},
      {"x [m],ne x1e19 [m^-3],ne [cm^-3]\n0,1,1\n1,2,1\n", "name the same quantity"},
      {"rho,ne [m^-3]\n0,1\n1,2\n", "\"rho\" is not a coordinate"},
      {"0,1e19\n1,2e19\n", "no header"},
      {"", "no header"},
      {head, "no rows"},
      {head + "0,1\n", "only one row"},
      {head + "0,1\n0.5,2\n0.5,3\n", "line 4: the position 0.5 repeats"},
      {head + "0,1\n0.5,2\n0.2,3\n", "line 4: the position turns back"},
      {head + "NaN,NaN\n0,1\n1,2\n", "line 2: \"x [m]\" is \"NaN\""},
      {head + "0,1\n#N/A,2\n1,2\n", "line 3: \"x [m]\" is \"#N/A\""},
      {head + "0,1\n0.5, #DIV/0!\n1,2\n", "is \"#DIV/0!\""},
      {head + "cm,m^-3\n0,1\n1,2\n", "line 2: \"cm,m^-3\" gives other"},
      {head + "0,1\n1,\n", "line 3: \"ne [m^-3]\" is missing"},
      {head + "0,1\n1,-2\n", "line 3: a density or temperature of -2"},
      {head + "0,5,1,5\n1,5,2,5\n", "decimal commas"},
      {"x [m] Ti [eV] ne [m^-3] q\n0 1 1 1\n1 2 1\n", "line 3: \"1 2 1\" has 3 cells"},
      {"R [mm]\tne [m^-3]\n2,250\t1e18\n1,750\t4e19\n", "decimals or thousands"},
      {"R [mm];ne [m^-3];Te [eV]\n2265;4e18;400\n2240;2e19;1.100\n",
       "line 3: the point in \"1.100\""},
      {"R [mm];ne [m^-3];Te [eV]\n2265;4e18;400\n2240;2e19;1,100\n",
       "line 3: the comma in \"1,100\""},
      {"x [m],ne [m^-3],note\n0,1,\"a\nb\"\n1,-2\n", "line 4: a density"},
      {head + "0,1\nx [cm],ne [m^-3]\n1,2\n", "line 3: \"x [cm],ne [m^-3]\" gives other"},
      {"# x [m] ne [m^-3]\n0 1\n# x [m] ne [cm^-3]\n1 2\n", "other columns or units"},
      {"# x ne\n# m m^-3\n0 1\n# x ne\n# mm m^-3\n1 2\n", "other columns or units"},
      {"x [m];ne [m^-3];Te [eV]\n0.1;1;400\n0.2;2;1.100\n", "decimals or thousands"},
      {"R [mm];ne [m^-3]\n2.250;1,5e18\n1.750;4e19\n", "use one decimal mark"},
      {std::string("\xFF\xFEx\0 \0", 6), "UTF-16"},
  };
  for (const auto& entry : cases) {
    EXPECT_TRUE(refuses([&] { table_of(entry.first); }, entry.second)) << entry.first;
  }
}

TEST(PlainTable, StopsAtTheLimitOnRows) {
  std::string text = "x [m],ne [m^-3]\n";
  for (std::size_t i = 0; i < limits::table_rows; ++i) text += std::to_string(i) + ",1\n";
  EXPECT_EQ(table_of(text).density.values.size(), limits::table_rows);
  EXPECT_TRUE(refuses([&] { table_of(text + "999999,1\n"); }, "more rows than the limit"));
}

}  // namespace
}  // namespace yeecho::importing
