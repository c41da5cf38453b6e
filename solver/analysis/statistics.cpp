#include "solver/analysis/statistics.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numbers>
#include <numeric>

#include "solver/analysis/spectrum.hpp"

namespace yeecho {

Statistics::Statistics(std::size_t frequencies, std::vector<std::size_t> references)
    : frequencies_(frequencies),
      references_(std::move(references)),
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
  for (const std::size_t a : references_) {
    for (std::size_t b = 0; b < frequencies_; ++b) {
      const Complex covariance =
          (sums.products[result.size()] - sums.values[a] * std::conj(sums.values[b]) / draws_) /
          draws_;
      const double spread = std::sqrt(variance(sums, a) * variance(sums, b));
      const double value = magnitude ? std::abs(covariance) : covariance.real();
      result.push_back(spread > 0 ? std::clamp(value / spread, -1.0, 1.0) : NAN);
    }
  }
  return result;
}

std::vector<double> correlation_lengths(std::span<const double> correlation,
                                        std::span<const std::size_t> references,
                                        std::span<const double> cutoffs) {
  constexpr double level = 1 / std::numbers::e;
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
