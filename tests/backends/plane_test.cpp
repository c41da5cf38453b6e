// The backends of two dimensions against the reference, and their guards.

#include <random>

#include "solver/fdtd2d/run/simulate.hpp"
#include "tests/support/runs.hpp"

namespace yeecho::tests {
namespace {

using Heard = std::vector<Complex>;

/// A rough plasma up to the wall, on a grid whose sizes fit no strip or chunk.
struct RoughFrame {
  RoughFrame(Mode mode, unsigned seed, int rows = 83, int columns = 112)
      : grid{.mode = mode,
             .cell = 7e-4,
             .aspect = 1.3,
             .rows = rows,
             .columns = columns,
             .first_x = -0.014,
             .first_y = -4.55e-4 * columns,
             .front = 11,
             .back = seed % 2 == 0 ? 0 : 9,
             .side = 13} {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> part(0, 0.1);
    for (std::size_t at = 0; at < grid.size(); ++at) {
      const bool has_plasma = static_cast<int>(at / columns) >= grid.first_plasma_row();
      medium.x.push_back(has_plasma ? 0.1 + part(random) : 0);
      medium.y.push_back(part(random) - 0.5);
      medium.z.push_back(part(random) / 10);
    }
    const Beam beam{.y = 0.01, .elevation = 0.3, .waist = 0.02};
    frame.emplace(grid,
                  std::make_shared<fdtd2d::Antennas>(grid, 6e10 + seed * 1e8, std::span(&beam, 1)),
                  medium, 2 * fdtd2d::round_unit);
  }

  fdtd2d::Grid grid;
  fdtd2d::Medium medium;
  std::optional<fdtd2d::Frame> frame;
};

/// What the first frame's listening row heard in two advances, and then its electric field.
Heard stepped(const fdtd2d::Backend& backend, Precision precision,
              const std::vector<const RoughFrame*>& frames, fdtd2d::Sharing sharing = {}) {
  const auto stepper = backend.stepper(precision, sharing);
  std::vector<std::unique_ptr<fdtd2d::Fields>> fields;
  std::vector<fdtd2d::Fields*> batch;
  batch.reserve(frames.size());
  for (const RoughFrame* one : frames)
    batch.push_back(fields.emplace_back(stepper->load(*one->frame, one->medium)).get());
  Heard all = stepper->advance(batch, 5).front();
  std::ranges::copy(stepper->advance(batch, 4).front(), std::back_inserter(all));
  for (const std::vector<double>& plane : fields.front()->electric())
    all.insert(all.end(), plane.begin(), plane.end());
  return all;
}

void expect_as_reference(const fdtd2d::Backend& backend) {
  for (const Mode mode : {Mode::o, Mode::x}) {
    for (const unsigned seed : {0, 1}) {
      const RoughFrame rough(mode, seed);
      const Heard expected =
          stepped(*fdtd2d::make_reference_backend(), Precision::double_precision, {&rough});
      const double size =
          std::abs(std::ranges::max(expected, {}, [](Complex value) { return std::abs(value); }));
      ASSERT_GT(size, 0.1);
      // Each of 432 steps rounds by a few units of the last place, and those errors may add up.
      for (const auto& [precision, rounding] : {std::pair(Precision::single_precision, 1e-4),
                                                std::pair(Precision::double_precision, 2e-13)}) {
        const Heard found = stepped(backend, precision, {&rough});
        ASSERT_EQ(found.size(), expected.size());
        for (std::size_t k = 0; k < found.size(); ++k)
          ASSERT_LT(std::abs(found[k] - expected[k]), rounding * size)
              << name_of(mode) << " " << seed << " " << k;
      }
    }
  }
}

TEST(PlaneCpuSlow, EqualsTheReference) { expect_as_reference(*fdtd2d::make_cpu_backend()); }

TEST(PlaneCpu, VectorWidthsAndThreadsChangeNoBit) {
  for (const Mode mode : {Mode::o, Mode::x}) {
    const RoughFrame rough(mode, 0, 200, 32);
    const Heard expected =
        stepped(*fdtd2d::make_cpu_backend(), Precision::single_precision, {&rough}, {.threads = 3});
    for (const VectorPath path : usable_vector_paths())
      EXPECT_EQ(stepped(*fdtd2d::make_cpu_backend(path), Precision::single_precision, {&rough}),
                expected)
          << name_of(path);
  }
}

class CudaPlane : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string reason = why_no_gpu(); !reason.empty()) GTEST_SKIP() << reason;
  }
};

TEST_F(CudaPlane, EqualsTheReference) { expect_as_reference(*fdtd2d::make_cuda_backend(0)); }

