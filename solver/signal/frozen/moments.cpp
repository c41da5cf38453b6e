#include "solver/signal/frozen/moments.hpp"

#include "solver/signal/iq_receiver.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::frozen {
namespace {

// A chirp fades along an error function, whose width is at least this many moments.
constexpr double fade_moments = 4;
/// Its middle lies this many widths outside the record, where dispersion cannot bring it in,
constexpr double fade_middle = 5;
/// and this many widths further it has fallen to 1e-8.
constexpr double fade_reach = 4;

/// Where a chirp aliases, and the plasma hardly shifts its echo, it is solved again above the real
/// axis of frequency. An echo that is late enough to alias is then weakened by the exponential of
/// this. Undoing that takes a Doppler shift for a delay, which changes the echo by under 1e-3.
constexpr double alias_damping = 8;
/// The drift is taken over no more than this fraction of a turn of the echo's phase.
constexpr double drift_turns = 0.01;

}  // namespace

ToneSetup::ToneSetup(const FrozenSolver& of, double sample_rate, double expected_shift,
                     std::size_t oversampling)
    : solver(of),
      rate(sample_rate),
      first_oversampling(oversampling),
      tones(of.experiment().waveform().tones()),
      is_changing(changes(of.experiment().plasma)),
      shift(is_changing ? expected_shift : 0) {
  for (const Tone& tone : tones) slope = std::max(slope, std::abs(tone.rate));
}

double ToneSetup::latest_heard() const {
  return slope != 0 ? IqReceiver::stopband * rate / slope : 0;
}

std::size_t ToneSetup::lag() const {
  // What a receiver loses of the beats is found with one that is twice as fast.
  const double seconds = (has_only_beats() ? 2 : 1) * latest_heard() +
                         (is_changing ? longest_wait(solver.experiment(), HUGE_VAL) / 2 : 0);
  return static_cast<std::size_t>(std::ceil(seconds * rate));
}

std::size_t ToneSetup::margin(std::size_t oversampling) const {
  return IqReceiver::reach + (edge_reach + oversampling - 1) / oversampling + lag();
}

Moments::Moments(const ToneSetup& of, const Stretch& samples, std::size_t per_sample,
                 const Progress& progress)
    : setup(of),
      stretch(samples),
      oversampling(per_sample),
      margin(setup.margin(oversampling) * oversampling),
      count((stretch.count - 1) * oversampling + 1 + 2 * margin),
      damping(
          !is_small_shift(setup.shift, setup.rate) || oversampling == setup.first_oversampling ||
                  !setup.solver.takes_complex_frequencies()
              ? 0
              : alias_damping * setup.slope / (setup.rate * static_cast<double>(oversampling))) {
  std::vector<FrozenCase> cases;
  for (std::size_t k = 0; k < count && envelope(time(k)) != 0; ++k) ask(time(k), cases);
  solutions_ = setup.solver.solve(cases, setup.is_changing ? Slopes::rough : Slopes::no, progress);
  solutions_.resize(count * setup.tones.size());
  if (!setup.is_changing || setup.slope == 0 || oversampling == setup.first_oversampling) return;
  earlier_by_ = std::min(longest_wait(setup.solver.experiment(), setup.latest_heard()) / 2,
                         drift_turns / setup.shift);
  for (FrozenCase& one : cases) one.time -= earlier_by_;
  earlier_ = setup.solver.solve(cases, Slopes::no, progress.part(1, 1));
  earlier_.resize(solutions_.size());
}

Complex Moments::drift(std::size_t moment, Path path, Component component) const {
  return ((solutions_[moment].*path).value.*component - (earlier_[moment].*path).value.*component) /
         earlier_by_;
}

double Moments::time(std::size_t moment) const {
  return (static_cast<double>(stretch.first * oversampling + moment) -
          static_cast<double>(margin)) /
         (setup.rate * static_cast<double>(oversampling));
}

double Moments::fade_width() const {
  return std::max(fade_moments / (setup.rate * static_cast<double>(oversampling)),
                  1 / std::sqrt(pi * setup.slope));
}

double Moments::envelope(double when) const {
  if (setup.slope == 0) return 1;
  const double end = setup.solver.experiment().end_time().value() + IqReceiver::reach / setup.rate;
  const double widths = (when - end) / fade_width() - fade_middle;
  return widths > fade_reach ? 0 : std::erfc(widths) / 2;
}

double Moments::frequency(const Tone& tone, double when) const {
  const Band band = setup.solver.experiment().band();
  return std::clamp(tone.frequency(when), band.low / 4, 2 * band.high);
}

void Moments::ask(double when, std::vector<FrozenCase>& cases) const {
  for (const Tone& tone : setup.tones)
    cases.push_back({damped_frequency(tone, when), stretch.start + when});
}

}  // namespace yeecho::frozen
