#include "solver/signal/reflection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/signal/decay_criterion.hpp"
#include "solver/signal/goertzel.hpp"
#include "solver/signal/phase_guide.hpp"
#include "solver/signal/ringing.hpp"

namespace yeecho {
namespace {

/// Geometrical optics holds where it gives the phase to so many radians, and the delay to this
/// fraction.
constexpr double optical_phase = 1;
constexpr double optical_delay = 0.2;
/// The phase of a fainter echo may gain false turns.
constexpr double faint_echo = 0.1;

/// The phase and the delay between two rays, by a cubic; NaN unless both are reflected alike.
std::pair<double, double> between_rays(std::span<const Ray> rays, double frequency) {
  const auto above = std::ranges::lower_bound(rays, frequency, {}, &Ray::frequency);
  if (rays.size() < 2 || above == rays.end()) return {NAN, NAN};
  const Ray& b = above == rays.begin() ? above[1] : *above;
  const Ray& a = (&b)[-1];
  const double width = 2 * pi * (b.frequency - a.frequency);
  const double surprise = b.phase - a.phase - width * (a.delay + b.delay) / 2;
  if (!a.is_reflected() || a.end != b.end || std::abs(surprise) > optical_phase) return {NAN, NAN};
  const double u = (frequency - a.frequency) / (b.frequency - a.frequency);
  const double delay = std::lerp(a.delay, b.delay, u);
  return {a.phase + u * width * (a.delay + delay) / 2 + surprise * u * u * (3 - 2 * u), delay};
}

/// The indices of the frequencies, from the lowest up.
std::vector<std::size_t> rising_order(const Reflection& reflection) {
  std::vector<std::size_t> order(reflection.frequency.size());
  std::iota(order.begin(), order.end(), 0);
  if (!rises(reflection.frequency))
    std::ranges::sort(order, {}, [&](std::size_t k) { return reflection.frequency[k]; });
  return order;
}

/// Values with their slopes fix the spectrum of a record of this `duration`, if they lie at most
/// 2 / duration apart. So no turn hides between them if their delays foretell each step of the
/// phase. That spares most records the guide. False, with nothing changed, for any other.
bool follow_clear_delays(Reflection& reflection, double duration) {
  constexpr double leeway = 0.5;
  const std::vector<double>& delay = reflection.group_delay;
  std::vector<double> phase = reflection.phase;
  for (std::size_t k = 1; k < phase.size(); ++k) {
    const double gap = reflection.frequency[k] - reflection.frequency[k - 1];
    const double foretold = phase[k - 1] + pi * gap * (delay[k - 1] + delay[k]);
    phase[k] = nearest_branch(phase[k], foretold);
    const bool is_clear =
        std::abs(gap) * duration <= 2 && std::abs(phase[k] - foretold) < leeway &&
        std::abs(pi * gap * (delay[k] - delay[k - 1])) < leeway &&
        std::min(norm(reflection.co[k - 1]), norm(reflection.co[k])) > faint_echo * faint_echo;
    if (!is_clear) return false;
  }
  reflection.phase = std::move(phase);
  return true;
}

/// The guide lacks the tail of the ringing, which swamps a faint echo next to it. There the delays
/// give each step of the phase, if just one turn lies between their two forecasts.
void follow_faint_delays(Reflection& reflection) {
  const std::vector<std::size_t> order = rising_order(reflection);
  double added = 0;
  for (std::size_t place = 1; place < order.size(); ++place) {
    const std::size_t below = order[place - 1];
    const std::size_t k = order[place];
    const double width = 2 * pi * (reflection.frequency[k] - reflection.frequency[below]);
    const auto [early, late] =
        std::minmax(reflection.group_delay[below], reflection.group_delay[k]);
    const double foretold = reflection.phase[below] + width * (early + late) / 2;
    const double nearest = nearest_branch(reflection.phase[k], foretold);
    const double leeway = std::max(width * (late - early) / 2, optical_phase);
    if (norm(reflection.co[k]) < faint_echo * faint_echo && leeway < pi &&
        std::abs(nearest - foretold) < leeway)
      added = nearest - reflection.phase[k];
    reflection.phase[k] += added;
  }
}

}  // namespace

Reflection reflection_of(Echo echo, double rate, const PulseShape& pulse,
                         std::span<const double> frequencies, const Ending& ending,
                         std::optional<double> first_phase) {
  std::vector<double> omega_dts;
  for (const double frequency : frequencies) omega_dts.push_back(2 * pi * frequency / rate);
  const std::size_t count = echo.time.size();
  const auto fit =
      ending.ringing_from
          ? RingingFit::of_record(count, (*ending.ringing_from - echo.time.front()) * rate,
                                  rate / pulse.band().high)
          : std::nullopt;
  std::vector<Tail> co_tails(frequencies.size());
  std::vector<Tail> cross_tails(frequencies.size());
  if (fit) {
    const double noise = ending.noise * rate * pulse.spectrum(pulse.band().low);
    co_tails = fit->tails(echo.co, omega_dts, noise);
    cross_tails = fit->tails(echo.cross, omega_dts, noise);
  }
  for (std::size_t k = 0; k < std::min(fit ? count : ending.taper, count); ++k) {
    const double weight =
        fit ? fit->weight(count - 1 - k)
            : DecayCriterion::taper(static_cast<double>(k) / static_cast<double>(ending.taper));
    echo.co[count - 1 - k] *= weight;
    echo.cross[count - 1 - k] *= weight;
  }
  const Goertzel transform(omega_dts);
  Reflection reflection{
      {frequencies.begin(), frequencies.end()}, transform(echo.co), transform(echo.cross), {}};
  const auto start_phase = [&](std::size_t k) {
    return 2 * pi * frequencies[k] * echo.time.front();
  };
  std::vector<Complex> moments;
  if (first_phase) {
    std::vector<double> moment(count);
    for (std::size_t k = 0; k < count; ++k) moment[k] = echo.time[k] * echo.co[k];
    moments = transform(moment);
  }
  for (std::size_t k = 0; k < frequencies.size(); ++k) {
    const Complex sum = reflection.co[k] + co_tails[k].sum;
    const Complex scale = std::polar(1 / (rate * pulse.spectrum(frequencies[k])), start_phase(k));
    reflection.co[k] = sum * scale;
    reflection.cross[k] = (reflection.cross[k] + cross_tails[k].sum) * scale;
    if (!first_phase) continue;
    moments[k] += echo.time.front() * co_tails[k].sum + co_tails[k].moment / rate;
    // The pulse's spectrum is real, so the delay is the echo's own:
    // Re(∫ t E exp(iwt) dt / ∫ E exp(iwt) dt).
    reflection.group_delay.push_back((moments[k] / sum).real());
    reflection.phase.push_back(std::arg(reflection.co[k]));
  }
  if (!first_phase) return reflection;
  // The second half of the taper leaves almost nothing.
  const std::size_t faded = std::min(ending.taper, count) / 2;
  const double duration = static_cast<double>(count - faded) / rate;
  if (fit || !follow_clear_delays(reflection, duration)) {
    const std::vector<double> guide = phase_guide(echo.co, omega_dts);
    for (std::size_t k = 0; k < guide.size(); ++k)
      reflection.phase[k] = nearest_branch(reflection.phase[k], guide[k] + start_phase(k));
    follow_faint_delays(reflection);
  }
  const double lowest =
      reflection.phase[std::ranges::min_element(frequencies) - frequencies.begin()];
  for (double& phase : reflection.phase) phase += nearest_branch(lowest, *first_phase) - lowest;
  return reflection;
}

void follow_optics(Reflection& reflection, const Preview& preview) {
  const std::vector<std::size_t> order = rising_order(reflection);
  // Turns get lost where the echo is faintest or latest, so that is where they are put back.
  const auto doubt = [&](std::size_t k) {
    return std::fmin(std::abs(reflection.group_delay[k]) / std::abs(reflection.co[k]), HUGE_VAL);
  };
  for (auto held = order.end(), at = order.begin(); at != order.end(); ++at) {
    const auto [phase, delay] = between_rays(preview.rays, reflection.frequency[*at]);
    const double nearest = nearest_branch(reflection.phase[*at], phase);
    if (!(std::abs(nearest - phase) < optical_phase &&
          std::abs(reflection.group_delay[*at] - delay) < optical_delay * delay))
      continue;
    const double lost = 2 * pi * std::round((nearest - reflection.phase[*at]) / (2 * pi));
    const auto last = held == order.end() ? order.begin() : held;
    const bool leaps =
        lost != 0 && last != at &&
        preview.forward_leap({reflection.frequency[*last], reflection.frequency[*at]}).has_value();
    auto from = held == order.end() && !leaps ? order.begin()
                                              : std::ranges::max_element(last, at, {}, doubt) + 1;
    // A resonance behind the cutoff adds a true turn, which optics does not know of.
    const bool is_true = lost < 0 && !leaps && from != order.begin() &&
                         std::abs(reflection.co[from[-1]]) > faint_echo;
    for (; lost != 0 && !is_true && from != order.end(); ++from) reflection.phase[*from] += lost;
    held = at;
  }
}

}  // namespace yeecho
