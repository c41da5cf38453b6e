#pragma once
// The steps from a config to a run that several subcommands take and report alike.

#include <future>
#include <memory>
#include <string>

#include "app/cli/console.hpp"
#include "io/config/planning.hpp"
#include "solver/fdtd/backends/choose.hpp"
#include "solver/frequency/backend.hpp"

namespace yeecho {

/// plan_case, with the config's name before an error.
CasePlan plan_config(const Config& config, const std::string& name, Precision precision);

/// The chosen backend, having said why `auto` chose it.
template <class Backend>
std::unique_ptr<Backend> announce(Choice<Backend> choice, const Console& console) {
  if (!choice.reason.empty())
    console.note("auto chose " + choice.backend->name() + ": " + choice.reason);
  return std::move(choice.backend);
}

/// A GPU takes a good part of a second to start, so it does that while a run is planned.
class StartingBackend {
 public:
  StartingBackend(const BackendRequest& request, Solver solver);

  /// The backend of the plan's solver, announced. It can be taken once.
  std::unique_ptr<fdtd::Backend> take(const fdtd::Plan& plan, const Console& console);
  std::unique_ptr<frequency::Backend> take(const frequency::Plan& plan, const Console& console);

 private:
  BackendRequest request_;
  std::future<Choice<fdtd::Backend>> choice_;
};

/// "frequency domain, a tilted plane wave; it writes no /echo or /snapshots"
std::string describe_solver(const frequency::Plan& plan);

/// "21203 cells of 50 µm over 1.06 m, order 4, O-mode equations"
std::string describe_grid(const fdtd::Plan& plan);

/// "64 time segments", or for a burst, "8 chirps of 4 time segments"
std::string describe_segments(const fdtd::Plan& plan, std::size_t per_start);

/// fine_preview, with the config's name before an error.
Preview preview_config(const Config& config, const std::string& name);

/// Lines such as "50 GHz is reflected at its cutoff at x = 0.3012 m, delay 2.4 ns", for up to
/// `most` frequencies spread over the band.
void describe_rays(const Config& config, const std::string& name, std::size_t most,
                   const Console& console);

/// Nothing for a plasma that is cold or has no field.
void describe_cyclotron_loss(const CyclotronLoss& estimate, const Console& console);

/// "cuda (NVIDIA H100), double precision"
std::string describe_backend(const fdtd::Backend& backend);
std::string describe_backend(const frequency::Backend& backend);

}  // namespace yeecho
