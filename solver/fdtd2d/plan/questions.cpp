#include "solver/fdtd2d/plan/questions.hpp"

#include "solver/fdtd2d/plan/plan.hpp"
#include "solver/plasma/turbulence_field.hpp"

namespace yeecho::fdtd2d {
namespace {

/// The delay of the central ray stands for that of an echo to about this fraction.
constexpr double ray_delay_error = 0.3;

/// A shifted echo is turned by pi times its shift and its delay. This is the error of doing that
/// with the ray's delay, which costs no second frame.
double error_of_ray_delay(const Plan& plan) {
  return ray_delay_error * pi * plan.shift * plan.longest_delay;
}

}  // namespace

AntennaSolver::AntennaSolver(const Plan& plan, Answering answering, std::size_t antenna,
                             double scale)
    : FrozenSolver(plan.experiment, plan.preview, plan.numerics.tolerance / 2),
      plan_(plan),
      answering_(std::move(answering)),
      antenna_(antenna),
      scale_(scale) {}

std::vector<FrozenSolution> AntennaSolver::solve(std::span<const FrozenCase> cases, Slopes slopes,
                                                 const Progress& progress) const {
  const bool takes_ray = slopes == Slopes::rough && experiment().waveform().is_steady() &&
                         error_of_ray_delay(plan_) < plan_.numerics.tolerance / 4;
  // Turbulence has always been there. A start at t = 0 would be a kink that only dense frames
  // resolve.
  const Plasma& plasma = experiment().plasma;
  const double earliest = changes_only_by_turbulence(plasma) ? -HUGE_VAL : 0;
  const bool moves = changes(plasma);
  std::vector<Question> questions;
  questions.reserve(cases.size());
  for (const FrozenCase& one : cases)
    questions.push_back({moves ? std::max(one.time, earliest) : 0, one.frequency.real(),
                         slopes != Slopes::no && !takes_ray});

  std::vector<FrozenSolution> solutions(cases.size());
  const std::vector<Answer> answers = answering_(questions, progress);
  for (std::size_t k = 0; k < answers.size(); ++k) {
    Outgoing& echo = solutions[k].echo;
    echo.value.co = answers[k].values[antenna_] / scale_;
    echo.slope.co = takes_ray ? Complex(0, plan_.delays.at(questions[k].frequency)) * echo.value.co
                              : answers[k].slopes[antenna_] / scale_;
    solutions[k].error =
        answers[k].errors[antenna_] / scale_ + (takes_ray ? error_of_ray_delay(plan_) : 0);
  }
  return solutions;
}

std::vector<Question> first_questions(const Plan& plan) {
  std::vector<Question> asked;
  const Answering nothing = [&](std::span<const Question> questions, const Progress&) {
    asked.insert(asked.end(), questions.begin(), questions.end());
    return std::vector<Answer>();
  };
  Result unused;
  frozen::record_signals(AntennaSolver(plan, nothing, 0, 1), plan.request(), Progress(), unused);
  std::ranges::sort(asked);
  asked.erase(std::unique(asked.begin(), asked.end()), asked.end());
  return asked;
}

}  // namespace yeecho::fdtd2d
