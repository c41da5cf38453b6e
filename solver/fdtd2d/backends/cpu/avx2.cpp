#include <immintrin.h>

#include "solver/fdtd2d/backends/cpu/rows.hpp"

namespace yeecho::fdtd2d {
namespace {

using Floats = float __attribute__((vector_size(32)));
using Doubles = double __attribute__((vector_size(32)));

struct Avx2Floats {
  using Vector = Floats;

  /// A load that spans two cache lines is slow, so the odd shifts are shuffled from two others.
  template <int shift>
  static YEECHO_INLINE Vector shifted(const float* from) {
    if constexpr (shift % 2 == 0) return _mm256_loadu_ps(from + shift);
    const float* low = shift < 0 ? from - 4 : from;
    return _mm256_castsi256_ps(_mm256_alignr_epi8(_mm256_castps_si256(_mm256_loadu_ps(low + 4)),
                                                  _mm256_castps_si256(_mm256_loadu_ps(low)),
                                                  (shift + 4) % 4 * sizeof(float)));
  }
  static YEECHO_INLINE Vector fma(Vector a, Vector b, Vector c) { return _mm256_fmadd_ps(a, b, c); }
};

struct Avx2Doubles : UnalignedLoads<Doubles> {
  using Vector = Doubles;
  static YEECHO_INLINE Vector fma(Vector a, Vector b, Vector c) { return _mm256_fmadd_pd(a, b, c); }
};

}  // namespace

VectorKernels avx2_kernels() {
  return {Rows<Avx2Floats, float>::kernels(), Rows<Avx2Doubles, double>::kernels()};
}

}  // namespace yeecho::fdtd2d
