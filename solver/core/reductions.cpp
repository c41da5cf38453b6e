#include "solver/core/reductions.hpp"

#include <cmath>

#include "solver/core/vector_path.hpp"

namespace yeecho {
namespace {

template <class Term>
double sum_over(std::span<const double> values, const Term& term) {
  return on_vector_path(widest_vector_path(), [&]<std::size_t>() {
    const double* const value = values.data();
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < values.size(); ++i) sum += term(value[i]);
    return sum;
  });
}

}  // namespace

double highest_of(std::span<const double> values) {
  return on_vector_path(widest_vector_path(), [&]<std::size_t>() {
    const double* const value = values.data();
    double most = value[0];
#pragma omp simd reduction(max : most)
    for (std::size_t i = 0; i < values.size(); ++i) most = most > value[i] ? most : value[i];
    return most;
  });
}

bool are_finite_from(double least, std::span<const double> values) {
  return sum_over(values, [least](double value) { return 0 * value + (value < least ? 1 : 0); }) ==
         0;
}

double summed_sizes(std::span<const double> values) {
  return sum_over(values, [](double value) { return std::abs(value); });
}

}  // namespace yeecho
