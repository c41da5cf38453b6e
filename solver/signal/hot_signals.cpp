// How HotEcho changes each kind of signal.

#include <algorithm>
#include <numeric>

#include "solver/plasma/density_sampler.hpp"
#include "solver/signal/hot_echo.hpp"

namespace yeecho {
namespace {

using Phases = HotResponse::Phases;

/// In a changing plasma the phases are first found at samples this far apart. It is odd, so that no
/// periodic mode keeps step with both parts of a stretch.
constexpr std::size_t widest_stretch = 31;
/// A straight line between two samples may miss the one between them by so many radians.
constexpr double stretch_tolerance = 2e-3;
/// The delay that a fluctuation adds is its change of phase over this fraction of the frequency.
constexpr double delay_step = 1e-5;

/// In seconds. Only an echo that nearly vanishes seems later than this.
constexpr double longest_layer_delay = 1e-7;

/// A value becomes value exp(i phase) + added.
struct HotChange {
  Sloped phase;
  Sloped added = {};

  [[nodiscard]] Complex factor() const { return std::exp(Complex(0, 1) * phase.value); }
};

/// What a beam returns of a plane wave's echo from a mirror at this depth.
Complex beam_coupling(const Source& source, double frequency, double depth) {
  if (!source.waist) return 1;
  const double k_w0 = 2 * pi * frequency / speed_of_light * *source.waist;
  return std::exp(-k_w0 * k_w0 * (1 - source.direction.nx())) /
         Complex(source.direction.nx(), 2 * depth / (k_w0 * *source.waist));
}

std::vector<Phases> straight_between(std::vector<Phases> a, const std::vector<Phases>& b,
                                     double u) {
  for (std::size_t k = 0; k < a.size(); ++k)
    a[k] = {a[k].cutoff + u * (b[k].cutoff - a[k].cutoff), std::lerp(a[k].layer, b[k].layer, u)};
  return a;
}

/// Calls `use(sample, phases)` for the samples after `first`, up to `last`. It asks `find` only for
/// as many as straight lines need.
template <class Find, class Use>
void fill_stretch(std::size_t first, const std::vector<Phases>& at_first, std::size_t last,
                  const std::vector<Phases>& at_last, bool is_straight, const Find& find,
                  const Use& use) {
  const auto straight_at = [&](std::size_t sample) {
    return straight_between(
        at_first, at_last, static_cast<double>(sample - first) / static_cast<double>(last - first));
  };
  if (is_straight || last == first + 1) {
    for (std::size_t sample = first + 1; sample <= last; ++sample) use(sample, straight_at(sample));
    return;
  }
  const std::size_t middle = (first + last) / 2;
  const std::vector<Phases> at_middle = find(middle);
  const bool are_straight =
      std::ranges::equal(at_middle, straight_at(middle), [](const Phases& a, const Phases& b) {
        return std::abs(a.cutoff - b.cutoff) + std::abs(a.layer - b.layer) < stretch_tolerance;
      });
  fill_stretch(first, at_first, middle, at_middle, are_straight, find, use);
  fill_stretch(middle, at_middle, last, at_last, are_straight, find, use);
}

/// The phase stays on the branch of the stronger part. A layer's echo has none of its own, so it
/// goes on from the frequency below.
void change_reflection(const std::vector<HotChange>& changes, Reflection& reflection) {
  std::vector<std::size_t> order(changes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t k) { return reflection.frequency[k]; });
  std::optional<std::size_t> below;
  for (const std::size_t k : order) {
    const auto& [phase, added] = changes[k];
    const Complex of_cutoff = reflection.co[k] * changes[k].factor();
    reflection.co[k] = of_cutoff + added.value;
    reflection.cross[k] *= changes[k].factor();
    reflection.phase[k] += phase.value.real();
    double& delay = reflection.group_delay[k];
    if (added.value == 0.0) {
      delay += phase.slope.real();
    } else {
      delay = ((Complex(0, 1) * (delay + phase.slope) * of_cutoff + added.slope) / reflection.co[k])
                  .imag();
      double guide = reflection.phase[k];
      if (below && norm(added.value) > norm(of_cutoff))
        guide = reflection.phase[*below] +
                pi * (reflection.frequency[k] - reflection.frequency[*below]) *
                    (delay + reflection.group_delay[*below]);
      reflection.phase[k] = nearest_branch(std::arg(reflection.co[k]), guide);
    }
    below = k;
  }
}

}  // namespace

