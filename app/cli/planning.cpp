#include "app/cli/planning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/core/stopwatch.hpp"

namespace yeecho {
namespace {

std::string describe_ray(const Ray& ray, const Preview& seen, const Experiment& experiment) {
  const std::optional<Antenna>& antenna = experiment.antenna;
  const std::string frequency = format_si(ray.frequency, "Hz");
  if (ray.end == RayEnd::none) return frequency + " meets no cutoff and leaves the far end";
  std::string place = fmt::format("x = {:.4f} m", ray.position);
  std::vector<std::string> labels;
  if (antenna) labels.push_back(fmt::format("R = {:.4f} m", antenna->major_radius(ray.position)));
  if (const auto& psi_n = experiment.plasma.psi_n)
    labels.push_back(fmt::format("psi_n = {:.3f}", sample(*psi_n, {&ray.position, 1}).front()));
  if (!labels.empty()) place += fmt::format(" ({})", fmt::join(labels, ", "));
  if (ray.end == RayEnd::resonance) return frequency + " is absorbed at a resonance at " + place;
  const std::string delay = format_si(ray.delay, "s");
  if (ray.end == RayEnd::wall)
    return fmt::format("{} is reflected at the wall at {}, delay {}", frequency, place, delay);
  const auto [cutoff, density] = turning_of(ray, seen.polarization.mode, seen.plasma);
  return fmt::format("{} is reflected at its {}cutoff at {}, delay {}, density {:.3g} m^-3",
                     frequency,
                     cutoff == Cutoff::o       ? ""
                     : cutoff == Cutoff::right ? "right-hand "
                                               : "left-hand ",
                     place, delay, density);
}

}  // namespace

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

Quantities cutoff_columns(const Experiment& experiment, const Preview& seen) {
  std::vector<double> frequency, x, delay, radius, density;
  std::vector<std::string> kind;
  for (const Ray& ray : seen.rays) {
    const bool found = ray.end == RayEnd::cutoff;
    const auto [cutoff, there] = turning_of(ray, seen.polarization.mode, seen.plasma);
    frequency.push_back(ray.frequency);
    x.push_back(found ? ray.position : NAN);
    delay.push_back(found ? ray.delay : NAN);
    radius.push_back(found && experiment.antenna ? experiment.antenna->major_radius(ray.position)
                                                 : NAN);
    density.push_back(found ? there : NAN);
    kind.emplace_back(found ? cutoff_names[static_cast<std::size_t>(cutoff)] : "none");
  }

  return {{"frequency_hz", frequency},
          {"x_m", x},
          {"group_delay_s", delay},
          {"cutoff", kind},
          {"r_m", radius},
          {"density_m3", density}};
}

void describe_rays(const Experiment& experiment, const Preview& seen, std::size_t most,
                   const Console& console) {
  console.quantities({{"mode", name_of(seen.polarization.mode)}});
  for (const auto& [name, values] : cutoff_columns(experiment, seen))
    console.quantities({{"cutoffs." + name, values}});
  const std::string topic = fmt::format("{} mode", name_of(seen.polarization.mode));
  const std::size_t shown = std::min(seen.rays.size(), most);
  for (std::size_t i = 0; i < shown; ++i) {
    const Ray& ray = seen.rays[i == 0 ? 0 : i * (seen.rays.size() - 1) / (shown - 1)];
    console.summary(i == 0 ? topic : "", describe_ray(ray, seen, experiment));
  }
  // A first fringe needs a band that starts below this.
  const auto& [bx, by, bz] = seen.plasma.magnetic_field;
  const double wc = local_plasma(0, 0, {bx.front(), by.front(), bz.front()}).wc_size();
  if (seen.polarization.mode == Mode::x && wc > 0)
    console.summary("",
                    "the cyclotron frequency at the antenna is " + format_si(wc / (2 * pi), "Hz"),
                    {{"antenna_cyclotron_frequency_hz", wc / (2 * pi)}});
}

void describe_cyclotron_loss(const CyclotronLoss& estimate, const Console& console) {
  if (estimate.loss.empty()) return;
  console.quantities(
      {{"cyclotron.frequency_hz", estimate.frequency}, {"cyclotron.loss_db", estimate.loss}});
  const auto unknown =
      std::ranges::count_if(estimate.loss, [](double loss) { return std::isnan(loss); });
  if (unknown == std::ssize(estimate.loss))
    return console.summary("cyclotron", "the loss cannot be estimated for this wave");
  std::string text = "the estimated loss there and back is " + largest_loss(estimate);
  if (const std::string where = absorbed_frequencies(estimate); !where.empty())
    text += fmt::format("; it passes {:g} dB at {}", large_cyclotron_loss, where);
  if (unknown > 0) text += "; for a part of the band it cannot be estimated";
  console.summary("cyclotron", text);
}

}  // namespace yeecho
