#include "solver/fdtd/run/batch_check.hpp"

#include "solver/fdtd/run/self_check.hpp"

namespace yeecho::fdtd {

void check_results(std::span<const Plan> plans, std::span<Result> results, const Backend& backend,
                   int threads, const Progress& progress) {
  const auto solving = frequency::make_cpu_backend(threads);
  for (std::size_t index = 0; index < plans.size(); ++index)
    check_result(plans[index], results[index], {backend, *solving}, progress);
}

}  // namespace yeecho::fdtd
