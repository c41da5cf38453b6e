#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/planning.hpp"
#include "app/cli/rays.hpp"
#include "io/hdf5/result_variables.hpp"
#include "solver/core/stopwatch.hpp"

namespace yeecho {
namespace {

/// Empty unless the source is a chirp.
std::string describe_beat(const Experiment& experiment, const RayReport& seen,
                          const Console& console) {
  const std::vector<Tone> tones = experiment.waveform().tones();
  if (tones.empty() || tones.front().rate == 0) return "";
  const auto [least, most] = std::ranges::minmax(seen.delays);
  const double slope = std::abs(tones.front().rate);
  console.quantities({{"receiver.beat_hz", std::vector{slope * least, slope * most}}});
  return fmt::format("; the beat frequency is {} to {}", format_si(slope * least, "Hz"),
                     format_si(slope * most, "Hz"));
}

void check_case(const Config& config, const BackendRequest& request, const Console& console) {
  const Experiment& experiment = config.experiment;
  const auto plan = plan_case(config, request.precision);
  const Cost cost = plan->cost();
  const double bytes = output_bytes(experiment, cost);
  require_within_limit("output", bytes, smaller_advice(cost));
  console.warn(plan->warnings);
  const Stopwatch starting;
  const auto engine =
      take_engine(config.solver->start(request), {*plan, cost.core_seconds}, console);
  double seconds = starting.seconds();

  console.quantities({{"solver", std::string(config.solver->name())}});
  console.summary(plan->describe());
  const RayReport seen = report_rays(experiment);
  describe_receiver(*plan, describe_beat(experiment, seen, console), console);
  describe_rays(seen, 5, console);
  describe_electrons(*plan, console);
  seconds += engine->predict_seconds(*plan, 1);
  const Hardware hardware = engine->hardware();
  console.summary(
      "cost",
      fmt::format("{:.3g} {}, about {} on {}", cost.work, cost.work_unit, format_duration(seconds),
                  describe_hardware(*engine, plan->precision())),
      {{"work", cost.work},
       {"work_unit", cost.work_unit},
       {"predicted_seconds", seconds},
       {"backend", hardware.backend},
       {"device", hardware.device},
       {"precision", name_of(precision_of(*engine, plan->precision()))}});
  suggest_cheaper_solver(config, 1, seconds, request, console);
  console.summary("output", "about " + format_bytes(bytes), {{"output_bytes", bytes}});
}

}  // namespace

Exit print_kind(const CaseOptions& options, const Console& console) {
  const ConfigFile file = options.read();
  const Config first = file.at(0);
  const bool may_be_cut = first.solver->may_cut_in_time({first.experiment, first.numerics});
  const std::string kind = file.is_sweep() ? "sweep" : may_be_cut ? "run" : "unbroken run";
  console.quantities({{"kind", kind}});
  if (!console.is_json()) fmt::print("{}\n", kind);
  return Exit::done;
}

Exit check_command(const CaseOptions& options, Console console) {
  const ConfigFile file = options.read();
  console.ignore(file.at(0).ignored_warnings);
  if (file.is_sweep()) return check_sweep(file, options.backend, console);
  const Config config = file.single();
  naming(file.name(), [&] { check_case(config, options.backend, console); });
  return Exit::done;
}

}  // namespace yeecho
