#include <cmath>

#include "solver/fdtd2d/backends/cpu/rows.hpp"

namespace yeecho::fdtd2d {
namespace {

using Floats = float __attribute__((vector_size(16)));
using Doubles = double __attribute__((vector_size(16)));

template <class VectorType>
struct Portable : UnalignedLoads<VectorType> {
  using Vector = VectorType;
  static Vector fma(Vector a, Vector b, Vector c) {
    for (std::size_t k = 0; k < sizeof(Vector) / sizeof(c[0]); ++k)
      c[k] = std::fma(a[k], b[k], c[k]);
    return c;
  }
};

}  // namespace

VectorKernels portable_kernels() {
  return {Rows<Portable<Floats>, float>::kernels(), Rows<Portable<Doubles>, double>::kernels()};
}

}  // namespace yeecho::fdtd2d
