#include "app/cli/planning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/core/errors.hpp"
#include "solver/core/threads.hpp"
#include "solver/fdtd/plan/exact_pulse.hpp"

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

CasePlan plan_config(const Config& config, const std::string& name, Precision precision) {
  return naming(name, [&] { return plan_case(config, precision); });
}

Preview preview_config(const Config& config, const std::string& name) {
  return naming(name, [&] { return fine_preview(config.experiment); });
}

StartingBackend::StartingBackend(const BackendRequest& request, Solver solver) : request_(request) {
  const bool may_be_gpu =
      request.kind == BackendKind::cuda || request.kind == BackendKind::automatic;
  if (may_be_gpu && solver == Solver::fdtd)
    choice_ = in_background_if_possible([request] { return fdtd::choose_backend(request); });
}

std::unique_ptr<fdtd::Backend> StartingBackend::take(const fdtd::Plan& plan,
                                                     const Console& console) {
  if (!choice_.valid()) return announce(fdtd::choose_backend(request_), console);
  const auto is_starting = [&](double) {
    return choice_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
  };
  try {
    // The host has nothing else to do until then, so it solves for the self-check.
    if (plan.exact) exact_reflection(plan, 1, Progress(is_starting));
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the self-check solves it instead.
  }
  return announce(choice_.get(), console);
}

std::unique_ptr<frequency::Backend> StartingBackend::take(const frequency::Plan& plan,
                                                          const Console& console) {
  return announce(frequency::choose_backend(request_, plan.core_seconds), console);
}

std::string describe_solver(const frequency::Plan& plan) {
  const Source& source = plan.experiment.source;
  return fmt::format("frequency domain, a {}{}; it writes no /echo or /snapshots",
                     source.direction.is_tilted() ? "tilted " : "",
                     source.waist ? "Gaussian beam" : "plane wave");
}

std::string describe_grid(const fdtd::Plan& plan) {
  const Equations type = plan.problem.equations;
  return fmt::format("{} cells of {} over {:g} m, order {}, {} equations", plan.cells(),
                     format_si(plan.dx(), "m"), plan.experiment.length, plan.options.order,
                     type == Equations::o_mode   ? "O-mode"
                     : type == Equations::x_mode ? "X-mode"
                                                 : "full");
}

std::string describe_segments(const fdtd::Plan& plan, std::size_t per_start) {
  const std::size_t chirps = plan.experiment.waveform().start_times().size();
  return fmt::format("{}{} time segment{}", chirps > 1 ? fmt::format("{} chirps of ", chirps) : "",
                     per_start, per_start == 1 ? "" : "s");
}

void describe_rays(const Config& config, const std::string& name, std::size_t most,
                   const Console& console) {
  const Preview seen = preview_config(config, name);
  const std::string topic = fmt::format("{} mode", name_of(seen.polarization.mode));
  const std::size_t shown = std::min(seen.rays.size(), most);
  for (std::size_t i = 0; i < shown; ++i) {
    const Ray& ray = seen.rays[i == 0 ? 0 : i * (seen.rays.size() - 1) / (shown - 1)];
    console.summary(i == 0 ? topic : "", describe_ray(ray, seen, config.experiment));
  }
  // A first fringe needs a band that starts below this.
  const auto& [bx, by, bz] = seen.plasma.magnetic_field;
  const double wc = local_plasma(0, 0, {bx.front(), by.front(), bz.front()}).wc_size();
  if (seen.polarization.mode == Mode::x && wc > 0)
    console.summary("",
                    "the cyclotron frequency at the antenna is " + format_si(wc / (2 * pi), "Hz"));
}

void describe_cyclotron_loss(const CyclotronLoss& estimate, const Console& console) {
  if (estimate.loss.empty()) return;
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

std::string describe_backend(const fdtd::Backend& backend) {
  return fmt::format("{} ({}), {} precision", backend.name(), backend.device(),
                     name_of(backend.precision()));
}

std::string describe_backend(const frequency::Backend& backend) {
  return fmt::format("{} ({}), double precision", backend.name(), backend.device());
}

}  // namespace yeecho
