#include "solver/check/compare.hpp"

#include "solver/signal/frozen/spectrum.hpp"

namespace yeecho {
namespace {

/// A record that is not compared whole is compared in at least this many stretches.
constexpr std::size_t fewest_stretches = 16;
/// The receiver's filter spreads an error over about this many samples either way.
constexpr std::size_t filter_reach = 3;

Deviation compare_pulse(const FrozenSolver& solver, const Signals& signals,
                        const Coverage& coverage, const Progress& progress) {
  const Reflection& reflection = *signals.reflection;
  if (coverage.counts_freezing && !can_freeze_pulse(solver, progress.part(0, 0)))
    return Deviation(reflection.frequency.size());
  const auto solutions =
      solver.solve(frozen::pulse_cases(solver, reflection.frequency), Slopes::rough, progress);
  Deviation deviation = compare(reflection, frozen::reflection_of(reflection.frequency, solutions));
  const auto* through = std::get_if<Reflection>(&signals.transmission);
  for (std::size_t k = 0; through != nullptr && k < solutions.size(); ++k)
    deviation[k].distance = static_cast<float>(std::max<double>(
        deviation[k].distance,
        distance({through->co[k], through->cross[k]}, solutions[k].through.value)));
  return deviation;
}

std::vector<frozen::Stretch> stretches_of(std::size_t samples, std::size_t longest,
                                          double most_samples) {
  const double affordable = std::max<double>(most_samples, fewest_samples_compared);
  std::vector<frozen::Stretch> stretches;
  if (affordable >= static_cast<double>(samples)) {
    for (std::size_t first = 0; first < samples; first += longest)
      stretches.push_back({first, std::min(longest, samples - first)});
    return stretches;
  }
  const std::size_t length =
      std::min(static_cast<std::size_t>(affordable) / fewest_stretches, longest);
  const std::size_t count = static_cast<std::size_t>(affordable) / length;
  for (std::size_t k = 0; k < count; ++k)
    stretches.push_back({k * (samples - length) / (count - 1), length});
  return stretches;
}

std::vector<std::complex<float>> values_of(const frozen::ToneRecord& record) {
  const Reception& echo = record.reception;
  std::vector<std::complex<float>> values;
  values.reserve((record.transmission ? 4 : 2) * echo.channels.size() * echo.time.size());
  const auto add = [&](const Reception& reception) {
    for (const Channel& channel : reception.channels) {
      for (std::size_t k = 0; k < channel.co.size(); ++k) {
        values.emplace_back(channel.co[k]);
        values.emplace_back(channel.cross[k]);
      }
    }
  };
  add(echo);
  if (record.transmission) add(*record.transmission);
  return values;
}

/// Hands over one stretch after another, so that a long record need not be held twice.
void for_each_stretch(const FrozenSolver& solver, double rate, std::size_t samples,
                      const Coverage& coverage, const Progress& progress,
                      const std::function<void(SolvedStretch)>& use) {
  const frozen::ToneRecorder recorder(solver, rate, coverage.shift, coverage.most_moments);
  const bool moves = changes(solver.experiment().plasma);
  const auto channels = static_cast<double>(solver.experiment().waveform().tones().size());
  const std::vector<frozen::Stretch> stretches = stretches_of(
      samples, recorder.longest_stretch(), moves ? coverage.most_solutions / channels : HUGE_VAL);
  const std::vector<double> starts = solver.experiment().distinct_starts();
  // Short chirps cannot be thinned out, so a burst leaves out whole ones.
  const double solved_fraction =
      coverage.most_solutions / static_cast<double>(std::min(samples, fewest_samples_compared));
  const auto chirps = static_cast<std::size_t>(
      std::min(static_cast<double>(starts.size()),
               std::max<double>(fewest_chirps_compared,
                                solved_fraction * static_cast<double>(starts.size()))));
  const std::size_t total = chirps * stretches.size();
  const auto fraction = [&](std::size_t done) {
    return static_cast<double>(done) / static_cast<double>(total);
  };
  const auto fails = [&](const frozen::Errors& one) {
    return moves && coverage.counts_freezing &&
           std::max(one.freezing.error, one.solution.error) > small_reference_error;
  };
  for (std::size_t index = 0; index < total; ++index) {
    const std::size_t chirp =
        index / stretches.size() * (starts.size() - 1) / std::max<std::size_t>(chirps - 1, 1);
    frozen::Stretch stretch = stretches[index % stretches.size()];
    stretch.start = starts[chirp];
    const std::size_t count = stretch.count;
    std::vector<frozen::Errors> errors;
    const frozen::ToneRecord exact =
        recorder.record(stretch, progress.part(fraction(index), fraction(index + 1)), &errors);
    SolvedStretch solved{stretch,
                         chirp,
                         !moves,
                         exact.reception.channels.size(),
                         values_of(exact),
                         Deviation(count),
                         exact.errors.filtered_out};
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t from = k - std::min(k, filter_reach);
      const auto near =
          std::span(errors).subspan(from, std::min(k + filter_reach + 1, count) - from);
      solved.of_samples[k].own_error =
          static_cast<float>(std::ranges::any_of(near, fails)
                                 ? std::ranges::max(near, {}, &frozen::Errors::total).total()
                                 : errors[k].solution.error);
      solved.of_samples[k].filtered_out = static_cast<float>(errors[k].filtered_out.error);
    }
    use(std::move(solved));
  }
}

Deviation nothing_compared(const Reception& reception) {
  return Deviation(reception.channels.size() * reception.time.size());
}

void compare_stretch(const SolvedStretch& stretch, const Signals& signals, Deviation& deviation) {
  const Reception& echo = signals.reception.value();
  const auto* through = std::get_if<Reception>(&signals.transmission);
  const std::size_t tones = stretch.tones;
  const std::size_t end = stretch.serves_all ? echo.channels.size() : (stretch.chirp + 1) * tones;
  const auto distance_of = [&](const Channel& channel, std::size_t row, std::size_t k) {
    const std::size_t place = 2 * (row * stretch.samples.count + k);
    const std::size_t sample = stretch.samples.first + k;
    return static_cast<float>(distance({channel.co[sample], channel.cross[sample]},
                                       {stretch.values.at(place), stretch.values.at(place + 1)}));
  };
  for (std::size_t channel = stretch.chirp * tones; channel < end; ++channel) {
    for (std::size_t k = 0; k < stretch.samples.count; ++k) {
      ValueDeviation& value = deviation[channel * echo.time.size() + stretch.samples.first + k] =
          stretch.of_samples[k];
      value.distance = distance_of(echo.channels[channel], channel % tones, k);
      if (through != nullptr)
        value.distance = std::max(
            value.distance, distance_of(through->channels.at(channel), tones + channel % tones, k));
    }
  }
}

}  // namespace

