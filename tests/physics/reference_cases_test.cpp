// The reference cases, at their full size.

#include <filesystem>
#include <fstream>
#include <sstream>

#include "solver/run/verify.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

std::filesystem::path reference_folder() {
  const char* shared = std::getenv("YEECHO_SHARED");
  return std::filesystem::path(shared ? shared : YEECHO_SOURCE_DIR "/../shared") / "reference";
}

/// The list of numbers under a key of an expected result.
std::vector<double> expected(const std::string& name, const std::string& key) {
  std::ostringstream all;
  all << std::ifstream(reference_folder() / (name + ".expected.json")).rdbuf();
  std::istringstream list(all.str().substr(all.str().find('[', all.str().find('"' + key + '"'))));
  std::vector<double> values;
  char mark = 0;
  for (double value = 0; list >> mark && mark != ']' && list >> value;) values.push_back(value);
  return values;
}

class ReferenceCase : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(reference_folder()))
      GTEST_SKIP() << "there is no " << reference_folder();
  }

  static Plan plan(const std::vector<std::string>& overrides = {},
                   Precision precision = Precision::double_precision) {
    return make_plan(
        read_config_file(reference_folder() / (GetParam() + ".json"), overrides).single().spec,
        precision);
  }

  /// The project's promise for these cases: 2e-3 in reflection, and 2 ps in delay.
  static void expect_right_on(BackendKind kind, Precision precision) {
    const Result result = run(plan({}, precision), *backend_of(kind, precision));
    const Reflection& found = result.reflection.value();
    const auto part = [](const char* key) { return expected(GetParam(), key); };
    ASSERT_EQ(found.frequency, part("frequency"));
    double error = 0;
    double delay_error = 0;
    for (std::size_t k = 0; k < found.frequency.size(); ++k) {
      error = std::max(
          {std::abs(found.co[k] - Complex(part("co_re")[k], part("co_im")[k])),
           std::abs(found.cross[k] - Complex(part("cross_re")[k], part("cross_im")[k])), error});
      delay_error = std::max(std::abs(found.group_delay[k] - part("group_delay")[k]), delay_error);
    }
    EXPECT_LT(error, 2e-3);
    EXPECT_LT(delay_error, 2e-12);
    EXPECT_LT(result.verified_error.value(), 2e-3);
    EXPECT_EQ(joined(result.warnings), "");
    std::printf("error %.1e, delay error %.2g ps, verified %.1e, %ld steps\n", error,
                delay_error * 1e12, *result.verified_error, result.steps);
  }
};

TEST_P(ReferenceCase, OnCpu) { expect_right_on(BackendKind::cpu, Precision::double_precision); }
TEST_P(ReferenceCase, OnCpuInSinglePrecision) {
  expect_right_on(BackendKind::cpu, Precision::single_precision);
}

TEST_P(ReferenceCase, OnCuda) {
  if (const std::string reason = why_no_gpu(); !reason.empty()) GTEST_SKIP() << reason;
  expect_right_on(BackendKind::cuda, Precision::double_precision);
  expect_right_on(BackendKind::cuda, Precision::single_precision);
}

TEST_P(ReferenceCase, AutoCellsMeetTheToleranceWithFewToSpare) {
  const auto error_of = [](const Plan& of) {
    return verify(of, run(of, *backend_of(BackendKind::cpu)), Coverage::whole_band).error;
  };
  const std::string band = "output.frequencies_hz=null";
  const Plan chosen = plan({band, "grid.cells=auto"});
  const double error = error_of(chosen);
  EXPECT_LT(error, 0.01);
  std::printf("%zu cells, error %.1e\n", chosen.cells(), error);
  try {
    EXPECT_GT(error_of(plan({band, "grid.cells=" + std::to_string(chosen.cells() * 2 / 3)})), 0.01);
  } catch (const InputError& too_few) {
    EXPECT_SAYS(too_few.what(), "per wavelength");
  }
}

INSTANTIATE_TEST_SUITE_P(Shared, ReferenceCase,
                         testing::Values("collisions", "diiid_158115_o", "diiid_158115_x",
                                         "hot_x_mode", "nstx_139034_o", "o_ramp",
                                         "oblique_field_wall", "plasma_in_absorber",
                                         "sheared_field", "tunnelling", "x_ramp"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace yeecho::tests
