#include "solver/experiment/experiment.hpp"

#include "solver/core/errors.hpp"

namespace yeecho {

std::vector<std::uint64_t> seeds_of(const Experiment& experiment) {
  std::vector<std::uint64_t> seeds;
  for (const Fluctuation& term : experiment.plasma.fluctuations) {
    if (const auto* turbulence = std::get_if<Turbulence>(&term)) seeds.push_back(turbulence->seed);
  }
  if (experiment.instrument) seeds.push_back(experiment.instrument->seed);
  return seeds;
}

void set_seeds(Experiment& experiment, std::span<const std::uint64_t> seeds) {
  auto next = seeds.begin();
  for (Fluctuation& term : experiment.plasma.fluctuations) {
    if (auto* turbulence = std::get_if<Turbulence>(&term)) {
      turbulence->seed = *next++;
      turbulence->cache = std::make_shared<ChunkCache>();
    }
  }
  if (experiment.instrument) experiment.instrument->seed = *next;
}

void require_one_dimension(const Experiment& experiment) {
  const char* key = !experiment.receivers.empty()  ? "receivers"
                    : experiment.source.y != 0     ? "source.y_m"
                    : experiment.source.focus != 0 ? "source.focus_m"
                                                   : nullptr;
  if (key == nullptr) return;
  throw InputError(
      key,
      R"(needs "solver": "fdtd2d", because this solver has one dimension; set that, or leave this key out)");
}

void require_one_mode(const Experiment& experiment) {
  const Source& source = experiment.source;
  if (source.direction.nz != 0)
    throw InputError(
        "source.azimuth_deg",
        R"(must be 0, since nothing varies along z in two dimensions; leave it out, or use "solver": "frequency" for a slab)");
  if (!std::holds_alternative<Mode>(source.polarization))
    throw InputError(
        "source.polarization",
        R"(cannot be an angle, since the two modes are apart in two dimensions; use "O" or "X")");
}

std::vector<double> wave_frequencies(const Experiment& experiment) {
  constexpr std::size_t chirp_frequencies = 201;
  const Waveform& waveform = experiment.waveform();
  if (waveform.pulse() != nullptr) return experiment.output.frequencies;
  if (!waveform.is_steady()) return waveform.typical_frequencies(chirp_frequencies);
  std::vector<double> frequencies;
  for (const Tone& tone : waveform.tones()) frequencies.push_back(tone.start);
  return frequencies;
}

}  // namespace yeecho
