#pragma once
// The code that makes signals from frozen plasmas knows one antenna, whose signal is about 1. So it
// is run once for each antenna, on answers that all of them share.

#include <compare>

#include "solver/signal/frozen/frozen_solver.hpp"

namespace yeecho::fdtd2d {

/// Errors are relative to an antenna's rms signal, or to this if it is more.
inline constexpr double faintest_scale = 1e-4;

/// One frequency in the plasma frozen at one moment.
struct Question {
  double time = 0;
  double frequency = 0;
  bool has_slope = false;  ///< It then takes two frames, a little above and below the frequency.

  auto operator<=>(const Question&) const = default;
};

/// What makes a frame hard for a grid.
struct Hardness {
  double periods = 0;     ///< That it took to settle.
  double tunnelling = 0;  ///< The amplitude that reaches an upper-hybrid layer.
  double roughness = 0;   ///< Of the density on the scale of the cells: summed over them,
  double sharpness = 0;   ///< and the largest. Both are relative to the cutoff's density.

  void take(const Hardness& other) {
    periods = std::max(periods, other.periods);
    tunnelling = std::max(tunnelling, other.tunnelling);
    roughness = std::max(roughness, other.roughness);
    sharpness = std::max(sharpness, other.sharpness);
  }
};

/// Each list has a value for each antenna.
struct Answer {
  std::vector<Complex> values;
  std::vector<Complex> slopes;  ///< By the angular frequency.
  std::vector<double>
      errors;  ///< Not relative. Until it is checked, this is how far it has settled.
  Hardness hardness = {};
  double last_echo = 0;  ///< When a signal last moved, in waits for the main echo.
};

using Answering = std::function<std::vector<Answer>(std::span<const Question>, const Progress&)>;

struct Plan;

/// What one antenna receives, over `scale`.
class AntennaSolver : public FrozenSolver {
 public:
  /// The plan must outlive it.
  AntennaSolver(const Plan& plan, Answering answering, std::size_t antenna, double scale);

  [[nodiscard]] std::vector<FrozenSolution> solve(std::span<const FrozenCase> cases, Slopes slopes,
                                                  const Progress& progress) const override;
  [[nodiscard]] bool takes_complex_frequencies() const override { return false; }
  /// Only the launching antenna has its phase stored.
  [[nodiscard]] double faintest_echo() const override { return antenna_ == 0 ? 0.03 : HUGE_VAL; }
  [[nodiscard]] double most_moments() const override { return 16; }

 private:
  const Plan& plan_;
  Answering answering_;
  std::size_t antenna_;
  double scale_;
};

/// What every run of this plan asks, in the order of time. Its answers may raise further questions.
std::vector<Question> first_questions(const Plan& plan);

}  // namespace yeecho::fdtd2d
