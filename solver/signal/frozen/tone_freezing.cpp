#include "solver/signal/frozen/tone_freezing.hpp"

#include <numeric>

#include "solver/signal/frozen/delaying.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::frozen {
namespace {

/// Freezing is taken to cause at most this many times the change of the response during one delay.
constexpr double change_margin = 2;
/// That change is sought at frequencies that lie this fraction apart.
constexpr double change_spacing = 0.1;

/// The change of an early ringing is found at this fraction of the time for which it is heard, and
/// scaled up. By then it has made no whole turn.
constexpr double early_fraction = 1.0 / 32;

/// A wave lingers if its delay is this many times the usual one.
constexpr double lingering_delays = 2;
/// Its plasma is looked at once in this many radians of the plasma's changes,
constexpr double look_phase = 0.5;
/// but no more often than this in all.
constexpr double most_looks = 16;
/// One wave stands for those that follow it before its first look, if their delays are within this
/// fraction of its own.
constexpr double like_delay = 0.2;

/// A lingering wave, from its launch until it has left the plasma.
struct Stay {
  double from = 0;
  double to = 0;
  std::size_t looks = 0;  ///< Even.
  double moments = 1;     ///< That it stands for.

  [[nodiscard]] double time(std::size_t look) const {
    return std::lerp(from, to, static_cast<double>(look) / static_cast<double>(looks));
  }
};

class Freezing {
 public:
  Freezing(const MomentSpectrum& spectrum, Path path, std::size_t channel, double delay,
           const Progress& progress)
      : spectrum_(spectrum),
        moments_(spectrum.moments),
        setup_(moments_.setup),
        tone_(setup_.tones[channel]),
        path_(path),
        channel_(channel),
        delay_(delay),
        progress_(progress) {}

  [[nodiscard]] std::vector<double> of_usual_echo() const;
  void bound_by_change(std::vector<double>& estimates) const;
  void add_early_ringing(std::vector<double>& estimates) const;
  void add_lingering(std::vector<double>& estimates) const;

 private:
  [[nodiscard]] std::vector<double> heard_from_before(double end,
                                                      std::span<const Response> responses) const;
  [[nodiscard]] std::vector<Stay> stays() const;
  [[nodiscard]] const Outgoing& wave(std::size_t moment) const {
    return moments_.solution(moment, channel_).*path_;
  }
  [[nodiscard]] double moment_rate() const {
    return setup_.rate * static_cast<double>(moments_.oversampling);
  }
  /// The plasma after the margin need not be valid.
  [[nodiscard]] double last_time() const { return moments_.time(moments_.count - 1); }
  [[nodiscard]] std::vector<Response> solve(std::span<const FrozenCase> cases) const {
    std::vector<Response> responses;
    for (const FrozenSolution& solution : setup_.solver.solve(cases, Slopes::no, progress_))
      responses.push_back((solution.*path_).value);
    return responses;
  }

