#include "solver/receiver/waveform.hpp"

#include <algorithm>
#include <cmath>

#include "solver/model/constants.hpp"
#include "solver/model/fft.hpp"
#include "solver/model/launch.hpp"

namespace yeecho {
namespace {

/// A cosine costs a third of a GPU's step. So take one for each block of steps, and rotate between.
void add_tone(const Tone& tone, const Clock& clock, std::int64_t first, std::span<double> field) {
  constexpr std::int64_t block = 256;
  const std::int64_t end = first + std::ssize(field);
  const Complex speed_up = std::polar(1.0, 2 * pi * tone.rate * clock.dt * clock.dt);
  for (std::int64_t start = first / block * block; start < end; start += block) {
    const double time = clock.time(start);
    Complex wave = std::polar(1.0, tone.phase(time));
    Complex turn = std::polar(1.0, 2 * pi * tone.frequency(time + clock.dt / 2) * clock.dt);
    for (std::int64_t step = start; step < std::min(start + block, end); ++step) {
      if (step >= first) field[step - first] += wave.real();
      wave *= turn;
      turn *= speed_up;
    }
  }
}

}  // namespace

PulseShape::PulseShape(const Pulse& pulse)
    : centre((pulse.low + pulse.high) / 2),
      width(1 / (2 * pi * std::max((pulse.high - pulse.low) / 3.6, 0.03 * centre))) {}

double PulseShape::field(double time) const {
  if (std::abs(time) >= half_length()) return 0;
  return std::exp(-time * time / (2 * width * width)) * std::cos(2 * pi * centre * time);
}

double PulseShape::spectrum(double frequency) const {
  const auto lobe = [&](double offset) { return std::exp(-2 * std::pow(pi * width * offset, 2)); };
  return width * std::sqrt(pi / 2) * (lobe(frequency - centre) + lobe(frequency + centre));
}

double Tone::phase(double time) const {
  const double turns = frequency(time / 2) * time;
  return 2 * pi * (turns - std::floor(turns));
}

std::vector<Tone> tones_of(const Source& source) {
  std::vector<Tone> tones;
  if (const auto* chirp = std::get_if<Chirp>(&source.signal)) {
    tones.push_back({chirp->first, (chirp->last - chirp->first) / chirp->sweep_time});
  } else if (const auto* comb = std::get_if<Comb>(&source.signal)) {
    for (const double frequency : comb->frequencies) tones.push_back({frequency, 0});
  }
  return tones;
}

double fade_time(const Source& source) { return 80 / band_of(source).low; }

void launched_field(const Source& source, const Clock& clock, std::int64_t first,
                    std::span<double> field) {
  std::ranges::fill(field, 0);
  const std::int64_t end = first + std::ssize(field);
  if (const auto* pulse = std::get_if<Pulse>(&source.signal)) {
    const PulseShape shape(*pulse);
    for (std::int64_t step = first; step < end && clock.time(step) < shape.half_length(); ++step) {
      field[step - first] = shape.field(clock.time(step));
    }
    return;
  }
  for (const Tone& tone : tones_of(source)) add_tone(tone, clock, first, field);
  const double fade_steps = fade_time(source) / clock.dt;
  for (std::int64_t step = first; step < end && static_cast<double>(step) < fade_steps; ++step) {
    // An error function, from 8e-9 to as near 1.
    field[step - first] *= std::erfc(4 - 8 * static_cast<double>(step) / fade_steps) / 2;
  }
}

}  // namespace yeecho
