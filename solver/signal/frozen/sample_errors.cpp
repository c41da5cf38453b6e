#include "solver/signal/frozen/sample_errors.hpp"

#include <numbers>

#include "solver/signal/iq_receiver.hpp"

namespace yeecho::frozen {
namespace {

/// Beyond this oversampling, what lies at the edge aliases less and less into the passband.
constexpr double aliasing_knee = 4;

/// A change of the plasma that keeps step with the moments is invisible in them. So once in this
/// many samples, a probe solves between two moments.
constexpr std::size_t probe_spacing = 16;
/// A sample takes the second largest of this many probes, since a jump in time spoils one.
constexpr std::size_t near_probes = 4;

/// An echo with less power than this counts as if it had this much.
constexpr double faint_power = 0.01;

using Bin = MomentSpectrum::Bin;

/// A probe lies this fraction of the way from one moment to the next. No period fits those
/// fractions.
double probe_fraction(std::size_t probe) {
  return 0.1 + 0.8 * std::fmod(static_cast<double>(probe + 1) * std::numbers::phi, 1);
}

}  // namespace

SampleErrorEstimator::SampleErrorEstimator(const MomentSpectrum& spectrum, const Progress& progress)
    : spectrum_(spectrum), moments_(spectrum.moments), setup_(moments_.setup) {
  if (setup_.is_changing) solve_probes(progress);
}

/// A probe lies after this moment.
std::size_t SampleErrorEstimator::before_probe(std::size_t probe) const {
  return edge_reach + probe * probe_stride_;
}

double SampleErrorEstimator::probe_time(std::size_t probe) const {
  return std::lerp(moments_.time(before_probe(probe)), moments_.time(before_probe(probe) + 1),
                   probe_fraction(probe));
}

void SampleErrorEstimator::solve_probes(const Progress& progress) {
  const std::size_t room = moments_.count - 2 * edge_reach - 1;
  probe_stride_ = std::min(probe_spacing * moments_.oversampling, room / near_probes);
  std::vector<FrozenCase> cases;
  for (std::size_t probe = 0; probe * probe_stride_ < room; ++probe)
    moments_.ask(probe_time(probe), cases);
  probes_ = setup_.solver.solve(cases, Slopes::no, progress);
}

/// How far a probe lies from what the kept part of the moments' spectrum gives there.
double SampleErrorEstimator::miss_of(std::size_t probe, Path path, std::size_t channel) const {
  const Response found = (probes_[probe * setup_.tones.size() + channel].*path).value;
  const double launched = moments_.envelope(probe_time(probe));
  Response between{};
  for (std::size_t k = before_probe(probe) - edge_reach; k <= before_probe(probe) + edge_reach;
       ++k) {
    const double away = pi * (static_cast<double>(k) - static_cast<double>(before_probe(probe)) -
                              probe_fraction(probe));
    const double weight = moments_.envelope(moments_.time(k)) * std::sin(2 * edge_centre * away) /
                          away * std::exp(-std::pow(edge_width * away, 2));
    const Response& value = (moments_.solution(k, channel).*path).value;
    between = {between.co + weight * value.co, between.cross + weight * value.cross};
  }
  return distance(between, {launched * found.co, launched * found.cross});
}

void SampleErrorEstimator::add_probe_errors(Path path, std::size_t channel,
                                            std::span<SampleErrors> errors) const {
  std::vector<double> misses(probes_.size() / setup_.tones.size());
  for (std::size_t probe = 0; probe < misses.size(); ++probe)
    misses[probe] = miss_of(probe, path, channel);
  // A chirp's late echoes make the probes miss too, and those alias only in passing.
  const double aliased = setup_.slope == 0 ? 1 : aliased_fraction();
  for (std::size_t sample = 0; sample < moments_.stretch.count; ++sample) {
    const std::size_t before = (moments_.moment_of(sample) - edge_reach) / probe_stride_;
    std::array<double, near_probes> near{};
    std::copy_n(
        &misses[std::min(before - std::min<std::size_t>(before, 1), misses.size() - near_probes)],
        near_probes, near.begin());
    std::ranges::sort(near);
    errors[sample].aliasing = std::max(errors[sample].aliasing, aliased * near[near_probes - 2]);
  }
}

double SampleErrorEstimator::aliased_fraction() const {
  return std::min(1.0, aliasing_knee / static_cast<double>(moments_.oversampling));
}

void SampleErrorEstimator::add_aliasing(const DelayedEcho& echo, std::span<const Complex> received,
                                        std::span<const Complex> earlier,
                                        std::span<SampleErrors> errors) const {
  const std::vector<Complex> outer = spectrum_.in_time([&](std::size_t k, const Bin& bin) {
    return (1 - bin.kept) * (echo.values[k] + echo.rest[k]);
  });
  const std::size_t lag = setup_.lag();
  std::vector<double> at_edge(moments_.stretch.count + 2 * lag);
  for (std::size_t k = 0; k < at_edge.size() * moments_.oversampling; ++k) {
    double& most = at_edge[k / moments_.oversampling];
    most = std::max(most, norm(outer[moments_.margin - lag * moments_.oversampling + k]));
  }
  std::vector<double> change(at_edge.size());
  for (std::size_t k = 0; k < moments_.stretch.count; ++k)
    change[lag + k] = norm(received[moments_.moment_of(k)] - earlier[k]);

  for (std::size_t k = 0; k < moments_.stretch.count; ++k) {
    const auto near = [&](const std::vector<double>& powers) {
      return std::sqrt(std::ranges::max(std::span(powers).subspan(k, 2 * lag + 1)));
    };
    double bound = aliased_fraction() * near(at_edge);
    if (moments_.oversampling > setup_.first_oversampling) bound = std::min(bound, near(change));
    errors[k].aliasing = std::max(errors[k].aliasing, bound);
  }
}

void SampleErrorEstimator::add_solution_errors(Path path, std::size_t channel,
                                               std::span<SampleErrors> errors) const {
  for (std::size_t sample = 0; sample < moments_.stretch.count; ++sample) {
    const std::size_t first = moments_.moment_of(sample) - moments_.oversampling / 2;
    for (std::size_t k = first; k < first + moments_.oversampling; ++k)
      errors[sample].mesh.take(moments_.at(k, channel, moments_.solution(k, channel).error));
  }
  if (setup_.is_changing) add_probe_errors(path, channel, errors);
}

void SampleErrorEstimator::add_filtered_out(const DelayedEcho& echo, std::size_t channel,
                                            std::span<SampleErrors> errors) const {
  // The beats of a ringing have no bound, but grow fainter. So their loss is what a receiver of
  // twice the rate would add.
  const bool of_beats = setup_.has_only_beats();
  const std::vector<Complex> lost = spectrum_.in_time([&](std::size_t k, const Bin& bin) {
    if (!of_beats) return (1 - bin.kept * bin.gain) * echo.values[k];
    const double wider = IqReceiver::gain(bin.offset / (2 * setup_.rate));
    if (wider == 0) return Complex();
    return (wider - bin.gain) * bin.kept * echo.values[k] *
           delay_factor(moments_, {.per_hertz = 1 / setup_.tones[channel].rate}, bin.offset);
  });
  for (std::size_t sample = 0; sample < moments_.stretch.count; ++sample) {
    const std::size_t moment = moments_.moment_of(sample);
    // Until then, only frequencies before the band can beat so fast, and no one asked for those.
    if (of_beats && moments_.time(moment) * setup_.slope < setup_.rate / 2) continue;
    errors[sample].filtered_out.take(moments_.at(moment, channel, std::sqrt(norm(lost[moment]))));
  }
}

void SampleErrorEstimator::add_delaying_errors(const DelayedEcho& echo,
                                               std::span<const Complex> received,
                                               std::size_t channel,
                                               std::span<SampleErrors> errors) const {
  const std::vector<Complex> first_order =
      spectrum_.in_time([&](std::size_t k, const Bin&) { return echo.rest[k] * echo.factor[k]; });

  // A faint part of the echo that is off the line turns by far more than its effect on the whole
  // shows. The second derivatives in time single out the part that changes, and tell how far off it
  // is. The line itself takes a Doppler shift for a delay.
  const std::vector<Complex> bent = spectrum_.in_time([&](std::size_t k, const Bin& bin) {
    return std::pow(pi * bin.offset, 2) * echo.values[k] * echo.factor[k];
  });
  const std::vector<Complex> bent_late = spectrum_.in_time([&](std::size_t k, const Bin& bin) {
    return pi * bin.offset * echo.rest[k] * echo.factor[k];
  });
  const double off_the_line = std::max(
      std::sqrt(spectrum_.most_power(bent_late) / std::max(spectrum_.most_power(bent), 1e-300)),
      std::abs(echo.delay.per_hertz) * setup_.shift);

  for (std::size_t sample = 0; sample < moments_.stretch.count; ++sample) {
    const std::size_t moment = moments_.moment_of(sample);
    // What is left out of exp(ix) is under x²/2, and under x + 2.
    const double first = std::sqrt(norm(first_order[moment]));
    const double size =
        std::sqrt(std::max(norm(received[moment] - first_order[moment]), faint_power));
    const double second =
        std::max(first * first / size, off_the_line * std::sqrt(norm(bent_late[moment]))) / 2;
    errors[sample].delaying.take(moments_.at(moment, channel, std::min(second, first + 2 * size)));
  }
}

}  // namespace yeecho::frozen
