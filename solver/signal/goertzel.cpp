#include "solver/signal/goertzel.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace yeecho {
namespace {

using Two [[gnu::vector_size(16)]] = double;

/// One register of recurrences.
template <class Register>
struct Recurrences {
  static constexpr std::size_t lanes = sizeof(Register) / sizeof(double);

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
/// of them. It is inlined, to take the instructions of its caller.
template <class Register, std::size_t... k>
[[gnu::always_inline]] inline std::vector<Complex> recur(std::span<const double> signal,
                                                         std::span<const Complex> turns,
                                                         std::index_sequence<k...>) {
  constexpr std::size_t lanes = Recurrences<Register>::lanes;
  constexpr std::size_t together = sizeof...(k) * lanes;
  std::vector<Complex> padded(turns.begin(), turns.end());
  padded.resize((padded.size() + together - 1) / together * together);
  std::vector<Complex> sums(padded.size());
  for (std::size_t first = 0; first < padded.size(); first += together) {
    Recurrences<Register> all[sizeof...(k)];
    (all[k].start(&padded[first + k * lanes]), ...);
    for (std::size_t n = signal.size(); n-- > 0;) (all[k].take(signal[n]), ...);
    (all[k].finish(&padded[first + k * lanes], &sums[first + k * lanes]), ...);
  }
  sums.resize(turns.size());
  return sums;
}

#ifdef __x86_64__
using Four [[gnu::vector_size(32)]] = double;
using Eight [[gnu::vector_size(64)]] = double;

[[gnu::target("avx2,fma")]] std::vector<Complex> recur_avx2(std::span<const double> signal,
                                                            std::span<const Complex> turns) {
  return recur<Four>(signal, turns, std::make_index_sequence<5>());
}

[[gnu::target("avx512f")]] std::vector<Complex> recur_avx512(std::span<const double> signal,
                                                             std::span<const Complex> turns) {
  return recur<Eight>(signal, turns, std::make_index_sequence<7>());
}
#endif

}  // namespace

Goertzel::Goertzel(std::span<const double> omega_dts, VectorPath path) : path_(path) {
  turns_.reserve(omega_dts.size());
  for (const double omega_dt : omega_dts) turns_.push_back(std::polar(1.0, -omega_dt));
}

std::vector<Complex> Goertzel::operator()(std::span<const double> signal) const {
  if (std::ranges::all_of(signal, [](double value) { return value == 0; }))
    return std::vector<Complex>(turns_.size());
#ifdef __x86_64__
  if (path_ == VectorPath::avx512) return recur_avx512(signal, turns_);
  if (path_ == VectorPath::avx2) return recur_avx2(signal, turns_);
#endif
  return recur<Two>(signal, turns_, std::make_index_sequence<4>());
}

}  // namespace yeecho
