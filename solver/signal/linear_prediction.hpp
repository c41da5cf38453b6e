#pragma once
// A sum of a few damped exponentials has terms that follow from those before them:
//     y[m] = c[1] y[m - 1] + ... + c[L] y[m - L].
// The weights c are fitted to the known terms. They then give the sum of all later terms in closed
// form.

#include <span>
#include <vector>

#include "solver/core/complex.hpp"
#include "solver/core/hardware.hpp"

namespace yeecho {

/// With m counted from the first term after the known ones: the sums of y[m] and of m y[m].
struct Tail {
  Complex sum = 0;
  Complex moment = 0;
};

/// `terms` holds several series of `count` terms, end to end. For each, it fits up to a quarter as
/// many exponentials as there are terms, and none below the noise. Every vector path gives the same
/// bits.
std::vector<Tail> continue_series(std::span<const Complex> terms, std::size_t count, double noise,
                                  VectorPath path = widest_vector_path());

}  // namespace yeecho
