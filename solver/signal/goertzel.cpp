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

  [[gnu::always_inline]] void start(const double* omega_dts) {
    Register twice_cosines{};
    for (std::size_t k = 0; k < lanes; ++k) twice_cosines[k] = 2 * std::cos(omega_dts[k]);
    twice_cosine = twice_cosines;
  }

  [[gnu::always_inline]] void take(double value) {
    const Register next = (value - before) + twice_cosine * last;
    before = last;
    last = next;
  }

  [[gnu::always_inline]] void finish(const double* omega_dts, Complex* sums) const {
    const Register lasts = last;
    const Register befores = before;
    for (std::size_t k = 0; k < lanes; ++k)
      sums[k] = lasts[k] - befores[k] * std::polar(1.0, -omega_dts[k]);
  }

  Register twice_cosine{};
  Register last{};
  Register before{};
};

/// Independent recurrences fill the pipeline, so each pass over the signal keeps several registers
/// of them. It is inlined, to take the instructions of its caller.
template <class Register, std::size_t... k>
[[gnu::always_inline]] inline std::vector<Complex> recur(std::span<const double> signal,
                                                         std::span<const double> omega_dts,
                                                         std::index_sequence<k...>) {
  constexpr std::size_t lanes = Recurrences<Register>::lanes;
  constexpr std::size_t together = sizeof...(k) * lanes;
  std::vector<double> padded(omega_dts.begin(), omega_dts.end());
  padded.resize((padded.size() + together - 1) / together * together);
  std::vector<Complex> sums(padded.size());
  for (std::size_t first = 0; first < padded.size(); first += together) {
    Recurrences<Register> all[sizeof...(k)];
    (all[k].start(&padded[first + k * lanes]), ...);
    for (std::size_t n = signal.size(); n-- > 0;) (all[k].take(signal[n]), ...);
    (all[k].finish(&padded[first + k * lanes], &sums[first + k * lanes]), ...);
  }
  sums.resize(omega_dts.size());
  return sums;
}

#ifdef __x86_64__
using Four [[gnu::vector_size(32)]] = double;
using Eight [[gnu::vector_size(64)]] = double;

[[gnu::target("avx2")]] std::vector<Complex> recur_avx2(std::span<const double> signal,
                                                        std::span<const double> omega_dts) {
  return recur<Four>(signal, omega_dts, std::make_index_sequence<5>());
}

[[gnu::target("avx512f")]] std::vector<Complex> recur_avx512(std::span<const double> signal,
                                                             std::span<const double> omega_dts) {
  return recur<Eight>(signal, omega_dts, std::make_index_sequence<7>());
}
#endif

}  // namespace

std::vector<Complex> goertzel(std::span<const double> signal, std::span<const double> omega_dts,
                              [[maybe_unused]] VectorPath path) {
  if (std::ranges::all_of(signal, [](double value) { return value == 0; }))
    return std::vector<Complex>(omega_dts.size());
#ifdef __x86_64__
  if (path == VectorPath::avx512) return recur_avx512(signal, omega_dts);
  if (path == VectorPath::avx2) return recur_avx2(signal, omega_dts);
#endif
  return recur<Two>(signal, omega_dts, std::make_index_sequence<4>());
}

}  // namespace yeecho
