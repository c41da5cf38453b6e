#include "solver/fdtd/segments/segments.hpp"

#include <fmt/format.h>

#include <bit>

#include "solver/core/errors.hpp"
#include "solver/fdtd/segments/frame_source.hpp"
#include "solver/fdtd/segments/reached_nodes.hpp"
#include "solver/fdtd/segments/receiver.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::fdtd {
namespace {

// How "auto" chooses. Lengths are in units of a prompt tail, which each segment adds to the work.

/// No segment is shorter, so the tails add at most a quarter.
constexpr double shortest_segment = 4;
/// Segments that fill a GPU grow to this length. Then there are more of them, so that a long run
/// saves its work often.
constexpr double longest_segment = 100;
/// A run with room for fewer segments, or with fewer cell updates, gains nothing.
constexpr std::size_t fewest_segments = 4;
constexpr double fewest_updates = 1e9;
/// An H100 holds about this many nodes in its registers: O-mode, X-mode and full equations.
constexpr double resident_nodes[] = {640'000, 300'000, 170'000};
/// In single precision it holds this many times more.
constexpr double single_gain = 1.6;
/// There are also enough segments for the cores of a large host.
constexpr std::size_t many_cores = 64;
/// The count is a multiple of this, which suits most numbers of cores.
constexpr std::size_t round_count = 16;
/// A segment holds the states of its snapshots in memory, so a run with more bytes has one
/// segment, which hands them over as they come.
constexpr double most_snapshot_bytes = 3e8;

/// A chirp has at most this many zones,
constexpr std::size_t most_zones = 32;
/// each of at least this many steps, since finding one costs as much as about a thousand.
constexpr std::int64_t fewest_zone_steps = 30'000;

// The limits on a step block.

/// A tail ends only with a block, so a block is a small part of a segment,
constexpr double blocks_per_segment = 32;
/// but not so short that the host's work for each block shows.
constexpr double usual_blocks[] = {4096, 32768};
/// A lone segment may be shorter than those, and its last block should not run far past its end.
constexpr double shortest_lone_block = 512;
/// A core takes this many updates in a fraction of a second, so a stop is prompt.
constexpr double most_block_updates = 2e8;
/// No segment that a user asks for is shorter.
constexpr std::int64_t fewest_steps = 64;
/// The bins of a block hold at most this many complex numbers.
constexpr double most_mixed_values = 16384;

std::size_t rounded_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit * unit;
}

std::size_t filling_count(const Problem& problem, Precision precision) {
  const double nodes = resident_nodes[static_cast<std::size_t>(problem.equations)] *
                       (precision == Precision::single_precision ? single_gain : 1);
  return rounded_up(
      std::clamp(static_cast<std::size_t>(nodes) / problem.nodes(), many_cores, 4 * many_cores),
      round_count);
}

std::size_t automatic_count(const Segments& segments, double tail) {
  const Plan& plan = *segments.plan;
  const auto steps = static_cast<double>(plan.schedule.expected_steps);
  const auto nodes = static_cast<double>(plan.problem.nodes());
  const double snapshot_bytes =
      8 * sizeof(double) * nodes * static_cast<double>(plan.schedule.snapshot_steps.size());
  const auto room = static_cast<std::size_t>(steps / (shortest_segment * tail));
  if (room < fewest_segments || steps * nodes < fewest_updates ||
      snapshot_bytes > most_snapshot_bytes)
    return 1;
  const std::size_t starts = segments.start_times.size();
  const std::size_t wanted = std::max((segments.filling + starts - 1) / starts,
                                      static_cast<std::size_t>(steps / (longest_segment * tail)));
  const std::size_t count =
      std::min(room, starts > 1 ? wanted : rounded_up(wanted, segments.filling));
  if (starts > 1) return count;
  return count < round_count ? std::bit_floor(count) : count / round_count * round_count;
}

BlockFormat format_for(const Segments& segments) {
  const Plan& plan = *segments.plan;
  const Problem& problem = segments.problem;
  const std::int64_t interval = plan.schedule.density_update_interval;
  BlockFormat format = one_bin_format(plan);
  const double length =
      static_cast<double>(plan.schedule.expected_steps) / static_cast<double>(segments.per_start);
  const int bin = format.bin_steps;
  const double shortest = segments.count() == 1 ? shortest_lone_block : usual_blocks[0];
  const double most_bins =
      std::max(most_mixed_values / static_cast<double>(scheme::bin_points * format.signals()), 1.0);
  format.steps = power_of_two_below(std::min(
      {std::clamp(length / blocks_per_segment, shortest, usual_blocks[1]), length,
       most_block_updates / static_cast<double>(problem.nodes()), most_bins * bin,
       interval == 0 ? HUGE_VAL : static_cast<double>(FrameSource::span_updates * interval)}));
  format.bin_steps = std::min(bin, format.steps);
  return format;
}

/// What the receiver can see of the tones that are launched between two steps.
std::vector<Band> bands_launched(const Plan& plan, std::int64_t first, std::int64_t last) {
  std::vector<Band> bands;
  for (const Tone& tone : plan.experiment.waveform().tones()) {
    const auto [low, high] = std::minmax(
        {tone.frequency(plan.schedule.time(first)), tone.frequency(plan.schedule.time(last))});
    const double shift = std::min(plan.timeline.sample_rate, low / 2);
    bands.push_back({low - shift, high + shift});
  }
  return bands;
}

/// The same for the whole run. The search for cutoffs needs narrow bands, so a chirp has several.
std::vector<Band> all_bands_launched(const Plan& plan) {
  constexpr std::int64_t chirp_parts = 8;
  const std::int64_t parts = plan.experiment.waveform().is_steady() ? 1 : chirp_parts;
  const std::int64_t steps = plan.schedule.expected_steps;
  std::vector<Band> bands;
  for (std::int64_t part = 0; part < parts; ++part)
    std::ranges::copy(bands_launched(plan, part * steps / parts, (part + 1) * steps / parts),
                      std::back_inserter(bands));
  return bands;
}

std::vector<Problem> zones_of(const Segments& segments, const ReachedNodes& reached) {
  const Plan& plan = *segments.plan;
  const std::size_t count =
      std::min({most_zones, segments.per_start,
                static_cast<std::size_t>(segments.end() / fewest_zone_steps)});
  if (plan.experiment.waveform().is_steady() || count < 2) return {};
  const auto first_of = [&](std::size_t zone) {
    return (zone * segments.per_start + count - 1) / count;
  };
  std::vector<Problem> zones(count);
  for (std::size_t zone = 0; zone < count; ++zone) {
    zones[zone] = reached.part_for(bands_launched(
        plan, segments.first_step(first_of(zone)),
        segments.next_cut(first_of(zone + 1) - 1) + std::llround(segments.fade_steps)));
    if (zones[zone].nodes() > segments.problem.nodes()) zones[zone] = segments.problem;
  }
  return zones;
}

}  // namespace

