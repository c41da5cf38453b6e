#include "solver/signal/frozen/tones.hpp"

#include <bit>
#include <deque>

#include "solver/signal/iq_receiver.hpp"
#include "solver/signal/sampling.hpp"

namespace yeecho::frozen {
namespace {

/// The plane waves of one block. They keep a GPU busy, and take a few seconds of one core.
constexpr std::size_t block_waves = 65'536;
/// However many channels there are, the margins take no more than half of a block.
constexpr std::size_t shortest_block = 128;
/// A forecast of the shift starts the oversampling at up to this, and aliasing raises it up to
constexpr double most_first_oversampling = 8;
/// this. Only a sudden change of the plasma gets there.
constexpr std::size_t most_oversampling = 256;
/// A chirp that passes a resonance has beats without bound, but they pass too quickly to matter.
constexpr std::size_t most_chirp_oversampling = 32;

/// A loss in the receiver's filter is believed where the error of freezing the plasma is below this
/// fraction of it.
constexpr double trusted_fraction = 0.1;

Reception empty_reception(std::span<const Tone> tones, double rate, const Stretch& stretch) {
  Reception reception{{}, std::vector<Channel>(tones.size())};
  label(reception, tones, rate, stretch.first, stretch.count);
  return reception;
}

void append_to(Reception& reception, const Reception& later, std::size_t samples) {
  const auto extend = [&](auto& values, const auto& more) {
    values.reserve(samples);
    values.insert(values.end(), more.begin(), more.end());
  };
  extend(reception.time, later.time);
  reception.channels.resize(later.channels.size());
  for (std::size_t k = 0; k < later.channels.size(); ++k) {
    extend(reception.channels[k].frequency, later.channels[k].frequency);
    extend(reception.channels[k].co, later.channels[k].co);
    extend(reception.channels[k].cross, later.channels[k].cross);
    extend(reception.channels[k].error, later.channels[k].error);
  }
}

void add_channels(Reception& reception, Reception later) {
  reception.time = std::move(later.time);
  std::ranges::move(later.channels, std::back_inserter(reception.channels));
}

/// A sample's loss in the receiver's filter, if it is noticeable and that filter sees a plasma that
/// can be frozen.
LargestError trusted_loss(std::span<const SampleErrors> errors, std::size_t k) {
  constexpr std::size_t reach = IqReceiver::reach;
  const LargestError& loss = errors[k].filtered_out;
  bool counts = loss.error > noticeable_loss;
  for (std::size_t near = k - std::min(k, reach);
       counts && near < std::min(k + reach, errors.size()); ++near)
    counts = errors[near].freezing.error < trusted_fraction * loss.error;
  return counts ? loss : LargestError();
}

}  // namespace

void ToneRecord::append(const ToneRecord& later, std::size_t samples) {
  append_to(reception, later.reception, samples);
  if (later.transmission)
    append_to(transmission ? *transmission : transmission.emplace(), *later.transmission, samples);
  errors.take(later.errors);
}

void ToneRecord::add_chirp(ToneRecord later) {
  errors.take(later.errors);
  add_channels(reception, std::move(later.reception));
  if (later.transmission)
    add_channels(transmission ? *transmission : transmission.emplace(),
                 std::move(*later.transmission));
}

std::size_t first_oversampling(const Waveform& waveform, double rate, double shift) {
  // A chirp's second and third bounce beat beyond the passband, and must not alias into it.
  const double least = waveform.is_steady() ? 1 : 2;
  // A pulse has no rate.
  const double needed = rate > 0 ? std::ceil(shift / (IqReceiver::passband * rate)) : 0;
  return std::bit_ceil(
      static_cast<std::size_t>(std::clamp(needed, least, most_first_oversampling)));
}

ToneRecorder::ToneRecorder(const FrozenSolver& solver, double rate, double shift,
                           double most_moments)
    : setup_(solver, rate, shift, first_oversampling(solver.experiment().waveform(), rate, shift)),
      most_oversampling_(std::min(
          most_moments,
          static_cast<double>(setup_.slope == 0 ? most_oversampling : most_chirp_oversampling))) {}

std::size_t ToneRecorder::first_moments(std::size_t samples) const {
  if (!setup_.is_changing && setup_.slope == 0) return 1;
  return (samples + 2 * setup_.margin(setup_.first_oversampling)) * setup_.first_oversampling;
}

std::size_t ToneRecorder::longest_stretch() const {
  if (!setup_.is_changing && setup_.slope == 0) return block_waves;
  const std::size_t waves =
      setup_.tones.size() * setup_.solver.waves_per_case(setup_.tones.front().start);
  const std::size_t margins = 2 * setup_.margin(setup_.first_oversampling);
  // With its margins, a block then just fills an FFT.
  return std::bit_ceil(std::max({block_waves / (2 * waves * setup_.first_oversampling),
                                 shortest_block, 2 * margins})) -
         margins;
}

ToneRecord ToneRecorder::record(const Stretch& stretch, const Progress& progress,
                                std::vector<Errors>* each_sample) const {
  ToneRecord record{empty_reception(setup_.tones, setup_.rate, stretch), {}, {}};
  if (setup_.solver.experiment().far_end == FarEnd::vacuum) record.transmission = record.reception;
  if (!setup_.is_changing && setup_.slope == 0) {
    record_constant(record, progress);
    if (each_sample != nullptr) each_sample->assign(stretch.count, record.errors);
    return record;
  }

  std::vector<SampleErrors> errors(stretch.count);
  std::deque<std::pair<Stretch, std::size_t>> open{{stretch, setup_.first_oversampling}};
  for (Progress part = progress; !open.empty(); open.pop_front(), part = progress.part(1, 1)) {
    const auto [samples, oversampling] = open.front();
    const std::size_t place = samples.first - stretch.first;
    const auto own = std::span(errors).subspan(place, samples.count);
    std::ranges::fill(own, SampleErrors{});
    solve_block(setup_, samples, oversampling, part,
                {record.reception, record.transmission, place, own});
    if (2 * static_cast<double>(oversampling) > most_oversampling_) continue;

    // Aliased samples are solved again, twice as densely. Close ones share their margins.
    const std::size_t longest =
        std::max(longest_stretch() * setup_.first_oversampling / (2 * oversampling),
                 2 * setup_.margin(oversampling));
    std::optional<Stretch> again;
    for (std::size_t k = 0; k < samples.count; ++k) {
      // Where freezing the plasma is the larger error, more moments would not help.
      if (own[k].aliasing <= std::max(setup_.solver.error_allowed(), own[k].freezing.error / 2))
        continue;
      const std::size_t sample = samples.first + k;
      if (again && (sample > again->first + again->count + 2 * setup_.margin(oversampling) ||
                    sample >= again->first + longest))
        open.emplace_back(*std::exchange(again, {}), 2 * oversampling);
      if (!again) again = Stretch{sample, 0, stretch.start};
      again->count = sample + 1 - again->first;
    }
    if (again) open.emplace_back(*again, 2 * oversampling);
  }
  for (SampleErrors& sample : errors) {
    sample.mesh.error = std::max(sample.mesh.error, sample.aliasing);
    const double frozen = sample.freezing.error + sample.delaying.error;
    sample.freezing.take(sample.delaying);
    sample.freezing.error = frozen;
  }
  const bool is_too_fast = outruns_receivers(setup_.solver.experiment().waveform(), setup_.rate);
  for (std::size_t k = 0; k < errors.size(); ++k) {
    Errors one{errors[k].mesh, errors[k].freezing, trusted_loss(errors, k)};
    record.errors.take(one);
    if (is_too_fast) one.filtered_out = {};
    for (Channel& channel : record.reception.channels)
      channel.error.push_back(one.total() + one.filtered_out.error);
    if (each_sample != nullptr) each_sample->push_back(one);
  }
  return record;
}

void ToneRecorder::record_constant(ToneRecord& record, const Progress& progress) const {
  std::vector<FrozenCase> cases;
  cases.reserve(setup_.tones.size());
  for (const Tone& tone : setup_.tones) cases.push_back({tone.start});
  const std::vector<FrozenSolution> solutions = setup_.solver.solve(cases, Slopes::no, progress);
  const auto fill = [](Channel& channel, const Response& value) {
    std::ranges::fill(channel.co, value.co);
    std::ranges::fill(channel.cross, value.cross);
  };
  for (std::size_t k = 0; k < solutions.size(); ++k) {
    fill(record.reception.channels[k], solutions[k].echo.value);
    if (record.transmission) fill(record.transmission->channels[k], solutions[k].through.value);
    record.reception.channels[k].error.assign(record.reception.time.size(), solutions[k].error);
    record.errors.solution.take({solutions[k].error, setup_.tones[k].start});
  }
}

}  // namespace yeecho::frozen
