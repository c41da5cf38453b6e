#include "app/cli/planning.hpp"

#include <fmt/format.h>

#include "solver/core/stopwatch.hpp"

namespace yeecho {

std::unique_ptr<Engine> take_engine(const StartingEngine& starting, const Workload& work,
                                    const Console& console) {
  auto [engine, reason] = starting(work);
  if (!reason.empty()) console.note("auto chose " + engine->hardware().backend + ": " + reason);
  return std::move(engine);
}

std::string describe_hardware(const Engine& engine, std::optional<Precision> precision) {
  const Hardware hardware = engine.hardware();
  return fmt::format("{} ({}), {} precision", hardware.backend, hardware.device,
                     name_of(precision.value_or(hardware.precision)));
}

void suggest_cheaper_solver(Config config, double cases, double seconds,
                            const BackendRequest& request, const Console& console) {
  constexpr double several = 3;
  constexpr double shortest = 0.5;  // A shorter job is not worth timing another solver.
  const Solver* const chosen = config.solver;
  for (const Solver* other : solvers()) {
    if (other == chosen || other->dimensions() != chosen->dimensions() || seconds < shortest)
      continue;
    config.solver = other;
    try {
      const auto plan = plan_case(config, request.precision);
      const Cost cost = plan->cost();
      if (cost.model_error > config.numerics.tolerance) continue;
      const Stopwatch starting;
      const auto engine = other->start(request)({*plan, cases * cost.core_seconds}).backend;
      const double start = starting.seconds();
      const double cheaper = start + cases * engine->predict_seconds(*plan, 1);
      if (several * cheaper > seconds) continue;
      console.summary(
          "cheaper",
          fmt::format(R"("solver": "{}" would take about {}: {})", other->name(),
                      format_duration(cheaper), plan->describe().front().text),
          {{"cheaper.solver", std::string(other->name())}, {"cheaper.predicted_seconds", cheaper}});
    } catch (const Error&) {
      continue;  // That solver does not take this case, or this hardware.
    }
  }
}

void describe_cyclotron_loss(const CyclotronLoss& estimate, const Console& console) {
  if (estimate.loss.empty()) return;
  console.quantities(
      {{"cyclotron.frequency_hz", estimate.frequency}, {"cyclotron.loss_db", estimate.loss}});
  const auto unknown =
      std::ranges::count_if(estimate.loss, [](double loss) { return std::isnan(loss); });
  if (unknown == std::ssize(estimate.loss))
    return console.summary("cyclotron",
                           "the loss is not estimated, since that needs one mode that is not "
                           "tilted, runs across the field and misses the X mode's fundamental");
  std::string text = "the estimated loss there and back is " + largest_loss(estimate);
  if (const std::string where = absorbed_frequencies(estimate); !where.empty())
    text += fmt::format("; it passes {:g} dB at {}", large_cyclotron_loss, where);
  if (unknown > 0) text += "; for a part of the band it cannot be estimated";
  console.summary("cyclotron", text);
}

}  // namespace yeecho