/// The changes of one antenna's values, in the plasma of one case.
class HotEcho::Editor {
 public:
  /// The wave goes in along `way`, and comes out along `back`, unless it goes through.
  Editor(const HotEcho& echo, const Experiment& experiment, const Way& way, const Way* back)
      : experiment_(experiment),
        way_(way),
        back_(back),
        layer_(back == &echo.source_ ? echo.layer() : nullptr) {
    if (experiment.plasma.fluctuations.empty() && !changes(experiment.plasma)) return;
    response_ = way.response();
    if (response_ != nullptr) sampler_.emplace(experiment.plasma, response_->nodes());
  }

  /// For a chirp, `rate` is its slope. Its echo is then that of a frequency launched earlier.
  [[nodiscard]] HotChange change(double frequency, double rate, const Phases& fluctuation) const {
    const double launched = frequency;
    frequency = reflected(frequency, rate);
    const Sloped in = way_.curve.at(frequency);
    const Sloped out = back_ == nullptr ? Sloped()
                       : back_ == &way_ ? in
                                        : back_->curve.at(frequency);
    HotChange change{{(in.value + out.value) / 2.0 + fluctuation.cutoff * share(),
                      (in.slope + out.slope) / 2.0}};
    change.phase.value.imag(std::clamp(change.phase.value.imag(), 0.0, deepest_loss));
    if (layer_ == nullptr) return change;
    Sloped added = layer_->at(launched);
    if (rate != 0 && added.value != 0.0) {
      // The layer moves with the frequency, which can make this many times the cutoff's delay.
      const double delay = std::clamp((added.slope / added.value).imag(), 0.0, longest_layer_delay);
      added = layer_->at(launched - rate * delay / 2);
    }
    const Complex turn =
        std::polar(1.0, fluctuation.layer) *
        beam_coupling(experiment_.source, launched, way_.curve.at(launched, &HotRay::layer_x));
    change.added = {turn * added.value, turn * added.slope};
    return change;
  }

  /// For a pulse.
  [[nodiscard]] std::vector<HotChange> changes_at(const std::vector<double>& frequencies) {
    std::vector<double> both = frequencies;
    for (const double frequency : frequencies) both.push_back(frequency * (1 + delay_step));
    const std::vector<Phases> phases = fluctuation(both, half_delay(frequencies));
    std::vector<HotChange> all;
    for (std::size_t k = 0; k < frequencies.size(); ++k) {
      auto& [phase, added] = all.emplace_back(change(frequencies[k], 0, phases[k]));
      const Phases& next = phases[k + frequencies.size()];
      const double step = 2 * pi * frequencies[k] * delay_step;
      phase.slope += share() * (next.cutoff - phases[k].cutoff) / step;
      added.slope += Complex(0, (next.layer - phases[k].layer) / step) * added.value;
    }
    return all;
  }

