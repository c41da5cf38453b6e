#include "solver/signal/ringing.hpp"

#include <Eigen/Core>
#include <algorithm>

#include "solver/signal/goertzel.hpp"

namespace yeecho {
namespace {

/// The terms that are fitted.
constexpr int fitted_terms = 96;
/// A shorter hop, in samples, would not keep the rest of the band out of a term.
constexpr std::size_t shortest_hop = 12;

/// The sum of the windows from the one that begins at u = 0 on, with u in hops. They are quadratic
/// B-splines, which also add up to any straight line, so they give the moment as well.
double later_windows(double u) {
  const auto squared = [](double value) { return std::pow(std::max(value, 0.0), 2); };
  return u >= 2 ? 1 : (squared(u) - 2 * squared(u - 1)) / 2;
}

/// By Cholesky's method, from the lower triangle. Eigen's own first estimates the condition, which
/// takes longer than the solution.
Eigen::VectorXcd solve_positive(Eigen::MatrixXcd matrix, const Eigen::VectorXcd& right) {
  const Eigen::Index count = matrix.rows();
  for (Eigen::Index k = 0; k < count; ++k) {
    for (Eigen::Index j = 0; j < k; ++j)
      matrix.col(k).tail(count - k) -= conj(matrix(k, j)) * matrix.col(j).tail(count - k);
    matrix.col(k).tail(count - k) *= 1 / std::sqrt(matrix(k, k).real());
  }
  const auto lower = matrix.triangularView<Eigen::Lower>();
  return lower.adjoint().solve(lower.solve(right));
}

}  // namespace

RingingFit::Tail continue_terms(std::span<const Complex> terms, double noise) {
  const auto count = static_cast<int>(terms.size());
  const Eigen::Map<const Eigen::VectorXcd> y(terms.data(), count);
  const int modes = count / 4;
  const int rows = count - modes;
  if (y.tail(modes).norm() < 10 * noise) return {};
  // The products of the terms that are j and k places earlier, summed over the rows. Each sum
  // differs from that of j - 1 and k - 1 only by one row at each end.
  Eigen::MatrixXcd sums = Eigen::MatrixXcd::Zero(modes + 1, modes + 1);
  for (int j = 0; j <= modes; ++j) {
    sums(j, 0) = y.segment(modes - j, rows).dot(y.tail(rows));
    for (int k = 1; k <= j; ++k)
      sums(j, k) = sums(j - 1, k - 1) + conj(y[modes - j]) * y[modes - k] -
                   conj(y[count - j]) * y[count - k];
  }
  // Tikhonov's term leaves out the exponentials that are no larger than the noise or the rounding.
  Eigen::MatrixXcd normal = sums.bottomRightCorner(modes, modes);
  normal.diagonal().array() += rows * noise * noise + 1e-14 * normal.trace().real();
  const Eigen::VectorXcd c = solve_positive(std::move(normal), sums.col(0).tail(modes));

  // The sum of y[m] z^m is P(z) / Q(z), with Q = 1 - sum of c[k] z^k. These are their values and
  // slopes at 1.
  Complex p = 0, p_slope = 0, q = 1, q_slope = 0;
  for (int k = 1; k <= modes; ++k) {
    q -= c[k - 1];
    q_slope -= c[k - 1] * static_cast<double>(k);
    for (int back = 1; back <= k; ++back) {
      p += c[k - 1] * y[count - back];
      p_slope += c[k - 1] * y[count - back] * static_cast<double>(k - back);
    }
  }
  return {p / q, (p_slope - p / q * q_slope) / q};
}

std::optional<RingingFit> RingingFit::of_record(std::size_t count, double from) {
  const double ringing =
      static_cast<double>(count) - std::max(from, static_cast<double>(count) / 3);
  const auto hop = static_cast<std::size_t>(std::max(ringing, 0.0)) / (fitted_terms + 2);
  if (hop < shortest_hop) return std::nullopt;
  return RingingFit(count - hop * (fitted_terms + 2), hop);
}

double RingingFit::weight(std::size_t sample) const {
  return 1 - later_windows((static_cast<double>(sample) - static_cast<double>(first_)) /
                               static_cast<double>(hop_) -
                           fitted_terms);
}

std::vector<RingingFit::Tail> RingingFit::tails(std::span<const double> signal,
                                                std::span<const double> omega_dts,
                                                double noise) const {
  std::vector<Tail> tails(omega_dts.size());
  if (std::ranges::all_of(signal, [](double value) { return value == 0; })) return tails;
  const auto hop = static_cast<double>(hop_);
  std::vector<double> window(3 * hop_);
  for (std::size_t n = 0; n < window.size(); ++n)
    window[n] = later_windows(static_cast<double>(n) / hop) -
                later_windows(static_cast<double>(n) / hop - 1);

  Eigen::MatrixXcd terms(fitted_terms, omega_dts.size());
  std::vector<double> part(window.size());
  const Goertzel transform(omega_dts);
  std::vector<Complex> at_start(omega_dts.size());
  std::vector<Complex> per_hop(omega_dts.size());
  for (std::size_t k = 0; k < omega_dts.size(); ++k) {
    at_start[k] = std::polar(1.0, omega_dts[k] * static_cast<double>(first_));
    per_hop[k] = std::polar(1.0, omega_dts[k] * hop);
  }
  for (int m = 0; m < fitted_terms; ++m) {
    const std::size_t start = first_ + m * hop_;
    std::ranges::transform(window, signal.subspan(start), part.begin(), std::multiplies());
    const std::vector<Complex> sums = transform(part);
    for (Eigen::Index k = 0; k < terms.cols(); ++k) {
      terms(m, k) = sums[k] * at_start[k];
      at_start[k] *= per_hop[k];
    }
  }
  const double next_centre = static_cast<double>(first_) + (fitted_terms + 1.5) * hop;
  for (Eigen::Index k = 0; k < terms.cols(); ++k) {
    const Tail tail = continue_terms({terms.col(k).data(), fitted_terms}, noise);
    if (std::isfinite(std::abs(tail.sum + tail.moment)))
      tails[k] = {tail.sum, next_centre * tail.sum + hop * tail.moment};
  }
  return tails;
}

}  // namespace yeecho
