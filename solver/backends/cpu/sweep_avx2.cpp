#include <immintrin.h>

#include "solver/backends/cpu/sweep.hpp"

namespace yeecho::cpu {
namespace {

struct Avx2 {
  static constexpr int bytes = 32;
  static __m256d fma(__m256d a, __m256d b, __m256d c) { return _mm256_fmadd_pd(a, b, c); }
  static __m256 fma(__m256 a, __m256 b, __m256 c) { return _mm256_fmadd_ps(a, b, c); }
};

}  // namespace

Sweeper avx2_sweeper(CellKind kind, Precision precision) { return sweeper<Avx2>(kind, precision); }

}  // namespace yeecho::cpu