  /// Calls `use(channel, sample, change)` for each value of a record.
  template <class Use>
  void for_each_change(const Reception& reception, const Use& use) {
    const std::vector<Tone> tones = experiment_.waveform().tones();
    const std::vector<double> starts = experiment_.waveform().start_times();
    const std::size_t count = reception.time.size();
    for (std::size_t first = 0; count > 0 && first < reception.channels.size();
         first += tones.size()) {
      const auto find = [&](std::size_t sample) {
        std::vector<double> frequencies(tones.size());
        for (std::size_t k = 0; k < tones.size(); ++k)
          frequencies[k] = reflected(tones[k].frequency(reception.time[sample]), tones[k].rate);
        return fluctuation(frequencies, starts.at(first / tones.size()) + reception.time[sample] -
                                            half_delay(frequencies));
      };
      const auto use_all = [&](std::size_t sample, const std::vector<Phases>& phases) {
        for (std::size_t k = 0; k < tones.size(); ++k)
          use(first + k, sample,
              change(tones[k].frequency(reception.time[sample]), tones[k].rate, phases[k]));
      };
      std::vector<Phases> before = find(0);
      use_all(0, before);
      for (std::size_t from = 0; from + 1 < count; from += widest_stretch) {
        const std::size_t to = std::min(from + widest_stretch, count - 1);
        std::vector<Phases> after = find(to);
        fill_stretch(from, before, to, after, response_ == nullptr, find, use_all);
        before = std::move(after);
      }
    }
  }

  /// The same for the values of either kind of signal, in the order in which they are stored.
  template <class Use>
  void for_each_change(const Signals& signals, const Use& use) {
    if (const auto& record = signals.reception)
      for_each_change(*record, [&](std::size_t channel, std::size_t sample, const HotChange& one) {
        use(channel * record->time.size() + sample, one);
      });
    if (!signals.reflection) return;
    for (std::size_t k = 0; const HotChange& one : changes_at(signals.reflection->frequency))
      use(k++, one);
  }

 private:
  /// Of a round trip.
  [[nodiscard]] double share() const { return back_ == nullptr ? 0.5 : 1; }

  /// The chirp's phase is stationary at this frequency.
  [[nodiscard]] double reflected(double frequency, double rate) const {
    if (rate == 0) return frequency;
    const double earlier =
        frequency - rate * share() * way_.curve.at(frequency, &HotRay::fluid_delay);
    return frequency - rate * share() *
                           (way_.curve.at(earlier, &HotRay::fluid_delay) +
                            way_.curve.at(earlier).slope.real() / 2);
  }

  [[nodiscard]] double half_delay(std::span<const double> frequencies) const {
    return share() * way_.curve.at(frequencies[frequencies.size() / 2], &HotRay::fluid_delay) / 2;
  }

  /// A run that failed has samples up to where its density is not finite.
  [[nodiscard]] std::vector<Phases> fluctuation(std::span<const double> frequencies, double time) {
    if (sampler_ && (density_.empty() || changes(experiment_.plasma)))
      density_ = sampler_->if_finite(std::max(time, 0.0)).value_or(density_);
    return density_.empty() ? std::vector<Phases>(frequencies.size())
                            : response_->changes(frequencies, density_);
  }

  const Experiment& experiment_;
  const Way& way_;
  const Way* back_;
  const FrequencyCurve<LayerEcho>* layer_;
  const HotResponse* response_ = nullptr;  ///< Null if nothing fluctuates.
  std::optional<DensitySampler> sampler_;
  std::vector<double> density_;
};

