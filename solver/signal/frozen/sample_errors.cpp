#include "solver/signal/frozen/sample_errors.hpp"

#include <numbers>
#include <numeric>

#include "solver/signal/sampling.hpp"

namespace yeecho::frozen {
namespace {

/// Beyond this oversampling, what lies at the edge aliases less and less into the passband.
constexpr double aliasing_knee = 4;

/// A change of the plasma that keeps step with the moments is invisible in them. So once in this
/// many samples, a probe solves between two moments.
constexpr std::size_t probe_spacing = 16;
/// A sample takes the second largest of this many probes, since a jump in time spoils one.
constexpr std::size_t near_probes = 4;

/// Freezing is taken to cause at most this many times the change of the response during one delay.
constexpr double change_margin = 2;

/// That change is sought at frequencies that lie this fraction apart.
constexpr double change_spacing = 0.1;

/// A probe lies this fraction of the way from one moment to the next. No period fits those
/// fractions.
double probe_fraction(std::size_t probe) {
  return 0.1 + 0.8 * std::fmod(static_cast<double>(probe + 1) * std::numbers::phi, 1);
}

}  // namespace

SampleErrorEstimator::SampleErrorEstimator(const Moments& moments, const Progress& progress)
    : moments_(moments), setup_(moments.setup), progress_(progress) {
  if (setup_.is_changing) solve_probes();
}

/// A probe lies after this moment.
std::size_t SampleErrorEstimator::before_probe(std::size_t probe) const {
  return edge_reach + probe * probe_stride_;
}

double SampleErrorEstimator::probe_time(std::size_t probe) const {
  return std::lerp(moments_.time(before_probe(probe)), moments_.time(before_probe(probe) + 1),
                   probe_fraction(probe));
}

void SampleErrorEstimator::solve_probes() {
  const std::size_t room = moments_.count - 2 * edge_reach - 1;
  probe_stride_ = std::min(probe_spacing * moments_.oversampling, room / near_probes);
  std::vector<FrozenCase> cases;
  for (std::size_t probe = 0; probe * probe_stride_ < room; ++probe)
    moments_.ask(probe_time(probe), cases);
  probes_ = setup_.solver.solve(cases, Slopes::no, progress_);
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

void SampleErrorEstimator::add_aliasing(std::span<const Complex> received,
                                        std::span<const Complex> outer,
                                        std::span<const Complex> earlier,
                                        std::span<SampleErrors> errors) const {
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

void SampleErrorEstimator::add_errors(Path path, std::size_t channel, double delay,
                                      std::span<SampleErrors> errors) const {
  // The bend is taken across the delay itself, if the moments are closer than that.
  const double moments = delay / 2 * setup_.rate * static_cast<double>(moments_.oversampling);
  const std::size_t stride = std::max<std::size_t>(static_cast<std::size_t>(moments), 1);
  const double strides = moments / static_cast<double>(stride);
  const Tone& tone = setup_.tones[channel];
  const auto value = [&](std::size_t k) { return (moments_.solution(k, channel).*path).value; };
  std::vector<double> estimates(moments_.stretch.count);
  for (std::size_t sample = 0; sample < moments_.stretch.count; ++sample) {
    const std::size_t first = moments_.moment_of(sample) - moments_.oversampling / 2;
    // The filter averages over about one sample.
    double freezing = 0;
    for (std::size_t k = first; k < first + moments_.oversampling; ++k) {
      errors[sample].mesh.take(moments_.at(k, channel, moments_.solution(k, channel).error));
      if (!setup_.is_changing) continue;
      freezing += strides * strides * bend(value(k - stride), value(k), value(k + stride));
      // A wave that goes through passes each place once, so a drift does not cancel. A chirp's
      // own beat hides that drift.
      if (path == &FrozenSolution::through && tone.rate == 0)
        freezing += strides * distance(value(k), value(k + stride));
    }
    estimates[sample] = std::min(2.0, freezing / static_cast<double>(moments_.oversampling));
  }
  if (setup_.is_changing && tone.rate != 0) bound_by_change(path, channel, delay, estimates);
  for (std::size_t sample = 0; sample < moments_.stretch.count; ++sample)
    errors[sample].freezing.take(
        moments_.at(moments_.moment_of(sample), channel, estimates[sample]));
  if (setup_.is_changing) add_probe_errors(path, channel, errors);
}

/// Along a chirp the response also bends with the frequency, as at a first fringe, and that is no
/// error. So a large estimate is held to what the plasma alone changes during the echo, at
/// each of the frequencies that the receiver still hears.
void SampleErrorEstimator::bound_by_change(Path path, std::size_t channel, double delay,
                                           std::vector<double>& estimates) const {
  const Tone& tone = setup_.tones[channel];
  const double spacing = change_spacing * tone.start / setup_.slope;
  const double oldest = longest_wait(setup_.solver.experiment(), setup_.latest_heard());
  const std::size_t ages = 1 + static_cast<std::size_t>(oldest / spacing);
  const auto lower = [&](const std::vector<std::size_t>& samples) {
    std::vector<FrozenCase> cases;
    for (const std::size_t sample : samples) {
      double longest = delay;
      for (std::size_t k = moments_.moment_of(sample) - moments_.oversampling;
           k <= moments_.moment_of(sample) + moments_.oversampling; ++k)
        longest = std::max(longest, std::abs((moments_.solution(k, channel).*path).group_delay()));
      const double now = moments_.time(moments_.moment_of(sample));
      for (std::size_t k = 0; k < ages; ++k) {
        const double age = static_cast<double>(k) * spacing;
        const double span = std::max(longest, age);
        // The plasma before t = 0 stands still, and that after the margin need not be valid.
        const double from = std::max(now - span, -moments_.stretch.start);
        const double to = std::min(from + span, moments_.time(moments_.count - 1));
        for (const double when : {from, std::midpoint(from, to), to})
          cases.push_back({moments_.frequency(tone, now - age), moments_.stretch.start + when});
      }
    }
    const std::vector<FrozenSolution> found = setup_.solver.solve(cases, Slopes::no, progress_);
    const auto change = [&](std::size_t k) {
      return distance((found[k].*path).value, (found[k + 1].*path).value);
    };
    for (std::size_t i = 0; i < samples.size(); ++i) {
      double most = 0;
      for (std::size_t k = i * ages; k < (i + 1) * ages; ++k)
        most = std::max(most, change(3 * k) + change(3 * k + 1));
      estimates[samples[i]] = std::min(estimates[samples[i]], change_margin * most);
    }
  };
  const double allowed = setup_.solver.error_allowed();
  const std::size_t largest = std::ranges::max_element(estimates) - estimates.begin();
  const double most = estimates[largest];
  if (most <= allowed) return;
  lower({largest});
  if (estimates[largest] > most / 2)
    return;  // The plasma is fast, so the others would gain little too.
  std::vector<std::size_t> large;
  for (std::size_t sample = 0; sample < estimates.size(); ++sample) {
    if (sample != largest && estimates[sample] > allowed) large.push_back(sample);
  }
  lower(large);
}

}  // namespace yeecho::frozen
