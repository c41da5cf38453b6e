#include "io/config/config.hpp"

#include <algorithm>
#include <fstream>
#include <random>

#include "tests/unit/input_errors.hpp"

namespace yeecho {
namespace {

using Strings = std::vector<std::string>;

const char* const turbulence_term =
    R"(plasma.fluctuations.0={"type": "turbulence", "rms": 0.01, "correlation_length_m": "width"})";
const char* const replay = R"(plasma.fluctuations=[{"type": "file", "path": "a.h5", "x_m": "x",
                                                   "time_s": "t", "relative": "dn"}])";

ConfigFile example(const Strings& overrides = {}, FramesReader reader = {}) {
  return {example_config(), "shot.json", "/shots", overrides, std::move(reader)};
}

/// Expects the resolved config to give the same cases from another folder.
void expect_resolved_repeats(const ConfigFile& file, const FramesReader& reader = {}) {
  const std::string resolved = file.resolved();
  EXPECT_TRUE(std::ranges::all_of(resolved, [](unsigned char c) { return c < 128; }));
  const ConfigFile again(resolved, "again", "/elsewhere", {}, reader);
  ASSERT_EQ(again.case_count(), file.case_count());
  for (std::size_t i = 0; i < file.case_count(); ++i) {
    EXPECT_EQ(again.at(i).resolved, file.at(i).resolved) << resolved;
  }
}

TEST(Config, ReadsTheExampleWithItsDefaults) {
  const Config config = example().single();
  EXPECT_EQ(config.numerics.cells, 21203);
  EXPECT_DOUBLE_EQ(sample(config.experiment.plasma.density, std::vector{0.3})[0], 3e19);
  EXPECT_EQ(config.experiment.output.frequencies.size(), 201);
  EXPECT_EQ(config.experiment.output.frequencies[100], 57.5e9);
  EXPECT_EQ(lines_of(config.warnings), "");
  EXPECT_TRUE(says(config.resolved, {R"("far_end": "absorber")", R"("echo": true)"}));
}

TEST(Config, IgnoresLetterCaseCommentsAndAByteOrderMark) {
  const auto resolved = [](const char* text) { return ConfigFile(text, "", "").resolved(); };
  EXPECT_EQ(
      resolved("\xEF\xBB\xBF// shot\r\n{\"SOURCE\": {\"Type\": \"Pulse\", \"Band_Hz\": [5e10, "
               "6e10], \"polarization\": \"x\"}, /* */ \"Plasma\": {\"DENSITY_M3\": 1e19}}"),
      resolved(R"({"plasma": {"density_m3": 1e19}, "source": {"type": "pulse",
                         "band_hz": [5e10, 6e10], "polarization": "X"}})"));
}

TEST(Config, TakesOverridesAndFormulasForNumbers) {
  const ConfigFile file =
      example({"parameters.a=2*B", "parameters.b=30e9", "SOURCE.band_hz.1=A", "grid.cells=Auto",
               "plasma.temperature_ev=null", "description=\xC2\xB5=1", "source.polarization=90/2",
               turbulence_term, "plasma.fluctuations.0.spectral_index=3", "parameters.n00=1",
               "plasma.fluctuations.0.seed=18446744073709551615"});
  const Config config = file.single();
  const Experiment& experiment = config.experiment;
  EXPECT_EQ(experiment.band().high, 60e9);
  EXPECT_FALSE(config.numerics.cells);
  EXPECT_EQ(std::get<double>(experiment.plasma.temperature), 0);
  EXPECT_EQ(experiment.description, "\xC2\xB5=1");
  EXPECT_EQ(std::get<double>(experiment.source.polarization), 45);
  const auto& term = std::get<Turbulence>(experiment.plasma.fluctuations.at(0));
  EXPECT_EQ(term.power_law->k_max, 1500);
  EXPECT_EQ(term.seed, UINT64_MAX);
  ASSERT_EQ(config.warnings.size(), 1);
  EXPECT_TRUE(says(config.warnings[0].line(), {"parameters.n00: no formula uses it"}));
  expect_resolved_repeats(file);
}