void HotEcho::apply(const Experiment& experiment, Signals& signals) const {
  if (!applies_) return;
  const auto change_record = [](Editor& editor, Reception& record) {
    editor.for_each_change(record, [&](std::size_t k, std::size_t sample, const HotChange& change) {
      const Complex factor = change.factor();
      record.channels[k].co[sample] = record.channels[k].co[sample] * factor + change.added.value;
      record.channels[k].cross[sample] *= factor;
    });
  };
  for (std::size_t k = 0; k < signals.bistatic.size(); ++k) {
    Editor(*this, experiment, source_, receivers_[k].get())
        .for_each_change(signals, [&](std::size_t index, const HotChange& change) {
          signals.bistatic[k].co[index] *= change.factor();
        });
  }
  std::vector<HotChange> of_through;
  if (!std::holds_alternative<std::monostate>(signals.transmission)) {
    Editor editor(*this, experiment, *through_, nullptr);
    if (auto* record = std::get_if<Reception>(&signals.transmission))
      change_record(editor, *record);
    if (auto* spectrum = std::get_if<Reflection>(&signals.transmission))
      change_reflection(of_through = editor.changes_at(spectrum->frequency), *spectrum);
  }
  Editor editor(*this, experiment, source_, &source_);
  if (signals.reception) change_record(editor, *signals.reception);
  if (!signals.reflection) return;

  Reflection& reflection = *signals.reflection;
  const std::vector<HotChange> changes = editor.changes_at(reflection.frequency);
  for (std::size_t k = 0; k < reflection.absorbed_power.size(); ++k) {
    double& transmitted = reflection.transmitted_power[k];
    double reflected = (1 - transmitted - reflection.absorbed_power[k]) * norm(changes[k].factor());
    const Complex of_cutoff = reflection.co[k] * changes[k].factor();
    reflected += norm(of_cutoff + changes[k].added.value) - norm(of_cutoff);
    transmitted *=
        of_through.empty() ? std::abs(changes[k].factor()) : norm(of_through[k].factor());
    reflection.absorbed_power[k] = 1 - transmitted - reflected;
  }
  change_reflection(changes, reflection);
}

void HotEcho::remove(const Experiment& experiment, Signals& signals) const {
  if (!applies_) return;
  const auto undo = [](const HotChange& change, Complex& co, Complex& cross) {
    co = (co - change.added.value) / change.factor();
    cross /= change.factor();
  };
  const auto restore = [&](Editor editor, Reflection* spectrum, Reception* record) {
    if (record != nullptr)
      editor.for_each_change(*record, [&](std::size_t k, std::size_t sample, const HotChange& one) {
        undo(one, record->channels[k].co[sample], record->channels[k].cross[sample]);
      });
    if (spectrum == nullptr) return;
    const std::vector<HotChange> changes = editor.changes_at(spectrum->frequency);
    for (std::size_t k = 0; k < changes.size(); ++k)
      undo(changes[k], spectrum->co[k], spectrum->cross[k]);
  };
  restore({*this, experiment, source_, &source_},
          signals.reflection ? &*signals.reflection : nullptr,
          signals.reception ? &*signals.reception : nullptr);
  if (through_)
    restore({*this, experiment, *through_, nullptr}, std::get_if<Reflection>(&signals.transmission),
            std::get_if<Reception>(&signals.transmission));
  for (std::size_t k = 0; k < std::min(signals.bistatic.size(), receivers_.size()); ++k) {
    Editor(*this, experiment, source_, receivers_[k].get())
        .for_each_change(signals, [&](std::size_t index, const HotChange& change) {
          signals.bistatic[k].co.at(index) /= change.factor();
        });
  }
}

void HotEcho::apply(const Experiment& experiment, WaveField& field) const {
  if (!applies_) return;
  const HotChange change =
      Editor(*this, experiment, source_, &source_).changes_at({field.frequency}).front();
  const Complex factor = change.factor();
  for (Complex& value : field.sensitivity) value *= factor;
  const HotResponse* response = source_.response();
  if (response == nullptr) return;
  const std::vector<double>& nodes = response->nodes();
  const std::vector<Phases> weights =
      response->weights(field.frequency, first_density(experiment.plasma, nodes));
  const auto term = [&](std::size_t node) {
    return node >= weights.size() ? Complex()
                                  : Complex(0, 1) * (field.echo * factor * weights[node].cutoff +
                                                     change.added.value * weights[node].layer);
  };
  const double step =
      experiment.length / static_cast<double>(field.sensitivity.size() - 1) / nodes.at(1);
  for (std::size_t i = 0; i < field.sensitivity.size(); ++i) {
    const double place = step * static_cast<double>(i);
    const auto node = static_cast<std::size_t>(place);
    field.sensitivity[i] +=
        term(node) + (place - static_cast<double>(node)) * (term(node + 1) - term(node));
  }
}

}  // namespace yeecho
