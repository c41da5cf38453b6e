#include "solver/analysis/least_squares.hpp"

#include <Eigen/Cholesky>
#include <unsupported/Eigen/NonLinearOptimization>

namespace yeecho {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Numbers = std::vector<double>;

/// The search ends when a step lowers χ² by less than this fraction,
constexpr double least_gain = 1e-4;
/// or changes the unknowns by less than this fraction,
constexpr double least_step = 1e-6;
/// or after this many trials.
constexpr int most_trials = 60;

VectorXd to_vector(const Numbers& values) {
  return VectorXd::Map(values.data(), std::ssize(values));
}
Numbers to_numbers(const VectorXd& values) { return {values.begin(), values.end()}; }

MatrixXd to_matrix(const Columns& columns) {
  MatrixXd matrix(std::ssize(columns.front()), std::ssize(columns));
  for (Index k = 0; k < matrix.cols(); ++k) matrix.col(k) = to_vector(columns[k]);
  return matrix;
}

/// What Eigen asks of a problem.
struct Problem {
  const std::function<Numbers(const Numbers&)>& residuals;
  const std::function<Columns(const Numbers&)>& jacobian;
  Index rows;

  [[nodiscard]] Index values() const { return rows; }
  int operator()(const VectorXd& unknowns, VectorXd& found) const {
    found = to_vector(residuals(to_numbers(unknowns)));
    return 0;
  }
  int df(const VectorXd& unknowns, MatrixXd& found) const {
    found = to_matrix(jacobian(to_numbers(unknowns)));
    return 0;
  }
};

}  // namespace

void LinearFit::add(const std::vector<Term>& terms, Complex value) {
  for (const Term& row : terms) {
    projections_[row.unknown] += conj(row.factor) * value;
    for (const Term& column : terms)
      gram_[row.unknown * projections_.size() + column.unknown] += conj(row.factor) * column.factor;
  }
}

std::vector<Complex> LinearFit::solve() const {
  // The real and the imaginary parts make a real system of twice the size.
  const Index count = std::ssize(projections_);
  MatrixXd gram(2 * count, 2 * count);
  VectorXd projections(2 * count);
  for (Index i = 0; i < count; ++i) {
    projections[i] = projections_[i].real();
    projections[count + i] = projections_[i].imag();
    for (Index j = 0; j < count; ++j) {
      const Complex value = gram_[i * count + j];
      gram(i, j) = gram(count + i, count + j) = value.real();
      gram(count + i, j) = value.imag();
      gram(i, count + j) = -value.imag();
    }
  }
  const VectorXd parts = gram.ldlt().solve(projections);
  std::vector<Complex> unknowns(projections_.size());
  for (Index i = 0; i < count; ++i) unknowns[i] = {parts[i], parts[count + i]};
  return unknowns;
}

std::vector<LinearFit::Term> spline_terms(std::size_t k, std::size_t count, double pieces) {
  const double place = pieces * static_cast<double>(k) / static_cast<double>(count - 1);
  const double piece = std::min(std::floor(place), pieces - 1);
  const double s = place - piece;
  const auto inner = [](double t) { return 4 - 6 * t * t + 3 * t * t * t; };
  const auto first = static_cast<std::size_t>(piece);
  return {{first, std::pow(1 - s, 3)},
          {first + 1, inner(s)},
          {first + 2, inner(1 - s)},
          {first + 3, s * s * s}};
}

Minimum minimise(const std::function<Numbers(const Numbers&)>& residuals,
                 const std::function<Columns(const Numbers&)>& jacobian, const Numbers& start) {
  Problem problem{residuals, jacobian, std::ssize(residuals(start))};
  Eigen::LevenbergMarquardt<Problem> search(problem);
  search.parameters.ftol = least_gain;
  search.parameters.xtol = least_step;
  search.parameters.maxfev = most_trials;
  search.parameters.factor = 0.5;  // The first step's limit, as a fraction of the unknowns' size.
  search.useExternalScaling = true;
  search.diag = VectorXd::Ones(std::ssize(start));
  VectorXd unknowns = to_vector(start);
  const auto status = search.minimize(unknowns);
  return {to_numbers(unknowns),
          status != Eigen::LevenbergMarquardtSpace::TooManyFunctionEvaluation &&
              status != Eigen::LevenbergMarquardtSpace::ImproperInputParameters};
}

Columns inverse_gram(const Columns& jacobian) {
  const MatrixXd matrix = to_matrix(jacobian);
  MatrixXd gram = matrix.transpose().lazyProduct(matrix);
  gram.diagonal().array() += 1e-13 * gram.trace() + 1e-6;
  const Eigen::LDLT<MatrixXd> factors(gram);
  Columns inverse(jacobian.size());
  for (Index k = 0; k < gram.cols(); ++k)
    inverse[k] = to_numbers(factors.solve(VectorXd(VectorXd::Unit(gram.cols(), k))));
  return inverse;
}

}  // namespace yeecho
