#include "solver/backends/cpu/sweep.hpp"

namespace yeecho::cpu {
namespace {

/// Whatever the compiler makes of 16-byte vectors: NEON on Arm, VSX on POWER.
struct Portable {
  static constexpr int bytes = 16;

  template <class Register>
  static Register fma(Register a, Register b, Register c) {
    for (std::size_t lane = 0; lane < bytes / sizeof c[0]; ++lane) {
      c[lane] = scheme::add_product(a[lane], b[lane], c[lane]);
    }
    return c;
  }
};

}  // namespace

Sweeper portable_sweeper(CellKind kind, Precision precision) {
  return sweeper<Portable>(kind, precision);
}

}  // namespace yeecho::cpu
