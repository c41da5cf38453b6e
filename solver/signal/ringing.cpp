#include "solver/signal/ringing.hpp"

#include <algorithm>

#include "solver/signal/goertzel.hpp"

namespace yeecho {
namespace {

/// The terms that are fitted.
constexpr int fitted_terms = 96;
/// A shorter hop, in periods, would not keep the rest of the band out of a term.
constexpr double shortest_hop = 1.8;

/// The sum of the windows from the one that begins at u = 0 on, with u in hops. They are quadratic
/// B-splines, which also add up to any straight line, so they give the moment as well.
double later_windows(double u) {
  const auto squared = [](double value) { return std::pow(std::max(value, 0.0), 2); };
  return u >= 2 ? 1 : (squared(u) - 2 * squared(u - 1)) / 2;
}

}  // namespace

std::optional<RingingFit> RingingFit::of_record(std::size_t count, double from, double period) {
  const double ringing =
      static_cast<double>(count) - std::max(from, static_cast<double>(count) / 3);
  const auto hop = static_cast<std::size_t>(std::max(ringing, 0.0)) / (fitted_terms + 2);
  if (static_cast<double>(hop) < shortest_hop * period) return std::nullopt;
  return RingingFit(count - hop * (fitted_terms + 2), hop);
}

double RingingFit::weight(std::size_t sample) const {
  return 1 - later_windows((static_cast<double>(sample) - static_cast<double>(first_)) /
                               static_cast<double>(hop_) -
                           fitted_terms);
}

std::vector<Tail> RingingFit::tails(std::span<const double> signal,
                                    std::span<const double> omega_dts, double noise) const {
  if (std::ranges::all_of(signal, [](double value) { return value == 0; }))
    return std::vector<Tail>(omega_dts.size());
  const auto hop = static_cast<double>(hop_);
  std::vector<double> window(3 * hop_);
  for (std::size_t n = 0; n < window.size(); ++n)
    window[n] = later_windows(static_cast<double>(n) / hop) -
                later_windows(static_cast<double>(n) / hop - 1);

  std::vector<Complex> terms(fitted_terms * omega_dts.size());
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
    for (std::size_t k = 0; k < sums.size(); ++k) {
      terms[k * fitted_terms + m] = sums[k] * at_start[k];
      at_start[k] *= per_hop[k];
    }
  }
  const double next_centre = static_cast<double>(first_) + (fitted_terms + 1.5) * hop;
  std::vector<Tail> tails = continue_series(terms, fitted_terms, noise);
  for (Tail& tail : tails)
    tail = std::isfinite(norm(tail.sum + tail.moment))
               ? Tail{tail.sum, next_centre * tail.sum + hop * tail.moment}
               : Tail();
  return tails;
}

}  // namespace yeecho
