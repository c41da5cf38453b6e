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

Precision precision_of(const Engine& engine, std::optional<Precision> planned) {
  const Precision own = engine.hardware().precision;
  return own == Precision::automatic ? planned.value_or(own) : own;
}

std::string describe_hardware(const Engine& engine, std::optional<Precision> precision) {
  const Hardware hardware = engine.hardware();
  const Precision used = precision_of(engine, precision);
  return fmt::format("{} ({}), {} precision", hardware.backend, hardware.device,
                     used == Precision::automatic ? "single and double" : name_of(used));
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

void describe_electrons(const CasePlan& plan, const Console& console) {
  if (!plan.hot) return;
  const ElectronModel model = plan.experiment().plasma.electrons.model;
  const std::string& alone = plan.hot->mass_alone();
  console.summary("electrons",
                  model == ElectronModel::mazzucato ? "Mazzucato's mass, without absorption"
                  : alone.empty()                   ? "relativistic"
                                  : "relativistic, but with the mass alone at " + alone,
                  {{"electrons", name_of(model)}});
  const CyclotronLoss& found = plan.hot->cyclotron();
  if (found.loss.empty()) return;
  console.quantities({{"cyclotron.frequency_hz", found.frequency},
                      {"cyclotron.loss_db", found.loss},
                      {"cyclotron.mass_alone",
                       std::vector<double>(found.mass_alone.begin(), found.mass_alone.end())}});
  if (std::ranges::count(found.mass_alone, 0) == 0) return;
  std::string text = "the loss there and back is " + largest_loss(found);
  if (const std::string where = absorbed_frequencies(found); !where.empty())
    text += fmt::format("; it passes {:g} dB at {}", large_cyclotron_loss, where);
  console.summary("cyclotron", text);
}

}  // namespace yeecho