TEST(Config, NamesTheFileTheKeyAndTheWayOut) {
  for (const auto& [setting, message] : std::vector<std::pair<std::string, const char*>>{
           {"plasma.densty_m3=1", R"(plasma: unknown key "densty_m3"; did you mean "density_m3"?)"},
           {"grid.cels=null", R"(did you mean "cells"?)"},
           {"grid.cells=true", R"(grid.cells: expected a number or "auto", but found true)"},
           {"grid.cells=1e12", "limit of 20000000"},
           {"grid.cells=100.5", "whole number"},
           {"source.band_hz=[50,65]", "source.band_hz: 50 Hz is no microwave; if it is in GHz"},
           {"source.band_hz.5=1", "no element"},
           {"source.type=cw", "source.band_hz: does not apply"},
           {"source.type=fmcw", "source.sweep_time_s: is missing"},
           {"output.frequencies_hz=[40e9]", "outside source.band_hz"},
           {"output.snapshots=1e-9", "list of times"},
           {"parameters.PI=3", "is taken"},
           {"parameters.n0=2*n0", "depends on itself"},
           {"plasma.temperature_eV.x_m=[30,40,100]", "from x = 30 to 100 m, wholly off the grid"},
           {"plasma.temperature_eV.values=[1,null,3]", "values: row 2"},
           {"plasma=null", "plasma: is missing"},
           {"sweep.grid.order=[2,4]", "yeecho sweep"},
           {R"(sweep.a={"from": 0, "to": 1, "count": 1e9})", "limit"},
           {replay, "only the yeecho command"},
           {"plasma.density_m3=x" + std::string(10000, ' '), "the limit is 10000"},
           {"grid", "KEY.PATH=VALUE"}}) {
    const std::string error = error_of([&one = setting] { (void)example({one}).single(); });
    EXPECT_TRUE(error.starts_with("shot.json: ")) << error;
    EXPECT_TRUE(says(error, {message}));
  }
}

TEST(Config, RefusesBrokenJson) {
  const auto error = [](const std::string& text) {
    return error_of([&] { ConfigFile(text, "f", ""); });
  };
  EXPECT_TRUE(says(error("{\"grid\": {\n\"cells\": 5,}}"), {"line 2, column 12", "the comma"}));
  EXPECT_TRUE(says(error(R"({"a": {"b": [1, NaN]}})"), {"f: a.b: row 2", "NaN"}));
  EXPECT_TRUE(says(error(R"({"grid": {"cells": 1, "Cells": 2}})"), {"f: grid: ", "repeated"}));
  EXPECT_TRUE(says(error(std::string("{}\0{", 4)), {"UTF-8"}));
  EXPECT_TRUE(says(error("{" + std::string(3000000, '\n') + "x"), {"limit", "line breaks"}));
  EXPECT_TRUE(says(error(std::string(100000, '[')), {"limit of 32"}));
}

TEST(Config, ReadsAPlasmaFileAndChecksAReplayedOne) {
  const auto folder =
      std::filesystem::path(testing::TempDir()) / std::to_string(std::random_device()());
  std::filesystem::create_directories(folder / "data");
  std::ofstream(folder / "data/p.json") << R"({"density_m3": 1e19, "fluctuations": [{"type": "file",
      "path": "a.h5", "x_m": "x", "time_s": "t", "relative": "dn"}]})";
  std::ofstream(folder / "c.json") << R"({"plasma": "data/p.json", "duration_s": 1e-8,
      "source": {"type": "cw", "frequency_hz": 3e10}, "sweep": {"plasma.density_m3": [1e19, 2e19]}})";
  std::vector<std::filesystem::path> read;
  std::string digest = "abc";
  const FramesReader reader = [&](const ReplayRequest& request) {
    read.push_back(request.path);
    return ReplayFile{std::make_shared<Frames>(Frames{{0}, {0, 1}, {0, 0}}), digest};
  };
  const ConfigFile file = read_config_file(folder / "c.json", {}, reader);
  std::filesystem::remove_all(folder);
  EXPECT_EQ(std::get<double>(file.at(1).experiment.plasma.density), 2e19);
  const std::string resolved = file.resolved();
  EXPECT_EQ(read, std::vector{folder / "data/a.h5"});
  expect_resolved_repeats(file, reader);

  const std::string by_path =
      example({replay, R"(sweep.plasma.fluctuations.0.path=["a.h5", "b.h5"])"}, reader).resolved();
  digest = "def";
  for (const std::string& text : {resolved, by_path}) {
    EXPECT_TRUE(says(error_of([&] { (void)ConfigFile(text, "", "", {}, reader).at(1); }),
                     {"sha256", "is not the file that was recorded"}));
  }
}