bool can_freeze_pulse(const FrozenSolver& solver, const Progress& progress) {
  return std::ranges::max(frozen::pulse_freezing(solver, progress)) <= small_reference_error;
}

LargestError located(const Signals& signals, std::size_t index, double error) {
  if (signals.reflection) return {error, signals.reflection->frequency[index]};
  const Reception& reception = signals.reception.value();
  const std::size_t channel = index / reception.time.size();
  const std::size_t sample = index % reception.time.size();
  const double start = reception.start_times.empty() ? 0 : reception.start_times[channel];
  return {error, reception.channels[channel].frequency[sample], start + reception.time[sample]};
}

Deviation compare(const Reflection& reflection, const Reflection& reference) {
  Deviation deviation(reflection.frequency.size());
  for (std::size_t k = 0; k < deviation.size(); ++k) {
    deviation[k] = {
        .distance = static_cast<float>(distance({reflection.co[k], reflection.cross[k]},
                                                {reference.co.at(k), reference.cross.at(k)})),
        .own_error = reference.error.empty() ? 0 : static_cast<float>(reference.error[k]),
        .delay =
            static_cast<float>(std::abs(reflection.group_delay[k] - reference.group_delay[k]))};
  }
  return deviation;
}

Deviation compare(const Signals& signals, const Signals& reference, std::size_t stride) {
  if (signals.reflection) return compare(*signals.reflection, reference.reflection.value());
  Deviation deviation = nothing_compared(signals.reception.value());
  auto value = deviation.begin();
  auto other = reference.reception.value().channels.begin();
  for (const Channel& own : signals.reception->channels) {
    for (std::size_t k = 0; k < own.co.size(); ++k)
      value++->distance = static_cast<float>(distance(
          {own.co[k], own.cross[k]}, {other->co.at(k * stride), other->cross.at(k * stride)}));
    ++other;
  }
  return deviation;
}

Deviation compare(const FrozenSolver& solver, const Signals& signals, const Coverage& coverage,
                  const Progress& progress) {
  if (signals.reflection) return compare_pulse(solver, signals, coverage, progress);
  const std::vector<double>& time = signals.reception.value().time;
  Deviation deviation = nothing_compared(*signals.reception);
  for_each_stretch(
      solver, static_cast<double>(time.size() - 1) / time.back(), time.size(), coverage, progress,
      [&](const SolvedStretch& stretch) { compare_stretch(stretch, signals, deviation); });
  return deviation;
}

std::vector<SolvedStretch> solve_stretches(const FrozenSolver& solver, double rate,
                                           std::size_t samples, const Coverage& coverage,
                                           const Progress& progress) {
  std::vector<SolvedStretch> stretches;
  for_each_stretch(solver, rate, samples, coverage, progress,
                   [&](SolvedStretch stretch) { stretches.push_back(std::move(stretch)); });
  return stretches;
}

Deviation compare(std::span<const SolvedStretch> stretches, const Signals& signals) {
  Deviation deviation = nothing_compared(signals.reception.value());
  for (const SolvedStretch& stretch : stretches) compare_stretch(stretch, signals, deviation);
  return deviation;
}

}  // namespace yeecho
