#include "solver/fdtd/plan/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "solver/core/errors.hpp"
#include "solver/signal/resampler.hpp"

namespace yeecho::fdtd {
namespace {

// The limits on one density update interval.

/// In periods of the wave. It bounds the harm of a fast event that the probing missed.
constexpr double most_periods = 100;
/// In receiver samples, so that the receiver's filter removes the lines at the update rate.
constexpr double most_samples = 0.5;
/// In radians of the density's own oscillation. Its amplitude is then right to 4e-4.
constexpr double most_density_phase = 0.1;
/// In radians of the echo's phase. The updates add spurious lines whose amplitude is this step over
/// 2 pi. They must be 60 dB down,
constexpr double most_echo_phase = 0.006;
/// unless there is only one channel, whose filter removes them.
constexpr double most_echo_phase_alone = 0.1;
/// The lines of the middle of a pulse's band fall on its ends, which are five times weaker.
constexpr double most_pulse_phase = 0.002;
/// In periods. The lines of such updates lie far above the band, so the phase needs none shorter.
constexpr double fewest_periods = 0.4;
/// In cells. A jump that crosses more at once leaves a slab of electrons that oscillate in step,
/// and that slab radiates.
constexpr double most_jump_cells = 0.5;

/// It is a power of two, so that the cases of a batch pause together.
std::int64_t density_update_interval(const Experiment& experiment, double sample_rate,
                                     const FluctuationRates& rates, double dt, double more_updates,
                                     bool jump_moves) {
  if (rates.density_rate * dt > most_density_phase) {
    throw InputError(
        experiment.plasma.fluctuations.empty() ? "plasma.displacement_m" : "plasma.fluctuations",
        fmt::format("the density changes at {:.3g} Hz or more, too fast for a time step of {:.3g} "
                    "s; check the units of its frequency, or raise grid.cells",
                    rates.density_rate / (2 * pi), dt));
  }
  const std::size_t channels = experiment.waveform().tones().size();
  const double high = experiment.band().high;
  const double most_phase = channels == 0   ? most_pulse_phase
                            : channels == 1 ? most_echo_phase_alone
                                            : most_echo_phase;
  // A mirror that moves by one cell turns the echo by 2 w dt.
  const double jump_phase = jump_moves ? most_jump_cells * 4 * pi * high * dt : HUGE_VAL;
  const double needed =
      std::min({most_periods / high, channels > 0 ? most_samples / sample_rate : HUGE_VAL,
                most_density_phase / rates.density_rate, jump_phase / rates.mirror_rate});
  const double wanted = std::min(needed, most_phase / rates.echo_rate()) / more_updates;
  const double seconds = std::min(needed, std::max(wanted, fewest_periods / high));
  return static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::max(seconds / dt, 1.0))));
}

}  // namespace

Schedule make_schedule(const Experiment& experiment, const Timeline& timeline,
                       const std::optional<FluctuationRates>& rates, double dt, double more_updates,
                       bool jump_moves) {
  const Clock clock{dt, static_cast<std::int64_t>(std::ceil(-timeline.start / dt))};
  const auto steps_to = [&](double time) -> std::int64_t {
    return clock.lead_steps + std::llround(time / dt);
  };
  std::vector<std::int64_t> snapshots(timeline.snapshots.size());
  std::ranges::transform(timeline.snapshots, snapshots.begin(), steps_to);
  return {clock, steps_to(timeline.expected_end) + Resampler::reach,
          steps_to(timeline.latest_end) + Resampler::reach,
          rates ? density_update_interval(experiment, timeline.sample_rate, *rates, dt,
                                          more_updates, jump_moves)
                : 0,
          std::move(snapshots)};
}

}  // namespace yeecho::fdtd
