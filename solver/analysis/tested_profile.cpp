#include "solver/analysis/tested_profile.hpp"

#include "solver/analysis/simulated_echo.hpp"

namespace yeecho {
namespace {

using Numbers = std::vector<double>;

// The error is made of these fractions, which make it true on a survey of random profiles:
/// of all that was done to the peeled profile,
constexpr double of_correction = 0.4;
/// of what the simulated echo fails to explain,
constexpr double of_unexplained = 0.5;
/// and of the step that this leads to.
constexpr double of_step = 0.6;
constexpr std::size_t fewest_knots = 4;

Numbers difference(Numbers a, std::span<const double> b) {
  for (std::size_t k = 0; k < a.size(); ++k) a[k] -= b[k];
  return a;
}

/// The phase that the analysis would have found in the echo of this profile.
Numbers simulated_phase(const LayerPass& pass, std::span<const Knot> knots, const Numbers& x,
                        Ending ending) {
  const Echoes& echoes = pass.echoes;
  const double lowest =
      pass.fringe ? pass.fringe->frequency : echoes.frequency[pass.places().front()];
  if (const auto& probe = echoes.probe)
    return probe->phase_of(simulated_echo(pass.front(), knots, x, probe->frequency,
                                          pass.fringe ? lowest : lowest - probe->blur, probe->blur,
                                          ending));
  const std::vector<Complex> echo =
      simulated_echo(pass.front(), knots, x, echoes.frequency, lowest, 0, ending);
  Numbers phase = echoes.phase;
  double offset = 0;
  for (const std::size_t k : pass.places()) {
    if (echo[k] != 0.0) offset = nearest_branch(std::arg(echo[k]) - phase[k], offset);
    phase[k] += offset;
  }
  return phase;
}

}  // namespace

Numbers positions_of(std::span<const Knot> knots, std::size_t count) {
  Numbers x(count);
  for (std::size_t k = 0; k < count; ++k)
    x[k] = std::isfinite(knots[k].x) || k == 0 ? knots[k].x : x[k - 1];
  return x;
}

TestedProfile tested_profile(const LayerPass& pass, std::span<const Knot> knots,
                             const Smoother& smoother, bool may_peak) {
  const std::size_t count = knots.size();
  const Numbers peeled = positions_of(knots, count);
  const Numbers first = smoother.smoothed(peeled);
  TestedProfile profile{first, Numbers(count)};
  if (count < fewest_knots) return profile;
  const auto recovered = [&](Ending ending) {
    return positions_of(
        pass.peeled(simulated_phase(pass, knots, first, ending), {.is_across = true}), count);
  };
  const Numbers again = recovered(Ending::rising);
  Numbers unexplained = difference(peeled, again);
  Numbers step = smoother.smoothed(unexplained);
  // What was simulated never falls.
  std::ranges::transform(never_falling(first), step, profile.x.begin(), std::plus());
  const Numbers corrected = smoother.envelope(difference(profile.x, peeled));
  unexplained = smoother.envelope(unexplained);
  step = smoother.envelope(step);
  // The last waves reach a little way past their cutoffs, into a plasma that is not known.
  const Numbers unseen =
      may_peak ? smoother.smoothed(difference(recovered(Ending::level), again)) : Numbers(count);
  for (std::size_t k = 0; k < count; ++k)
    profile.error[k] = std::hypot(std::hypot(of_correction * corrected[k], of_step * step[k]),
                                  of_unexplained * unexplained[k], unseen[k]);
  return profile;
}

}  // namespace yeecho
