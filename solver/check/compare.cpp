#include "solver/check/compare.hpp"

#include "solver/signal/frozen/spectrum.hpp"

namespace yeecho {
namespace {

/// A record that is not compared whole is compared in at least this many stretches.
constexpr std::size_t fewest_stretches = 16;
/// A burst is compared in at least this many chirps.
constexpr double fewest_chirps = 4;
/// The margins of a shorter stretch would cost more than its samples.
constexpr std::size_t shortest_stretch = 64;
/// The receiver's filter spreads an error over about this many samples either way.
constexpr std::size_t filter_reach = 3;

void take(const LargestError& found, double own_error, LargestError& least, LargestError& most) {
  most.take({found.error + own_error, found.frequency, found.time});
  least.take({found.error - own_error, found.frequency, found.time});
}

Deviation compare_pulse(const FrozenSolver& solver, const Reflection& reflection,
                        const Reflection* transmission, const Coverage& coverage,
                        const Progress& progress) {
  const std::vector<FrozenCase> cases = frozen::pulse_cases(solver, reflection.frequency);
  Deviation deviation;
  if (const LargestError freezing = frozen::pulse_freezing(solver, progress.part(0, 0));
      freezing.error > coverage.most_freezing) {
    deviation.moments_left_out = {0, freezing.time, 2 * freezing.time};
    return deviation;
  }
  const std::vector<FrozenSolution> solutions = solver.solve(cases, Slopes::no, progress);
  for (std::size_t k = 0; k < solutions.size(); ++k) {
    double error = distance({reflection.co[k], reflection.cross[k]}, solutions[k].echo.value);
    if (transmission != nullptr)
      error = std::max(error, distance({transmission->co[k], transmission->cross[k]},
                                       solutions[k].through.value));
    take({error, reflection.frequency[k], cases[k].time}, solutions[k].error, deviation.lower_bound,
         deviation.upper_bound);
  }
  deviation.values_checked = solutions.size();
  return deviation;
}

std::vector<frozen::Stretch> stretches_of(std::size_t samples, std::size_t longest,
                                          double most_samples) {
  const double affordable = std::max<double>(most_samples, 2 * fewest_stretches * shortest_stretch);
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
      coverage.most_solutions /
      static_cast<double>(std::min(samples, 2 * fewest_stretches * shortest_stretch));
  const auto chirps = static_cast<std::size_t>(
      std::min(static_cast<double>(starts.size()),
               std::max(fewest_chirps, solved_fraction * static_cast<double>(starts.size()))));
  const std::size_t total = chirps * stretches.size();
  const auto fraction = [&](std::size_t done) {
    return static_cast<double>(done) / static_cast<double>(total);
  };
  const auto fails = [&](const frozen::Errors& one) {
    return moves && std::max(one.freezing.error, one.solution.error) > coverage.most_freezing;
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
                         exact.filtered_out,
                         std::vector<float>(count),
                         std::vector<bool>(count)};
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t from = k - std::min(k, filter_reach);
      const auto near =
          std::span(errors).subspan(from, std::min(k + filter_reach + 1, count) - from);
      solved.left_out[k] = std::ranges::any_of(near, fails);
      solved.own_errors[k] = static_cast<float>(
          solved.left_out[k] ? std::ranges::max(near, {}, &frozen::Errors::total).total()
                             : errors[k].solution.error);
    }
    use(std::move(solved));
  }
}

/// The largest distance of one sample, over the channels of one chirp. `first_row` is where they
/// start among the stretch's tones.
LargestError distance_at(const Reception& found, std::size_t chirp, const SolvedStretch& exact,
                         std::size_t first_row, std::size_t sample) {
  LargestError largest;
  const std::size_t at = exact.samples.first + sample;
  for (std::size_t tone = 0; tone < exact.tones; ++tone) {
    const Channel& channel = found.channels.at(chirp * exact.tones + tone);
    const std::size_t place = 2 * ((first_row + tone) * exact.samples.count + sample);
    const double error = distance({channel.co[at], channel.cross[at]},
                                  {exact.values.at(place), exact.values.at(place + 1)});
    if (error >= largest.error)
      largest = {error, channel.frequency[at], exact.samples.start + found.time[at]};
  }
  return largest;
}

void compare_stretch(const SolvedStretch& stretch, const Signals& signals, Deviation& deviation) {
  const Reception& reception = signals.reception.value();
  const auto* transmission = std::get_if<Reception>(&signals.transmission);
  const std::size_t tones = stretch.tones;
  const std::size_t end =
      stretch.serves_all ? reception.channels.size() / tones : stretch.chirp + 1;
  deviation.filtered_out.take(stretch.filtered_out);
  deviation.upper_bound.take(stretch.filtered_out);
  for (std::size_t chirp = stretch.chirp; chirp < end; ++chirp) {
    for (std::size_t k = 0; k < stretch.samples.count; ++k) {
      LargestError found = distance_at(reception, chirp, stretch, 0, k);
      if (transmission != nullptr) found.take(distance_at(*transmission, chirp, stretch, tones, k));
      if (stretch.left_out[k]) {
        deviation.moments_left_out.push_back(stretch.samples.start +
                                             reception.time[stretch.samples.first + k]);
        take(found, stretch.own_errors[k], deviation.left_out_lower_bound,
             deviation.left_out_upper_bound);
      } else {
        deviation.values_checked += tones;
        take(found, stretch.own_errors[k], deviation.lower_bound, deviation.upper_bound);
      }
    }
  }
}

}  // namespace

Deviation compare(const FrozenSolver& solver, const Signals& signals, const Coverage& coverage,
                  const Progress& progress) {
  if (signals.reflection)
    return compare_pulse(solver, *signals.reflection,
                         std::get_if<Reflection>(&signals.transmission), coverage, progress);
  const std::vector<double>& time = signals.reception.value().time;
  Deviation deviation;
  for_each_stretch(
      solver, static_cast<double>(time.size() - 1) / time.back(), time.size(), coverage, progress,
      [&](const SolvedStretch& stretch) { compare_stretch(stretch, signals, deviation); });
  return deviation;
}

LargestError largest_distance(const Signals& first, const Signals& second) {
  LargestError largest;
  if (const auto& a = first.reflection) {
    const Reflection& b = second.reflection.value();
    for (std::size_t k = 0; k < a->frequency.size(); ++k)
      largest.take(
          {distance({a->co[k], a->cross[k]}, {b.co.at(k), b.cross.at(k)}), a->frequency[k]});
    return largest;
  }
  const Reception& reception = first.reception.value();
  for (std::size_t k = 0; k < reception.channels.size(); ++k)
    largest.take(largest_distance(reception, k, second.reception.value().channels.at(k), 1));
  return largest;
}

LargestError largest_distance(const Reception& reception, std::size_t channel, const Channel& other,
                              std::size_t stride) {
  const Channel& own = reception.channels[channel];
  const double start = reception.start_times.empty() ? 0 : reception.start_times[channel];
  LargestError largest;
  for (std::size_t k = 0; k < reception.time.size(); ++k) {
    largest.take(
        {distance({own.co[k], own.cross[k]}, {other.co.at(k * stride), other.cross.at(k * stride)}),
         own.frequency[k], start + reception.time[k]});
  }
  return largest;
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
  Deviation deviation;
  for (const SolvedStretch& stretch : stretches) compare_stretch(stretch, signals, deviation);
  return deviation;
}

}  // namespace yeecho
