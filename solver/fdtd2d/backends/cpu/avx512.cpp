#include <immintrin.h>

#include "solver/fdtd2d/backends/cpu/rows.hpp"

namespace yeecho::fdtd2d {
namespace {

/// A load that is not aligned would take two cache lines, so it shifts two aligned vectors.
template <class VectorType>
struct ShiftedLoads {
  using Vector = VectorType;

  template <int shift, class Real>
  static YEECHO_INLINE Vector shifted(const Real* from) {
    constexpr int width = sizeof(Vector) / sizeof(Real);
    constexpr int words = (shift + width) % width * static_cast<int>(sizeof(Real)) / 4;
    const Real* low = shift < 0 ? from - width : from;
    const __m512i first = _mm512_load_si512(low);
    if constexpr (shift == 0) return reinterpret_cast<Vector>(first);
    return reinterpret_cast<Vector>(
        _mm512_maskz_alignr_epi32(0xffff, _mm512_load_si512(low + width), first, words));
  }
};

using Floats = float __attribute__((vector_size(64)));
using Doubles = double __attribute__((vector_size(64)));

struct Avx512Floats : ShiftedLoads<Floats> {
  static YEECHO_INLINE Vector fma(Vector a, Vector b, Vector c) { return _mm512_fmadd_ps(a, b, c); }
};

struct Avx512Doubles : ShiftedLoads<Doubles> {
  static YEECHO_INLINE Vector fma(Vector a, Vector b, Vector c) { return _mm512_fmadd_pd(a, b, c); }
};

}  // namespace

VectorKernels avx512_kernels() {
  return {Rows<Avx512Floats, float>::kernels(), Rows<Avx512Doubles, double>::kernels()};
}

}  // namespace yeecho::fdtd2d
