#include "solver/fdtd/segments/segment_signal.hpp"

#include <algorithm>

namespace yeecho::fdtd {
namespace {

template <class AnyState>
auto arrays_of(AnyState& state) {
  return std::array{&state.e[0], &state.e[1], &state.e[2], &state.v[0],
                    &state.v[1], &state.v[2], &state.by,   &state.bz};
}

std::vector<double> numbers_of(const State& state) {
  std::vector<double> all;
  for (const auto* values : arrays_of(state)) all.insert(all.end(), values->begin(), values->end());
  return all;
}

State state_of(std::span<const double> all) {
  State state(all.size() / 8);
  for (auto* values : arrays_of(state)) {
    std::ranges::copy(all.first(values->size()), values->begin());
    all = all.subspan(values->size());
  }
  return state;
}

}  // namespace

// The lists are the scalars, the samples, any ringing, the snapshots' steps, and then their states.

SegmentData data_of(const SegmentSignal& signal) {
  const auto real = [](std::int64_t whole) { return static_cast<double>(whole); };
  const auto [slope, curvature, time] = signal.suddenness;
  SegmentData data(4);
  data[0] = {real(signal.first_step),
             real(signal.last_step),
             signal.seconds,
             real(signal.received.first_sample),
             slope,
             curvature,
             time};
  for (const Complex& value : signal.received.values)
    data[1].insert(data[1].end(), {value.real(), value.imag()});
  if (signal.ringing) data[2] = numbers_of(*signal.ringing);
  for (const auto& [step, state] : signal.snapshots) {
    data[3].push_back(real(step));
    data.push_back(numbers_of(state));
  }
  return data;
}

SegmentSignal signal_of(const SegmentData& data) {
  const std::vector<double>& scalars = data.at(0);
  SegmentSignal signal;
  signal.first_step = std::llround(scalars[0]);
  signal.last_step = std::llround(scalars[1]);
  signal.seconds = scalars[2];
  signal.received.first_sample = std::llround(scalars[3]);
  signal.suddenness = {scalars[4], scalars[5], scalars[6]};
  for (std::size_t k = 0; k < data[1].size(); k += 2)
    signal.received.values.emplace_back(data[1][k], data[1][k + 1]);
  if (!data[2].empty()) signal.ringing = state_of(data[2]);
  for (std::size_t k = 0; k < data[3].size(); ++k)
    signal.snapshots.emplace(std::llround(data[3][k]), state_of(data[4 + k]));
  return signal;
}

}  // namespace yeecho::fdtd
