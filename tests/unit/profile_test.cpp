#include <algorithm>
#include <cmath>
#include <random>

#include "io/config/units.hpp"
#include "solver/core/constants.hpp"
#include "solver/experiment/pulse.hpp"
#include "tests/unit/input_errors.hpp"

namespace yeecho {
namespace {

double evaluate(const std::string& text, double x = 2) {
  return Formula("key", text, {{"n0", 3}}, Variables::place).sample(std::vector{x})[0];
}

TEST(Formula, FollowsTheRulesOfArithmetic) {
  EXPECT_EQ(evaluate("-x^2 + 2^3^2 - N0 * -1"), 511);
  EXPECT_EQ(evaluate("x > 1 && X < 3 ? Max (1, x, n0) : 0"), 3);
  EXPECT_EQ(evaluate("PI"), pi);
  EXPECT_EQ(evaluate("log(x)"), std::log(2));
  EXPECT_TRUE(std::isnan(evaluate("max(0, sqrt(-x))")));
}

TEST(Formula, IsEvaluatedAsItIsWritten) {
  EXPECT_EQ(evaluate("3e19 * ((0.1 - x) / 0.03)", 0.1), 0);
  EXPECT_EQ(evaluate("x <= 0.05 ? sqrt((0.05 - x) / 0.03) : 1", 0.05), 0);
  EXPECT_EQ(evaluate("0.5 && 1"), 1);
}

TEST(Formula, MtanhMatchesItsDefinitionAndNeverOverflows) {
  for (const double z : {-2.0, 0.0, 1.5}) {
    EXPECT_NEAR(evaluate("mtanh(x, 0.1)", z),
                ((1 + 0.1 * z) * std::exp(z) - std::exp(-z)) / (2 * std::cosh(z)),
                1e-15);  // A few roundings.
  }
  EXPECT_EQ(evaluate("mtanh(x, 0.5)", 1e4), 5001);
  EXPECT_EQ(evaluate("mtanh(x, 0.5)", -1e4), -1);
}

TEST(Formula, RefusesWhatWouldMeanSomethingElse) {
  for (const auto& [text, way_out] :
       std::vector<std::pair<std::string, const char*>>{{"3,5e19", "decimals with a point"},
                                                        {"x = 1", "compare with =="},
                                                        {"0 < x + 1 < 1", "a < x && x < b"},
                                                        {"x**2", "^"},
                                                        {"3d19", "exponent with e"},
                                                        {"nO * x", "did you mean \"n0\"?"},
                                                        {"rnd()", "unknown function"},
                                                        {"x * t", "cannot depend on t"},
                                                        {"(1 + x", "cannot read"}}) {
    EXPECT_TRUE(says(error_of([&formula = text] { evaluate(formula); }), {"key: ", way_out}));
  }
}

TEST(Table, IsPchipEitherWayAndHoldsItsEnds) {
  // Through y = x² at 0, 1 and 2 the slopes are 0, 3/2 (the harmonic mean of 1 and 3) and 4.
  const std::vector<double> x{-1, 0.5, 1.5, 3};
  const std::vector<double> expected{0, 0.3125, 2.1875, 4};
  EXPECT_EQ(Table("", {0, 1, 2}, {0, 1, 4}).sample(x), expected);
  EXPECT_EQ(Table("", {2, 1, 0}, {4, 1, 0}).sample(x), expected);
  EXPECT_EQ(Table("", {0, 1, 2}, {0, 1, 4}, Interpolation::linear).at(1.5), 2.5);
  EXPECT_EQ(Table("", {0, 2}, {0, 4}).at(0.5), 1);
}

TEST(Table, KeepsRisingRowsRising) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> step(0, 2);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<double> x{0};
    std::vector<double> y{0};
    for (int row = 0; row < 6; ++row) {
      x.push_back(x.back() + step(random));
      y.push_back(y.back() + step(random));
    }
    EXPECT_TRUE(std::ranges::is_sorted(Table("", x, y).sample(evenly_spaced(0, x.back(), 500))));
  }
}

TEST(Table, NamesTheRowAtFault) {
  EXPECT_TRUE(says(error_of([] { Table("n", {0, 1, 1}, {1, 2, 3}); }), {"n: row 3 repeats"}));
  EXPECT_TRUE(says(error_of([] { Table("n", {0, 2, 1}, {1, 2, 3}); }), {"row 3 turns back"}));
  EXPECT_TRUE(says(error_of([] { Table("n", {0, 1}, {1, NAN}); }), {"row 2", "not finite"}));
  EXPECT_TRUE(says(error_of([] { Table("n", {0, 1}, {1}); }), {"2 positions but 1 values"}));
}

TEST(SharedSample, IsSharedOnlyBetweenEqualProfilesAndPlaces) {
  const auto line = [](double slope) {
    return Formula("", "a * x", {{"a", slope}}, Variables::place);
  };
  const auto table = [](double top) { return Table("", {0, 1}, {0, top}); };
  const std::vector<Profile> profiles{line(1), line(2), table(3), table(4), 0.0, 5.0};
  // Twice round, and on more lists of places than are kept.
  for (int round = 0; round < 20; ++round) {
    const std::vector<double> x = evenly_spaced(0, 1 + round % 10, 300);
    for (const Profile& profile : profiles) {
      const SharedValues values = shared_sample(profile, x);
      EXPECT_EQ(values, SharedValues(sample(profile, x)));
      EXPECT_EQ(&*shared_sample(profile, x).begin(), &*values.begin());
    }
  }
}

TEST(PlasmaSamples, NameTheKeyAndPlaceOfANegativeValue) {
  Plasma plasma;
  plasma.density = Formula("", "0.75 - x", {}, Variables::place);
  EXPECT_TRUE(says(error_of([&] { sample(plasma, {0, 0.5, 1}); }),
                   {"plasma.density_m3: is -0.25 at x = 1 m"}));
}

std::string unit_remarks(double density, double temperature, double field, double length = 1) {
  Experiment experiment;
  experiment.length = length;
  experiment.source.waveform = std::make_shared<Pulse>(Band{50e9, 65e9});
  experiment.plasma.density = density;
  experiment.plasma.temperature = temperature;
  experiment.plasma.magnetic_field[2] = field;
  return lines_of(unit_warnings(experiment));
}

TEST(Units, SayWhatWasProbablyMeant) {
  EXPECT_EQ(unit_remarks(5e19, 2000, -12), "");
  EXPECT_EQ(unit_remarks(0, 0, 0), "");
  EXPECT_TRUE(says(error_of([] { unit_remarks(5, 0, 0); }), {"density_m3", "write 5e+19"}));
  EXPECT_TRUE(says(unit_remarks(3e13, 0, 0), {"cm^-3, write 3e+19"}));
  EXPECT_TRUE(says(unit_remarks(5e19, 3, 0), {"keV, write 3000"}));
  EXPECT_TRUE(says(error_of([] { unit_remarks(5e19, 0, -2e4); }), {"gauss, write 2"}));
  EXPECT_TRUE(says(unit_remarks(5e19, 0, 0, 106), {"grid.length_m", "cm, write 1.06"}));
}

}  // namespace
}  // namespace yeecho
