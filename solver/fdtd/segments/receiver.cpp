#include "solver/fdtd/segments/receiver.hpp"

#include <algorithm>
#include <bit>

namespace yeecho::fdtd {

int power_of_two_below(double value) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(value, 1.0, 1e9))));
}

BlockFormat one_bin_format(const Plan& plan) {
  constexpr double most_bin_steps = 4096;  // The mixer of a GPU needs many bins to keep busy.
  const int bin = power_of_two_below(std::min(
      scheme::longest_bin / (plan.timeline.sample_rate * plan.schedule.dt), most_bin_steps));
  return {.equations = plan.problem.equations,
          .collisions = plan.problem.size().collisions,
          .tones = static_cast<int>(plan.experiment.waveform().tones().size()),
          .steps = bin,
          .bin_steps = bin,
          .density_update_interval = plan.schedule.density_update_interval};
}

void filter_bins(const Plan& plan, const BlockFormat& format, std::int64_t first_step,
                 std::span<const Complex> mixed, IqSamples& samples) {
  const double samples_per_step = plan.timeline.sample_rate * plan.schedule.dt;
  const auto first = static_cast<double>(first_step - plan.schedule.lead_steps);
  std::vector<Complex> areas(format.signals());
  auto next = mixed.begin();
  for (int bin = 0; bin < format.bins(); ++bin) {
    for (int point = 0; point < scheme::bin_points; ++point) {
      // The field is Re(r exp(-i phase)), so r is the slow part of twice the field times exp(i
      // phase).
      for (Complex& area : areas) area = *next++ * (2 * samples_per_step);
      const double steps =
          first + 0.5 + (bin + (1 + scheme::bin_point(point)) / 2) * format.bin_steps;
      samples.add(steps * samples_per_step, areas);
    }
  }
}

void add_samples(const IqSamples& samples, const BlockFormat& format, std::span<Channel> channels) {
  std::int64_t sample = samples.first_sample;
  for (std::span left(samples.values); !left.empty();
       left = left.subspan(format.signals()), ++sample) {
    if (sample < 0 || sample >= std::ssize(channels.front().co)) continue;
    auto value = left.begin();
    for (Channel& channel : channels) {
      channel.co[sample] += *value++;
      if (format.polarizations() == 2)
        channel.cross[sample] -= *value++;  // It lies along x × z = -y.
    }
  }
}

std::size_t complete_samples(const Plan& plan, std::int64_t steps) {
  const Timeline& timeline = plan.timeline;
  if (steps >= plan.schedule.expected_steps) return timeline.samples;
  const double whole =
      std::floor(plan.schedule.time(steps) * timeline.sample_rate) + 1 - IqReceiver::reach;
  return static_cast<std::size_t>(std::clamp(whole, 0.0, static_cast<double>(timeline.samples)));
}

}  // namespace yeecho::fdtd
