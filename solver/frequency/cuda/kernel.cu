#include "solver/frequency/cuda/kernel.cuh"
#include "solver/frequency/kernel/integrate.hpp"

namespace yeecho::frequency {
namespace {

/// Its ranges were checked against the arrays when it was made.
struct ThreadPlasma {
  const MeshPoint* points;
  const double* densities;
  int last_point;

  [[nodiscard]] YEECHO_INLINE int last() const { return last_point; }
  [[nodiscard]] YEECHO_INLINE MeshPoint point(int at) const { return points[at]; }
  [[nodiscard]] YEECHO_INLINE double density(int at) const { return densities[at]; }
  [[nodiscard]] static YEECHO_INLINE bool is_traced() { return false; }
  static YEECHO_INLINE void keep(int /*at*/, const Outcome& /*outcome*/) {}
};

/// One thread integrates one wave.
template <class Equation>
__global__ void integrate_waves(const KernelArguments a) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index >= a.work.size()) return;
  const ThreadWork& work = a.work[index];
  const std::size_t count = work.last_point + 1;
  const ThreadPlasma plasma{a.points.range(work.first_point, count),
                            a.densities.range(work.first_density, count), work.last_point};
  a.outcomes[index] =
      Integrator<Equation, ThreadPlasma>(plasma, a.waves[index], work.stride, work.fineness).run();
}

}  // namespace

Kernel kernel_for(Model model) {
  return with_model<double>(
      model, [](auto equation) -> Kernel { return integrate_waves<decltype(equation)>; });
}

}  // namespace yeecho::frequency
