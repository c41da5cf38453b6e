#pragma once
// Least squares, from Eigen. It is slow to compile, so only least_squares.cpp includes it.

#include <functional>
#include <vector>

#include "solver/core/complex.hpp"

namespace yeecho {

/// A matrix, as a list of its columns.
using Columns = std::vector<std::vector<double>>;

/// A linear fit of complex values, whose equations each have only a few of the unknowns.
class LinearFit {
 public:
  struct Term {
    std::size_t unknown;
    Complex factor;
  };

  explicit LinearFit(std::size_t unknowns) : gram_(unknowns * unknowns), projections_(unknowns) {}

  /// Adds the equation that the sum of these terms is `value`.
  void add(const std::vector<Term>& terms, Complex value);

  /// An unknown that no equation has is 0.
  [[nodiscard]] std::vector<Complex> solve() const;

 private:
  std::vector<Complex> gram_;
  std::vector<Complex> projections_;
};

/// The four cubic B-splines that are not zero at sample `k` of `count`, where the samples are cut
/// into so many pieces. There are three more unknowns than pieces.
std::vector<LinearFit::Term> spline_terms(std::size_t k, std::size_t count, double pieces);

struct Minimum {
  std::vector<double> unknowns;
  bool converged = false;
};

/// Minimises the sum of the squared residuals by the method of Levenberg and Marquardt (Moré 1978).
/// The residuals are in units of their errors, and a change of 1 in any unknown is a large one.
Minimum minimise(const std::function<std::vector<double>(const std::vector<double>&)>& residuals,
                 const std::function<Columns(const std::vector<double>&)>& jacobian,
                 const std::vector<double>& start);

/// (JᵀJ + ridge)⁻¹. The ridge gives a direction that nothing determines a huge, finite variance.
Columns inverse_gram(const Columns& jacobian);

}  // namespace yeecho