  const MomentSpectrum& spectrum_;
  const Moments& moments_;
  const ToneSetup& setup_;
  const Tone& tone_;
  Path path_;
  std::size_t channel_;
  double delay_;
  const Progress& progress_;
};

std::vector<double> Freezing::of_usual_echo() const {
  // The bend is taken across the delay itself, if the moments are closer than that.
  const double half_delay = delay_ / 2 * moment_rate();
  const std::size_t stride = std::max<std::size_t>(static_cast<std::size_t>(half_delay), 1);
  const double strides = half_delay / static_cast<double>(stride);
  std::vector<double> estimates(moments_.stretch.count);
  for (std::size_t sample = 0; sample < estimates.size(); ++sample) {
    const std::size_t first = moments_.moment_of(sample) - moments_.oversampling / 2;
    // The filter averages over about one sample.
    double sum = 0;
    for (std::size_t k = first; k < first + moments_.oversampling; ++k) {
      sum +=
          strides * strides * bend(wave(k - stride).value, wave(k).value, wave(k + stride).value);
      // A wave that goes through passes each place once, so a drift does not cancel. A chirp's
      // own beat hides that drift.
      if (path_ == &FrozenSolution::through && tone_.rate == 0)
        sum += strides * distance(wave(k).value, wave(k + stride).value);
    }
    estimates[sample] = std::min(2.0, sum / static_cast<double>(moments_.oversampling));
  }
  return estimates;
}

/// Along a chirp the response also bends with the frequency, as at a first fringe, and that is no
/// error. So a large estimate is held to what the plasma alone changes during the echo, at
/// each of the frequencies that the receiver still hears.
void Freezing::bound_by_change(std::vector<double>& estimates) const {
  const double spacing = change_spacing * tone_.start / setup_.slope;
  const double oldest = longest_wait(setup_.solver.experiment(), setup_.latest_heard());
  const std::size_t ages = 1 + static_cast<std::size_t>(oldest / spacing);
  const auto lower = [&](const std::vector<std::size_t>& samples) {
    std::vector<FrozenCase> cases;
    for (const std::size_t sample : samples) {
      const std::size_t moment = moments_.moment_of(sample);
      double longest = delay_;
      for (std::size_t k = moment - moments_.oversampling; k <= moment + moments_.oversampling; ++k)
        longest = std::max(longest, std::abs(wave(k).group_delay()));
      const double now = moments_.time(moment);
      for (std::size_t k = 0; k < ages; ++k) {
        const double age = static_cast<double>(k) * spacing;
        const double span = std::max(longest, age);
        // The plasma before t = 0 stands still.
        const double from = std::max(now - span, -moments_.stretch.start);
        const double to = std::min(from + span, last_time());
        for (const double when : {from, std::midpoint(from, to), to})
          cases.push_back({moments_.frequency(tone_, now - age), moments_.stretch.start + when});
      }
    }
    const std::vector<Response> found = solve(cases);
    const auto change = [&](std::size_t k) { return distance(found[k], found[k + 1]); };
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

/// The size of each sample, if a chirp in a static plasma met these responses at the first moments,
/// and had faded out by the time `end`.
std::vector<double> Freezing::heard_from_before(double end,
                                                std::span<const Response> responses) const {
  constexpr double widths = 3;  // Of the error function, from its middle to that end.
  const std::vector<Complex> factors = delay_factors(spectrum_, {.per_hertz = 1 / tone_.rate});
  std::vector<double> sizes(moments_.stretch.count);
  for (const Component part : {&Response::co, &Response::cross}) {
    const std::vector<Complex> faded = spectrum_.of([&](std::size_t k) -> Complex {
      if (k >= responses.size()) return 0;
      return std::erfc((moments_.time(k) - end) / moments_.fade_width() + widths) / 2 *
             (responses[k].*part);
    });
    const std::vector<Complex> heard =
        spectrum_.in_time([&](std::size_t k, const auto&) { return faded[k] * factors[k]; });
    for (std::size_t k = 0; k < sizes.size(); ++k)
      sizes[k] = std::max(sizes[k], std::abs(heard[moments_.moment_of(k)]));
  }
  return sizes;
}

/// What a chirp launched before t = 0 met a plasma at rest, so the record lets it ring unchanged.
/// In truth the plasma changes while it rings. By the time t it has turned at most as far as it
/// would in the plasma of t/2, and that changes it by at most twice its size.
void Freezing::add_early_ringing(std::vector<double>& estimates) const {
  const double zero = -moments_.stretch.start;
  if (moments_.time(0) >= zero) return;
  std::vector<Response> early;
  for (std::size_t k = 0; k < moments_.count && moments_.time(k) < zero; ++k)
    early.push_back(wave(k).value);
  const std::vector<double> ringing = heard_from_before(zero, early);
  if (2 * std::ranges::max(ringing) < setup_.solver.error_allowed()) return;

  const double later = early_fraction * std::min(last_time() - zero, setup_.latest_heard());
  std::vector<FrozenCase> cases(early.size());
  for (std::size_t k = 0; k < cases.size(); ++k)
    cases[k] = {moments_.damped_frequency(tone_, moments_.time(k)), later};
  std::ranges::transform(solve(cases), early, early.begin(),
                         [](const Response& then, const Response& first) -> Response {
                           return {then.co - first.co, then.cross - first.cross};
                         });
  const std::vector<double> change = heard_from_before(zero, early);
  for (std::size_t k = 0; k < estimates.size(); ++k) {
    const double turned = (moments_.time(moments_.moment_of(k)) - zero) / (2 * later) * change[k];
    estimates[k] = std::max(estimates[k], std::min(turned, 2 * ringing[k]));
  }
}

/// A wave that crawls along a plateau has no echo, and only the far end shows its delay.
std::vector<Stay> Freezing::stays() const {
  const double longest =
      longest_wait(setup_.solver.experiment(), tone_.rate == 0 ? HUGE_VAL : setup_.latest_heard());
  std::vector<Stay> stays;
  for (std::size_t k = 0; k <= moments_.moment_of(moments_.stretch.count - 1); ++k) {
    const FrozenSolution& solution = moments_.solution(k, channel_);
    const double delay = std::min(
        std::max(std::abs(solution.echo.group_delay()), solution.through.group_delay()), longest);
    const double from = moments_.time(k);
    const double to = std::min(from + delay, last_time());
    const double looks = std::min(2 * pi * setup_.shift * delay / look_phase, most_looks);
    if (delay < lingering_delays * delay_ || looks < 2 || to < moments_.time(moments_.margin))
      continue;
    if (!stays.empty() && from < stays.back().time(1) &&
        std::abs(to - stays.back().to) < like_delay * delay) {
      ++stays.back().moments;
    } else {
      stays.push_back({from, to, 2 * static_cast<std::size_t>(looks / 2)});
    }
  }
  return stays;
}

/// A wave that lingers meets changes of the plasma of which its own moment shows no sign. So its
/// frequency is solved again at times throughout its stay. The bend up to each of those times
/// counts from then until the wave has left. A sample of a chirp holds one moment with the weight
/// sqrt(slope) dt, and errors of many moments add up to no more than the largest.
void Freezing::add_lingering(std::vector<double>& estimates) const {
  const std::vector<Stay> stays = this->stays();
  if (stays.empty()) return;
  std::vector<FrozenCase> cases;
  for (const Stay& stay : stays) {
    for (std::size_t look = 0; look <= stay.looks; ++look)
      cases.push_back(
          {moments_.frequency(tone_, stay.from), moments_.stretch.start + stay.time(look)});
  }
  const std::vector<Response> found = solve(cases);

  const double weight = tone_.rate == 0 ? 1 : std::sqrt(setup_.slope) / moment_rate();
  std::vector<double> sum(estimates.size());
  std::vector<double> largest(estimates.size());
  std::span<const Response> rest = found;
  const auto sample_at = [&](double time) {
    return static_cast<std::size_t>(
        std::clamp(std::ceil((time - moments_.time(moments_.margin)) * setup_.rate), 0.0,
                   static_cast<double>(estimates.size())));
  };
  for (const Stay& stay : stays) {
    double error = 0;
    for (std::size_t look = 2; look <= stay.looks; look += 2) {
      error = std::max(error, bend(rest[0], rest[look / 2], rest[look]));
      const std::size_t end = sample_at(stay.time(look));
      for (std::size_t sample = sample_at(stay.time(look - 2)); sample < end; ++sample) {
        sum[sample] += weight * stay.moments * error;
        largest[sample] = std::max(largest[sample], error);
      }
    }
    rest = rest.subspan(stay.looks + 1);
  }
  for (std::size_t sample = 0; sample < estimates.size(); ++sample)
    estimates[sample] = std::max(estimates[sample], std::min(sum[sample], largest[sample]));
}

}  // namespace

std::vector<double> tone_freezing(const MomentSpectrum& spectrum, Path path, std::size_t channel,
                                  double delay, const Progress& progress) {
  const Freezing freezing(spectrum, path, channel, delay, progress);
  std::vector<double> estimates = freezing.of_usual_echo();
  if (spectrum.moments.setup.tones[channel].rate != 0) {
    freezing.bound_by_change(estimates);
    freezing.add_early_ringing(estimates);
  }
  freezing.add_lingering(estimates);
  return estimates;
}

}  // namespace yeecho::frozen