std::int64_t Segments::expected_end(std::size_t index) const {
  const std::int64_t tail = std::llround(fade_steps) + shortest_tail + quiet_steps + format.steps;
  return std::min(next_cut(index) + tail, end());
}

double Segments::expected_updates() const {
  double updates = 0;
  for (std::size_t index = 0; index < count(); ++index) {
    updates += static_cast<double>(expected_end(index) - first_step(index)) *
               static_cast<double>(problem_of(index).cells);
  }
  return updates;
}

Segments cut_in_time(const Plan& plan) {
  const Experiment& experiment = plan.experiment;
  const double dt = plan.schedule.dt;
  const std::int64_t steps = plan.schedule.expected_steps;
  const double delay = longest_wait(experiment, plan.preview.longest_delay);

  Segments segments;
  segments.plan = &plan;
  segments.start_times = experiment.distinct_starts();
  segments.fade_steps = experiment.waveform().fade_time() / dt;
  segments.shortest_tail = std::llround(delay / dt);
  segments.quiet_steps = std::llround(std::max(delay, round_trip(experiment)) / dt);
  segments.filling = filling_count(plan.problem, plan.design.precision);
  const double tail =
      segments.fade_steps + static_cast<double>(segments.shortest_tail + segments.quiet_steps);
  segments.per_start = plan.numerics.time_segments.value_or(automatic_count(segments, tail));

  if (const std::int64_t most = std::max<std::int64_t>(steps / fewest_steps, 1);
      std::cmp_greater(segments.per_start, most)) {
    throw InputError(
        "time_segments",
        fmt::format("{} is too many for a run of {} steps; use at most {}, or \"auto\"",
                    segments.per_start, steps, most));
  }

  // A lone segment is short, or was asked for as a reference, so it steps every node.
  std::optional<ReachedNodes> reached;
  if (segments.count() > 1) reached.emplace(plan);
  segments.problem = reached ? reached->part_for(all_bands_launched(plan)) : plan.problem;
  segments.filling = filling_count(segments.problem, plan.design.precision);
  segments.per_start = plan.numerics.time_segments.value_or(automatic_count(segments, tail));
  segments.format = format_for(segments);
  const int block = segments.format.steps;
  segments.blocks = (steps + block - 1) / block;
  // A plasma that rings for long would make every segment step the same times again.
  const double longest =
      std::max(shortest_segment * tail,
               static_cast<double>(steps) / static_cast<double>(segments.per_start));
  segments.longest_tail = static_cast<std::int64_t>(std::ceil(longest / block)) * block;
  if (reached) segments.zones = zones_of(segments, *reached);
  if (changes(experiment.plasma)) segments.plasma = std::make_shared<const PlasmaUpdates>(plan);
  return segments;
}

}  // namespace yeecho::fdtd