TEST(ConfigSweep, MakesEveryCombinationWithTheLastKeyFastest) {
  const ConfigFile file =
      example({turbulence_term, "output=null", R"(sweep.Parameters.N0={"from": 1e18, "to": 1e20,
               "count": 3, "spacing": "log"})",
               R"(sweep.parameters.width={"from": 0.01, "to": 0.05,
               "count": 5})",
               R"(sweep.plasma.fluctuations.0.seed={"from": 0, "to": 999999,
               "count": 1e6})"});
  EXPECT_EQ(file.case_count(), 15'000'000);
  EXPECT_EQ(file.swept_keys()[0], "parameters.n0");
  EXPECT_EQ(file.swept_values(7'000'123), (std::vector<SweptValue>{1e19, 0.03, 123.0}));
  const Experiment experiment = file.at(7'000'123).experiment;
  EXPECT_EQ(std::get<Turbulence>(experiment.plasma.fluctuations[0]).seed, 123);
  EXPECT_EQ(std::get<Turbulence>(experiment.plasma.fluctuations[0]).correlation_length, 0.03);
  EXPECT_EQ(std::get<std::size_t>(experiment.output.snapshots), 0);
  EXPECT_FALSE(experiment.output.plasma || experiment.output.echo);
}

TEST(ConfigSweep, CasesThatDifferInSeedsAloneAreAnEnsemble) {
  const ConfigFile file =
      example({turbulence_term, "parameters.seed=0", "sweep.parameters.seed=[1, 2]",
               "sweep.parameters.n0=[5e19, 6e19]", "sweep.plasma.fluctuations.0.seed=[3, 4]"});
  EXPECT_EQ(file.ensemble_leaders(), (std::vector<std::size_t>{0, 0, 2, 2, 0, 0, 2, 2}));
  EXPECT_TRUE(file.seeds_only_turbulence(0));
}

TEST(ConfigSweep, TakesListedCasesAndNamesTheOneAtFault) {
  const ConfigFile file = example({R"(sweep=[{"grid.cells": "auto"}, {"grid.order": 3}])"});
  EXPECT_EQ(file.swept_values(0), (std::vector<SweptValue>{"auto", std::monostate()}));
  EXPECT_EQ(file.swept_values(1), (std::vector<SweptValue>{21203.0, 3.0}));
  EXPECT_TRUE(says(error_of([&] { (void)file.at(1); }),
                   {"shot.json: grid.order: is 3", "case 1 (grid.order = 3)"}));
}

TEST(ConfigProperty, AResolvedSweepGivesTheSameCases) {
  const Strings settings{R"("source.band_hz.0": 4e10)",
                         R"("source": {"type": "cw", "frequency_hz": 6e10}, "duration_s": 1e-7)",
                         R"("parameters.width": 0.1234567890123457)",
                         R"("plasma.fluctuations.0": null)",
                         R"("plasma.fluctuations.1.correlation_length_m": 0.003)",
                         R"("plasma.fluctuations.1.spectral_index": null)",
                         R"("plasma.fluctuations.1.seed": 7)",
                         R"("plasma.temperature_eV": "1e3 * x")",
                         R"("plasma.magnetic_field_T.x": -0.0)",
                         R"("antenna.r_m": 2.5)",
                         R"("output.snapshots": [1e-9])",
                         R"("grid.far_end": "WALL")"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    std::string sweep;
    for (int listed = 0; listed < 3; ++listed) {
      Strings chosen;
      std::sample(settings.begin(), settings.end(), std::back_inserter(chosen), 2, random);
      if (chosen[0] == settings[0] && chosen[1] == settings[1]) chosen[0] = settings[2];
      sweep += (listed == 0 ? "sweep=[{" : "}, {") + chosen[0] + ", " + chosen[1];
    }
    expect_resolved_repeats(
        example({turbulence_term, R"(plasma.fluctuations.1={"type": "turbulence",
        "rms": 0.1, "correlation_length_m": 0.01, "spectral_index": 2})",
                 sweep + "}]"}));
  }
}

TEST(ConfigProperty, DamagedTextIsReadOrRefusedByName) {
  const std::string whole = example({turbulence_term}).resolved();
  const std::string letters = "{}[]\",:-.e019xt*(\\ ";
  std::mt19937 random(2);
  int accepted = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = whole;
    const std::size_t at = random() % text.size();
    const std::size_t removed = random() % 3;
    text.replace(at, removed, 1, letters[random() % letters.size()]);
    try {
      expect_resolved_repeats(ConfigFile(text, "f", "/shots"));
      ++accepted;
    } catch (const InputError& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with("f: ")) << error.what();
    }
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace yeecho
