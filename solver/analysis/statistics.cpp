#include "solver/analysis/statistics.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <numbers>
#include <numeric>

#include "solver/analysis/spectrum.hpp"

namespace yeecho {
namespace {

/// The errors are good to about a fifth with this many blocks. A large correlation has fewer, so
/// that all hold this many products.
constexpr std::size_t most_blocks = 16;
constexpr std::size_t most_products = 10'000'000;

double draws_in_block(std::size_t draws, std::size_t products) {
  const std::size_t blocks =
      std::clamp<std::size_t>(most_products / (products + 1), 2, most_blocks);
  return draws < 2 ? HUGE_VAL
                   : static_cast<double>(draws) / static_cast<double>(std::min(blocks, draws));
}

}  // namespace

Statistics::Statistics(std::size_t frequencies, std::vector<std::size_t> references,
                       std::size_t draws)
    : frequencies_(frequencies),
      references_(std::move(references)),
      block_draws_(draws_in_block(draws, frequencies * references_.size())),
      signal_{{},
              std::vector<Complex>(frequencies),
              std::vector<double>(frequencies),
              std::vector<Complex>(frequencies * references_.size())},
      phase_(signal_) {}

void Statistics::add_to(Sums& sums, std::vector<Complex> draw) const {
  assert(draw.size() == frequencies_);
  if (empty()) sums.origin = draw;
  for (std::size_t k = 0; k < frequencies_; ++k) {
    draw[k] -= sums.origin[k];
    sums.values[k] += draw[k];
    sums.squares[k] += std::norm(draw[k]);
  }
  Complex* product = sums.products.data();
  for (const std::size_t reference : references_) {
    const Complex a = draw[reference];
    for (const Complex& b : draw) {
      // a b*, spelled out: the library's product checks for NaN, and is not vectorised.
      *product++ += Complex(a.real() * b.real() + a.imag() * b.imag(),
                            a.imag() * b.real() - a.real() * b.imag());
    }
  }
}

void Statistics::add(std::span<const Complex> signal, std::span<const double> phase) {
  if (draws_ >= static_cast<double>(marks_.size() + 1) * block_draws_)
    marks_.push_back({draws_, signal_, phase_});
  add_to(signal_, {signal.begin(), signal.end()});
  add_to(phase_, {phase.begin(), phase.end()});
  ++draws_;
}

void Statistics::add_record(const std::vector<std::span<const Complex>>& channels,
                            std::span<const double> optical_phases) {
  std::vector<std::vector<double>> phases;
  for (std::size_t k = 0; k < frequencies_; ++k) {
    auto& phase = phases.emplace_back(unwrapped_phase(channels[k]));
    const bool has_optics = k < optical_phases.size() && !std::isnan(optical_phases[k]);
    if (!has_optics && empty()) continue;
    const double own =
        has_optics ? phase.front()
                   : std::reduce(phase.begin(), phase.end()) / static_cast<double>(phase.size());
    const double shift = nearest_branch(own, has_optics ? optical_phases[k] : mean_phase(k)) - own;
    for (double& value : phase) value += shift;
  }
  std::vector<Complex> signal(frequencies_);
  std::vector<double> phase(frequencies_);
  for (std::size_t sample = 0; sample < channels.front().size(); ++sample) {
    for (std::size_t k = 0; k < frequencies_; ++k) {
      signal[k] = channels[k][sample];
      phase[k] = phases[k][sample];
    }
    add(signal, phase);
  }
}

Complex Statistics::mean(const Sums& sums, std::size_t frequency) const {
  return sums.origin[frequency] + sums.values[frequency] / draws_;
}

double Statistics::variance(const Sums& sums, std::size_t frequency) const {
  const double excess =
      sums.squares[frequency] / draws_ - std::norm(sums.values[frequency] / draws_);
  return excess < 0 ? 0 : excess;
}

double Statistics::mean_phase(std::size_t frequency) const {
  return mean(phase_, frequency).real();
}

std::vector<double> Statistics::coherent_phases() const {
  // A Gaussian phase with an rms below this is more than pi from its mean in 2 draws of 10,000.
  constexpr double widest = 0.83;
  // A phase that is spread over many turns gathers as closely by chance, at most this often.
  constexpr double chance = 1e-3;
  const std::vector<double> total = total_power();
  std::vector<double> phases(frequencies_, NAN);
  for (std::size_t k = 0; k < frequencies_; ++k) {
    const Complex coherent = mean(signal_, k);
    const double spread = std::sqrt(std::max(std::log(total[k] / norm(coherent)), 0.0));
    const double part_of_turn = spread * std::sqrt(std::numbers::e / (2 * pi));
    if (spread < widest && std::pow(part_of_turn, draws_ - 1) < chance)
      phases[k] = std::arg(coherent);
  }
  return phases;
}

std::vector<double> Statistics::coherent_power() const {
  std::vector<double> power(frequencies_);
  for (std::size_t k = 0; k < frequencies_; ++k) power[k] = std::norm(mean(signal_, k));
  return power;
}

std::vector<double> Statistics::total_power() const {
  std::vector<double> power = coherent_power();
  for (std::size_t k = 0; k < frequencies_; ++k) power[k] += variance(signal_, k);
  return power;
}

std::vector<double> Statistics::phase_rms() const {
  std::vector<double> rms(frequencies_);
  for (std::size_t k = 0; k < frequencies_; ++k) rms[k] = std::sqrt(variance(phase_, k));
  return rms;
}

std::vector<double> Statistics::normalised(const Sums& sums, bool magnitude) const {
  std::vector<double> result;
  result.reserve(sums.products.size());
  std::vector<double> deviations(frequencies_);
  for (std::size_t k = 0; k < frequencies_; ++k) deviations[k] = std::sqrt(variance(sums, k));
  for (const std::size_t a : references_) {
    for (std::size_t b = 0; b < frequencies_; ++b) {
      const Complex covariance =
          (sums.products[result.size()] - sums.values[a] * std::conj(sums.values[b]) / draws_) /
          draws_;
      const double spread = deviations[a] * deviations[b];
      const double value = magnitude ? std::sqrt(std::norm(covariance)) : covariance.real();
      result.push_back(spread > 0 ? std::clamp(value / spread, -1.0, 1.0) : NAN);
    }
  }
  return result;
}

void Statistics::Sums::subtract(const Sums& other) {
  std::ranges::transform(values, other.values, values.begin(), std::minus());
  std::ranges::transform(squares, other.squares, squares.begin(), std::minus());
  std::ranges::transform(products, other.products, products.begin(), std::minus());
}

std::vector<double> Statistics::errors_of(
    const std::function<std::vector<double>(const Statistics&)>& estimate) const {
  const std::vector<double> whole = estimate(*this);
  std::vector<double> sums(whole.size()), squares(whole.size());
  const auto blocks = static_cast<double>(marks_.size() + 1);
  for (std::size_t block = 0; block <= marks_.size(); ++block) {
    // What came before the block, and what came after it.
    Statistics others(frequencies_, references_);
    if (block > 0)
      std::tie(others.draws_, others.signal_, others.phase_) =
          std::tie(marks_[block - 1].draws, marks_[block - 1].signal, marks_[block - 1].phase);
    if (block < marks_.size()) {
      Mark later = marks_[block];
      later.signal.subtract(signal_);
      later.phase.subtract(phase_);
      others.signal_.subtract(later.signal);
      others.phase_.subtract(later.phase);
      others.draws_ += draws_ - later.draws;
    }
    others.signal_.origin = signal_.origin;
    others.phase_.origin = phase_.origin;
    for (std::size_t k = 0; const double value : estimate(others)) {
      sums[k] += value - whole[k];
      squares[k] += std::pow(value - whole[k], 2);
      ++k;
    }
  }
  for (std::size_t k = 0; k < whole.size(); ++k) {
    const double variance = (blocks - 1) / blocks * (squares[k] - sums[k] * sums[k] / blocks);
    squares[k] = blocks < 2 ? NAN : std::sqrt(variance < 0 ? 0 : variance);
  }
  return squares;
}

Correlations::Correlations(const Statistics& statistics, std::span<const double> cutoffs) {
  const std::vector<std::size_t>& references = statistics.references();
  // The own antenna's part of each row, or the rest of it.
  const auto part = [&](const std::vector<double>& all, bool is_own) {
    const std::size_t width = all.size() / references.size();
    std::vector<double> kept;
    for (std::size_t k = 0; k < all.size(); ++k) {
      if ((k % width < cutoffs.size()) == is_own) kept.push_back(all[k]);
    }
    return kept;
  };
  const auto estimate = [&](const auto& find) {
    return Estimate{find(statistics), statistics.errors_of(find)};
  };
  const Estimate all = estimate(std::mem_fn(&Statistics::correlation));
  signal = {part(all.values, true), part(all.errors, true)};
  bistatic = {part(all.values, false), part(all.errors, false)};
  phase = estimate([&](const Statistics& some) { return part(some.phase_correlation(), true); });
  length = estimate([&](const Statistics& some) {
    return correlation_lengths(part(some.correlation(), true), references, cutoffs);
  });
}

// Each lag is normalised with the samples that overlap at it. Those of the whole record would
// favour short lags.
Lag lag_between(std::span<const Complex> signal, std::span<const Complex> later,
                double sample_rate) {
  const std::size_t size = std::bit_ceil(2 * signal.size());
  const std::ptrdiff_t count = std::ssize(signal);
  const auto spectrum = [&](std::span<const Complex> values, std::vector<double>& power_before) {
    const Complex mean = std::reduce(values.begin(), values.end()) / static_cast<double>(count);
    std::vector<Complex> padded(size);
    for (std::size_t k = 0; k < values.size(); ++k) {
      padded[k] = values[k] - mean;
      power_before.push_back(power_before.back() + std::norm(padded[k]));
    }
    return fft(padded, Exponent::minus);
  };
  std::vector<double> of_signal{0}, of_later{0};
  std::vector<Complex> product = spectrum(later, of_later);
  std::ranges::transform(product, spectrum(signal, of_signal), product.begin(),
                         [](Complex a, Complex b) { return a * conj(b); });
  product = fft(product, Exponent::plus);
  const auto at = [&](std::ptrdiff_t lag) {
    const std::ptrdiff_t ahead = std::max<std::ptrdiff_t>(lag, 0), behind = ahead - lag;
    const double powers = (of_signal[count - ahead] - of_signal[behind]) *
                          (of_later[count - behind] - of_later[ahead]);
    return std::abs(product[(size + lag) % size]) / (static_cast<double>(size) * std::sqrt(powers));
  };
  std::ptrdiff_t best = 0;
  for (std::ptrdiff_t lag = -count / 4; lag <= count / 4; ++lag)
    best = at(lag) > at(best) ? lag : best;
  const double before = at(best - 1), after = at(best + 1);
  const double offset = std::clamp((after - before) / (2 * (2 * at(best) - before - after)), -0.5,
                                   0.5);  // Of a parabola.
  return {(static_cast<double>(best) + offset) / sample_rate,
          std::min(at(best) + offset * (after - before) / 4, 1.0)};
}

std::vector<double> correlation_lengths(std::span<const double> correlation,
                                        std::span<const std::size_t> references,
                                        std::span<const double> cutoffs) {
  constexpr double level = 1 / std::numbers::e;
  // If the nearest channel is already below this, it shows only that the length is shorter.
  constexpr double lost_level = level / 2;
  std::vector<std::size_t> inwards;
  for (std::size_t k = 0; k < cutoffs.size(); ++k) {
    if (std::isfinite(cutoffs[k])) inwards.push_back(k);
  }
  std::ranges::sort(inwards, {}, [&](std::size_t k) { return cutoffs[k]; });

  std::vector<double> lengths;
  for (const std::size_t reference : references) {
    const auto row = correlation.subspan(lengths.size() * cutoffs.size(), cutoffs.size());
    double sum = 0;
    int sides = 0;
    const auto walk = [&](const auto& begin, const auto& end) {
      const auto from = std::find(begin, end, reference);
      const auto low = std::find_if(from, end, [&](std::size_t k) { return !(row[k] > level); });
      if (low == end || low == from || std::isnan(row[*low])) return;
      if (low - 1 == from && row[*low] < lost_level) return;
      const double fraction = (row[low[-1]] - level) / (row[low[-1]] - row[*low]);
      sum += std::abs(std::lerp(cutoffs[low[-1]], cutoffs[*low], fraction) - cutoffs[reference]);
      ++sides;
    };
    walk(inwards.begin(), inwards.end());
    walk(inwards.rbegin(), inwards.rend());
    lengths.push_back(sides > 0 ? sum / sides : NAN);
  }
  return lengths;
}

}  // namespace yeecho
