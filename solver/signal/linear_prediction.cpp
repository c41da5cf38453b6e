#include "solver/signal/linear_prediction.hpp"

#include <algorithm>
#include <numeric>

#include "solver/core/vector_path.hpp"

namespace yeecho {
namespace {

/// One number of each of the series that are fitted side by side.
template <std::size_t lanes>
struct SideBySide {
  alignas(lanes * sizeof(double)) double re[lanes] = {};
  double im[lanes] = {};

  /// Adds sign conj(a) b.
  template <int sign>
  void add(const SideBySide& a, const SideBySide& b) {
#pragma omp simd
    for (std::size_t k = 0; k < lanes; ++k) {
      re[k] += sign * (a.re[k] * b.re[k] + a.im[k] * b.im[k]);
      im[k] += sign * (a.re[k] * b.im[k] - a.im[k] * b.re[k]);
    }
  }

  void multiply_by_real(const SideBySide& factor) {
#pragma omp simd
    for (std::size_t k = 0; k < lanes; ++k) {
      re[k] *= factor.re[k];
      im[k] *= factor.re[k];
    }
  }
};

/// The weights c[1] to c[L], by least squares. `work` is only room for that.
template <std::size_t lanes>
[[gnu::always_inline]] inline std::vector<SideBySide<lanes>> fit_weights(
    std::span<const SideBySide<lanes>> y, double noise, std::vector<SideBySide<lanes>>& work) {
  const std::size_t count = y.size();
  const std::size_t modes = count / 4;
  work.resize((modes + 1) * (modes + 1));
  const auto sums = [&](std::size_t j, std::size_t k) -> auto& {
    return work[j * (modes + 1) + k];
  };
  // The products of the terms that are j and k places earlier, summed over the rows. Each sum
  // differs from that of j - 1 and k - 1 only by one row at each end.
  double trace[lanes] = {};
  for (std::size_t j = 0; j <= modes; ++j) {
    SideBySide<lanes> sum;
    for (std::size_t m = modes; m < count; ++m) sum.template add<1>(y[m - j], y[m]);
    sums(j, 0) = sum;
    for (std::size_t k = 1; k <= j; ++k) {
      sum = sums(j - 1, k - 1);
      sum.template add<1>(y[modes - j], y[modes - k]);
      sum.template add<-1>(y[count - j], y[count - k]);
      sums(j, k) = sum;
    }
    for (std::size_t lane = 0; lane < lanes && j > 0; ++lane) trace[lane] += sum.re[lane];
  }
  // Cholesky's method, with 1 / L(j, j) on the diagonal. Column 0 is the right-hand side. The
  // forward substitution goes along with it, on the conjugates.
  std::vector<SideBySide<lanes>> c(modes + 1);
  for (std::size_t j = 1; j <= modes; ++j) {
    for (std::size_t k = 1; k <= j; ++k) {
      SideBySide<lanes> sum = sums(j, k);
      for (std::size_t i = 1; i < k; ++i) sum.template add<-1>(sums(k, i), sums(j, i));
      if (k < j) sum.multiply_by_real(sums(k, k));
      sums(j, k) = sum;
    }
    // Tikhonov's term leaves out the exponentials that are no larger than the noise or the
    // rounding.
    for (std::size_t lane = 0; lane < lanes; ++lane)
      sums(j, j).re[lane] =
          1 / std::sqrt(sums(j, j).re[lane] + static_cast<double>(count - modes) * noise * noise +
                        1e-14 * trace[lane]);
    SideBySide<lanes> sum = sums(j, 0);
    for (std::size_t lane = 0; lane < lanes; ++lane) sum.im[lane] = -sum.im[lane];
    for (std::size_t i = 1; i < j; ++i) sum.template add<-1>(sums(j, i), c[i]);
    sum.multiply_by_real(sums(j, j));
    c[j] = sum;
  }
  for (std::size_t j = 1; j <= modes; ++j) {
    for (double& part : c[j].im) part = -part;
  }
  for (std::size_t j = modes; j >= 1; --j) {
    c[j].multiply_by_real(sums(j, j));
    for (std::size_t i = 1; i < j; ++i) c[i].template add<-1>(sums(j, i), c[j]);
  }
  return c;
}

/// The sum of y[m] z^m is P(z) / Q(z), with Q = 1 - sum of c[k] z^k. That gives the tail from the
/// values and the slopes of both at z = 1.
template <std::size_t lanes>
Tail tail_of(std::span<const Complex> y, std::span<const SideBySide<lanes>> c, std::size_t lane) {
  Complex p = 0, p_slope = 0, q = 1, q_slope = 0;
  Complex last_terms = 0, last_moments = 0;
  for (std::size_t k = 1; k < c.size(); ++k) {
    const Complex weight(c[k].re[lane], c[k].im[lane]);
    last_moments += last_terms;
    last_terms += y[y.size() - k];
    q -= weight;
    q_slope -= weight * static_cast<double>(k);
    p += weight * last_terms;
    p_slope += weight * last_moments;
  }
  return {p / q, (p_slope - p / q * q_slope) / q};
}

}  // namespace

std::vector<Tail> continue_series(std::span<const Complex> terms, std::size_t count, double noise,
                                  VectorPath path) {
  std::vector<Tail> tails(terms.size() / count);
  const auto series = [&](std::size_t k) { return terms.subspan(k * count, count); };
  std::vector<std::size_t> loud(tails.size());
  std::iota(loud.begin(), loud.end(), 0);
  std::erase_if(loud, [&](std::size_t k) {
    double power = 0;
    for (const Complex& term : series(k).last(count / 4)) power += norm(term);
    return std::sqrt(power) < 10 * noise;
  });
  on_vector_path(path, [&]<std::size_t lanes>() {
    std::vector<SideBySide<lanes>> y(count);
    std::vector<SideBySide<lanes>> work;
    for (std::size_t first = 0; first < loud.size(); first += lanes) {
      const auto group = std::span(loud).subspan(first, std::min(lanes, loud.size() - first));
      for (std::size_t lane = 0; lane < group.size(); ++lane) {
        for (std::size_t m = 0; const Complex& term : series(group[lane])) {
          y[m].re[lane] = term.real();
          y[m++].im[lane] = term.imag();
        }
      }
      const auto weights = fit_weights<lanes>(y, noise, work);
      for (std::size_t lane = 0; lane < group.size(); ++lane)
        tails[group[lane]] = tail_of<lanes>(series(group[lane]), weights, lane);
    }
  });
  return tails;
}

}  // namespace yeecho
