#include "solver/signal/goertzel.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/core/vector_path.hpp"

namespace yeecho {
namespace {

template <std::size_t lanes>
struct RegisterOf {
  using Type [[gnu::vector_size(lanes * sizeof(double))]] = double;
};

/// One register of recurrences.
template <std::size_t lanes>
struct Recurrences {
  using Register = typename RegisterOf<lanes>::Type;

  [[gnu::always_inline]] void start(const Complex* turns) {
    Register twice_cosines{};
    for (std::size_t k = 0; k < lanes; ++k) twice_cosines[k] = 2 * turns[k].real();
    twice_cosine = twice_cosines;
  }

  [[gnu::always_inline]] void take(double value) {
    Register next = value - before;
#pragma omp simd
    for (std::size_t k = 0; k < lanes; ++k) next[k] = std::fma(twice_cosine[k], last[k], next[k]);
    before = last;
    last = next;
  }

  [[gnu::always_inline]] void finish(const Complex* turns, Complex* sums) const {
    const Register lasts = last;
    const Register befores = before;
    for (std::size_t k = 0; k < lanes; ++k) sums[k] = lasts[k] - befores[k] * turns[k];
  }

  Register twice_cosine{};
  Register last{};
  Register before{};
};

/// Independent recurrences fill the pipeline, so each pass over the signal keeps several registers
/// of them.
template <std::size_t lanes, std::size_t... k>
[[gnu::always_inline]] inline std::vector<Complex> recur(std::span<const double> signal,
                                                         std::span<const Complex> turns,
                                                         std::index_sequence<k...>) {
  constexpr std::size_t together = sizeof...(k) * lanes;
  std::vector<Complex> padded(turns.begin(), turns.end());
  padded.resize((padded.size() + together - 1) / together * together);
  std::vector<Complex> sums(padded.size());
  for (std::size_t first = 0; first < padded.size(); first += together) {
    Recurrences<lanes> all[sizeof...(k)];
    (all[k].start(&padded[first + k * lanes]), ...);
    for (std::size_t n = signal.size(); n-- > 0;) (all[k].take(signal[n]), ...);
    (all[k].finish(&padded[first + k * lanes], &sums[first + k * lanes]), ...);
  }
  sums.resize(turns.size());
  return sums;
}

}  // namespace

Goertzel::Goertzel(std::span<const double> omega_dts, VectorPath path) : path_(path) {
  turns_.reserve(omega_dts.size());
  for (const double omega_dt : omega_dts) turns_.push_back(std::polar(1.0, -omega_dt));
}

std::vector<Complex> Goertzel::operator()(std::span<const double> signal) const {
  if (std::ranges::all_of(signal, [](double value) { return value == 0; }))
    return std::vector<Complex>(turns_.size());
  return on_vector_path(path_, [&]<std::size_t lanes>() {
    return recur<lanes>(signal, turns_, std::make_index_sequence<3 + lanes / 2>());
  });
}

}  // namespace yeecho
