#include "solver/signal/iq_receiver.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "solver/core/constants.hpp"

namespace yeecho {
namespace {

constexpr int taps = 2 * IqReceiver::reach;
constexpr int phases = 1024;  // Interpolating between so many is good to 1e-6.
using Taps = std::array<double, taps>;

/// The shape of the Kaiser window. It gives the most damping that still leaves the passband flat.
constexpr double kaiser_beta = 9.8;

/// A sinc under that window, at `lag` samples from its middle.
double filter_weight(double lag) {
  const double window =
      std::cyl_bessel_i(0, kaiser_beta * std::sqrt(1 - std::pow(lag / IqReceiver::reach, 2)));
  return window * (lag == 0 ? 1 : std::sin(pi * lag) / (pi * lag));
}

/// Row p weighs a value p / phases after a sample, for that sample
/// (tap `reach` - 1) and those around it. Each row sums to 1.
const std::vector<Taps>& filter_table() {
  static const std::vector<Taps> table = [] {
    std::vector<Taps> rows(phases + 1);
    for (int p = 0; p <= phases; ++p) {
      double sum = 0;
      for (int tap = 0; tap < taps; ++tap) {
        const double lag = tap + 1 - IqReceiver::reach - static_cast<double>(p) / phases;
        sum += rows[p][tap] = filter_weight(lag);
      }
      for (double& weight : rows[p]) weight /= sum;
    }
    return rows;
  }();
  return table;
}

/// The weights of a value that lies `place` rows of the table after a sample.
Taps weights_at(double place) {
  const std::size_t row = std::min<std::size_t>(static_cast<std::size_t>(place), phases - 1);
  const double fraction = place - static_cast<double>(row);
  const Taps* rows = &filter_table()[row];
  Taps weights;
  for (int tap = 0; tap < taps; ++tap)
    weights[tap] = rows[0][tap] + fraction * (rows[1][tap] - rows[0][tap]);
  return weights;
}

}  // namespace

double IqReceiver::gain(double shift) {
  constexpr int per_sample = 2;  // The filter passes nothing that would alias at this rate.
  static const auto weights = [] {
    std::array<double, std::size_t{per_sample} * reach> half{};
    for (std::size_t k = 0; k < half.size(); ++k)
      half[k] = filter_weight(static_cast<double>(k) / per_sample) * (k == 0 ? 1 : 2);
    return half;
  }();
  if (std::abs(shift) >= per_sample / 2.0) return 0;
  const Complex turn = std::polar(1.0, 2 * pi * shift / per_sample);
  Complex sum = 0;
  double whole = 0;
  for (auto weight = weights.rbegin(); weight != weights.rend(); ++weight) {
    sum = sum * turn + *weight;
    whole += *weight;
  }
  return sum.real() / whole;
}

void label(Reception& reception, std::span<const Tone> tones, double rate, std::size_t first,
           std::size_t count) {
  reception.time.resize(count);
  for (std::size_t k = 0; k < count; ++k) reception.time[k] = static_cast<double>(first + k) / rate;
  for (std::size_t index = 0; index < reception.channels.size(); ++index) {
    Channel& channel = reception.channels[index];
    channel.co.resize(count);
    channel.cross.resize(count);
    channel.frequency.resize(count);
    for (std::size_t k = 0; k < count; ++k)
      channel.frequency[k] = tones[index % tones.size()].frequency(reception.time[k]);
  }
}

void IqSamples::add(double position, std::span<const Complex> areas) {
  const double before = std::floor(position);
  const Taps weights = weights_at((position - before) * phases);
  const std::int64_t first = static_cast<std::int64_t>(before) + 1 - IqReceiver::reach;
  if (values.empty()) first_sample = first;
  const std::size_t width = areas.size();
  const std::size_t offset = static_cast<std::size_t>(first - first_sample) * width;
  values.resize(std::max(values.size(), offset + taps * width));
  for (std::size_t tap = 0; tap < taps; ++tap) {
    Complex* const row = &values[offset + tap * width];
    for (std::size_t k = 0; k < width; ++k) row[k] += weights[tap] * areas[k];
  }
}

}  // namespace yeecho
