#include <immintrin.h>

#include "solver/fdtd2d/backends/cpu/rows.hpp"

namespace yeecho::fdtd2d {
namespace {

using Floats = float __attribute__((vector_size(32)));
using Doubles = double __attribute__((vector_size(32)));

struct Avx2Floats : UnalignedLoads<Floats> {
  using Vector = Floats;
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