// Every kernel for one round, which is short enough for a search for races.
TEST_F(CudaPlane, OneRoundEqualsTheReference) {
  for (const Mode mode : {Mode::o, Mode::x}) {
    const RoughFrame rough(mode, 1, 50, 48);
    const auto heard = [&](const fdtd2d::Backend& backend, Precision precision) {
      const auto stepper = backend.stepper(precision, {});
      const auto fields = stepper->load(*rough.frame, rough.medium);
      std::ignore = stepper->advance(std::array{fields.get()}, 1);
      return fields->electric().back();
    };
    const std::vector<double> expected =
        heard(*fdtd2d::make_reference_backend(), Precision::double_precision);
    const double size = std::ranges::max(expected);
    ASSERT_GT(size, 0);
    for (const Precision precision : {Precision::single_precision, Precision::double_precision}) {
      const std::vector<double> found = heard(*fdtd2d::make_cuda_backend(0), precision);
      for (std::size_t k = 0; k < found.size(); ++k)
        ASSERT_NEAR(found[k], expected[k], 1e-4 * size);  // As above.
    }
  }
}

TEST_F(CudaPlane, BatchesAndChunksChangeNoBit) {
  const auto backend = fdtd2d::make_cuda_backend(0);
  for (const Mode mode : {Mode::o, Mode::x}) {
    const RoughFrame rough(mode, 0);
    const RoughFrame other(mode, 1, 60, 48);
    for (const Precision precision : {Precision::single_precision, Precision::double_precision}) {
      // So many steppers leave each the room for whole strips only.
      EXPECT_EQ(stepped(*backend, precision, {&rough, &other, &rough}, {.steppers = 10'000}),
                stepped(*backend, precision, {&rough}));
    }
  }
}

/// The cpu backend, with each value that it hears multiplied by a factor of its grid.
class DistortingBackend : public fdtd2d::Backend {
 public:
  using Factor = std::function<double(const fdtd2d::Grid&)>;
  explicit DistortingBackend(Factor factor) : factor_(std::move(factor)) {}

  [[nodiscard]] std::string name() const override { return "faulty"; }
  [[nodiscard]] std::string device() const override { return "the faulty card"; }
  [[nodiscard]] std::unique_ptr<fdtd2d::Stepper> stepper(Precision precision,
                                                         fdtd2d::Sharing sharing) const override {
    return std::make_unique<DistortingStepper>(
        fdtd2d::make_cpu_backend()->stepper(precision, sharing), factor_);
  }

 private:
  struct DistortingStepper : fdtd2d::Stepper {
    DistortingStepper(std::unique_ptr<fdtd2d::Stepper> stepper, Factor by)
        : inner(std::move(stepper)), factor(std::move(by)) {}
    std::unique_ptr<fdtd2d::Fields> load(const fdtd2d::Frame& frame,
                                         const fdtd2d::Medium& medium) override {
      return inner->load(frame, medium);
    }
    std::vector<Heard> step(std::span<fdtd2d::Fields* const> batch, int rounds) override {
      std::vector<Heard> heard = inner->advance(batch, rounds);
      for (std::size_t k = 0; k < batch.size(); ++k) {
        batch[k]->rounds -= rounds;
        for (Complex& value : heard[k]) value *= factor(*batch[k]->frame.grid);
      }
      return heard;
    }

    std::unique_ptr<fdtd2d::Stepper> inner;
    Factor factor;
  };

  Factor factor_;
};

TEST(PlaneGuards, NoRunEndsWellInZerosOrNaN) {
  const char* text = R"json({"solver": "fdtd2d", "grid": {"length_m": 0.04}, "duration_s": 1e-6,
    "plasma": {"density_m3": "7e18 * (1 + tanh((x - 0.025) / 0.005))"},
    "source": {"type": "cw", "frequency_hz": 25e9, "waist_m": 0.015}})json";
  const Config config = ConfigFile(text, "case.json", "", {}, {}).single();
  const fdtd2d::Plan plan(config.experiment, config.numerics, Precision::automatic);
  const auto failure = [&](double factor) {
    const Result result = fdtd2d::simulate(
        plan, DistortingBackend([=](const auto&) { return factor; }), 1, nullptr, {}, Progress());
    return result.failure ? std::string(result.failure->what()) : name_of(result.status);
  };
  EXPECT_EQ(failure(1), "complete");
  EXPECT_SAYS(failure(0), "stayed at zero");
  EXPECT_SAYS(failure(NAN), "no longer finite");
}

TEST(PlaneGuards, TheSelfTestSeesASmallError) {
  EXPECT_NO_THROW(fdtd2d::self_test(DistortingBackend([](const auto&) { return 1; })));
  for (const Mode mode : {Mode::o, Mode::x}) {
    const DistortingBackend faulty(
        [=](const fdtd2d::Grid& grid) { return grid.mode == mode ? 1 + 1e-7 : 1; });
    EXPECT_THROW(fdtd2d::self_test(faulty), RunError);
  }
}

}  // namespace
}  // namespace yeecho::tests
