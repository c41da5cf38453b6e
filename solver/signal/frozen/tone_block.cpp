#include "solver/signal/frozen/tone_block.hpp"

#include <ranges>

#include "solver/signal/frozen/tone_freezing.hpp"

namespace yeecho::frozen {
namespace {

bool is_dark(const Moments& moments, Path path, std::size_t channel, Component component) {
  return std::ranges::all_of(std::views::iota(std::size_t{0}, moments.count), [&](std::size_t k) {
    return (moments.solution(k, channel).*path).value.*component == 0.0;
  });
}

}  // namespace

void solve_block(const ToneSetup& setup, const Stretch& stretch, std::size_t oversampling,
                 const Progress& progress, const BlockTarget& target) {
  const Moments moments(setup, stretch, oversampling, progress);
  const MomentSpectrum spectrum(moments);
  const SampleErrorEstimator estimator(spectrum, progress.part(1, 1));

  const auto receive = [&](Path path, std::size_t index, Channel& channel) {
    const Delay delay = typical_delay(moments, path, index);
    for (const auto& [component, all] :
         {std::pair(&Response::co, &channel.co), std::pair(&Response::cross, &channel.cross)}) {
      if (is_dark(moments, path, index, component)) continue;
      const std::span samples = std::span(*all).subspan(target.place, stretch.count);
      const DelayedEcho echo = delayed_echo(spectrum, path, index, component, delay);
      const std::vector<Complex> received = spectrum.in_time([&](std::size_t k, const auto&) {
        return (echo.values[k] + echo.rest[k]) * echo.factor[k];
      });
      estimator.add_aliasing(echo, received, samples, target.errors);
      estimator.add_filtered_out(echo, index, target.errors);
      if (setup.is_changing) estimator.add_delaying_errors(echo, received, index, target.errors);
      for (std::size_t k = 0; k < stretch.count; ++k) samples[k] = received[moments.moment_of(k)];
    }
    estimator.add_solution_errors(path, index, target.errors);
    if (!setup.is_changing) return;
    const std::vector<double> freezing =
        tone_freezing(spectrum, path, index, delay.mean, progress.part(1, 1));
    for (std::size_t k = 0; k < stretch.count; ++k)
      target.errors[k].freezing.take(moments.at(moments.moment_of(k), index, freezing[k]));
  };
  for (std::size_t index = 0; index < setup.tones.size(); ++index) {
    receive(&FrozenSolution::echo, index, target.reception.channels[index]);
    if (target.transmission)
      receive(&FrozenSolution::through, index, target.transmission->channels[index]);
  }
}

}  // namespace yeecho::frozen
