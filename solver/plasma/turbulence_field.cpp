#include "solver/plasma/turbulence_field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "solver/core/constants.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/fft.hpp"
#include "solver/core/limits.hpp"
#include "solver/core/white_noise.hpp"

namespace yeecho {
namespace {

/// Where chunk 0 begins. A line from x = 0 reads one point before that, which would otherwise take
/// a chunk of its own. The noise is drawn four points at a time.
constexpr std::int64_t chunk_offset = -4;

/// Fine enough that the B-splines' images carry under 2e-3 of the amplitude at any wavenumber.
double lattice_spacing(const Turbulence& turbulence) {
  const double gaussian = turbulence.correlation_length / 8;
  return turbulence.power_law ? std::min(gaussian, 0.8 / turbulence.power_law->k_max) : gaussian;
}

/// The wavenumber of an FFT's bin, in radians per lattice point.
double wavenumber(std::size_t bin, std::size_t size) {
  return 2 * pi * static_cast<double>(std::min(bin, size - bin)) / static_cast<double>(size);
}

/// What reading off with cubic B-splines does to the amplitude.
double spline_response(double k) { return k == 0 ? 1 : std::pow(std::sin(k / 2) / (k / 2), 4); }

/// The spectrum asked for, in units of the lattice.
struct Spectrum {
  double length;
  double index;
  double k_max;  ///< 0 for a Gaussian correlation.

  [[nodiscard]] double amplitude(double k) const {
    if (k_max == 0) return std::exp(-k * k * length * length / 8);
    return k > k_max ? 0 : std::pow(std::max(1.0, k * length), -index / 2);
  }
  bool operator==(const Spectrum&) const = default;
};

std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

}  // namespace

bool changes_only_by_turbulence(const Plasma& plasma) {
  return !(plasma.displacement && plasma.displacement->uses_time()) &&
         std::ranges::all_of(plasma.fluctuations, [](const Fluctuation& term) {
           return !changes(term) || std::holds_alternative<Turbulence>(term);
         });
}

Plasma stand_in_for(Plasma plasma) {
  std::uint64_t seed = std::uint64_t{1} << 32;
  for (Fluctuation& term : plasma.fluctuations) {
    if (auto* turbulence = std::get_if<Turbulence>(&term)) turbulence->seed = seed++;
  }
  return plasma;
}

/// A kernel that reaches `reach` points either way, as the factor for each bin of an FFT.
struct TurbulenceField::Filter {
  Spectrum spectrum;
  std::size_t reach;
  std::vector<double> gain;

  explicit Filter(const Spectrum& asked) : spectrum(asked) {
    // A Gaussian's kernel is down to e^-18 at 3 L. A power law's corners ring on, so its kernel is
    // tapered, which rounds them over about 0.2 / L.
    const bool tapered = spectrum.k_max != 0;
    reach = 4 * static_cast<std::size_t>(std::lround((tapered ? 24 : 3) * spectrum.length / 4));
    const std::size_t size = std::max<std::size_t>(256, std::bit_ceil(4 * reach));
    std::vector<Complex> ideal(size);
    for (std::size_t bin = 0; bin < size; ++bin) {
      const double k = wavenumber(bin, size);
      ideal[bin] = spectrum.amplitude(k) / spline_response(k);
    }
    std::vector<Complex> kernel = fft(ideal, Exponent::minus);
    for (std::size_t i = 0; i < size; ++i) {
      const double away = static_cast<double>(std::min(i, size - i)) / static_cast<double>(reach);
      kernel[i] *= away > 1 ? 0 : (tapered ? (1 + std::cos(pi * away)) / 2 : 1);
    }
    double power = 0;
    for (const Complex& factor : fft(kernel, Exponent::plus)) {
      power += std::pow(factor.real() * spline_response(wavenumber(gain.size(), size)), 2);
      gain.push_back(factor.real());
    }
    // The variance is power / size, and the two unscaled FFTs of a chunk multiply by size.
    for (double& factor : gain) factor /= std::sqrt(power * static_cast<double>(size));
  }

  /// The points of one FFT that the kernel's wrapping leaves alone. A chunk has twice as many.
  [[nodiscard]] std::size_t valid() const { return gain.size() - 2 * reach; }
};

std::shared_ptr<const TurbulenceField::Filter> TurbulenceField::filter_for(
    const Turbulence& turbulence, double spacing) {
  const PowerLaw law = turbulence.power_law.value_or(PowerLaw{});
  const Spectrum spectrum{turbulence.correlation_length / spacing, law.index, law.k_max * spacing};
  // The cases of a sweep mostly share a spectrum, and its filter costs as much as a field.
  thread_local std::shared_ptr<const Filter> last;
  if (!last || last->spectrum != spectrum) last = std::make_shared<const Filter>(spectrum);
  return last;
}

TurbulenceField::TurbulenceField(const Turbulence& turbulence)
    : seed_(turbulence.seed),
      velocity_(turbulence.velocity),
      correlation_time_(turbulence.correlation_time),
      spacing_(lattice_spacing(turbulence)),
      cache_(turbulence.cache) {
  if (!std::isnormal(spacing_)) throw RunError("the correlation length is too small; raise it");
  filter_ = filter_for(turbulence, spacing_);
}

/// Independent fields every tau/2, weighted by exp(-2 (t - tj)²/tau²), correlate as exp(-t²/tau²).
std::vector<TimeSlice> time_slices(std::optional<double> correlation_time, double time) {
  if (!correlation_time) return {{0, 1}};
  constexpr int reach = 6;
  const double now = 2 * time / *correlation_time;
  if (!(std::abs(now) < 1e15)) throw RunError("the correlation time is too short; raise it");
  const auto before = static_cast<std::int64_t>(std::floor(now));
  std::vector<TimeSlice> slices;
  double power = 0;
  for (std::int64_t index = before - reach + 1; index <= before + reach; ++index) {
    const double away = now - static_cast<double>(index);
    // The second factor lets a slice come and go without a jump in the first two derivatives.
    const double weight = std::exp(-away * away / 2) * std::pow(1 - std::pow(away / reach, 16), 3);
    slices.push_back({index, weight});
    power += weight * weight;
  }
  for (TimeSlice& slice : slices) slice.weight /= std::sqrt(power);
  return slices;
}

/// The kernel is real, so one complex FFT filters both halves of a chunk.
std::vector<double> TurbulenceField::make_chunk(std::int64_t slice, std::int64_t chunk) const {
  const std::size_t size = filter_->gain.size();
  const std::size_t half = filter_->valid();
  const std::int64_t first = chunk * static_cast<std::int64_t>(2 * half) + chunk_offset -
                             static_cast<std::int64_t>(filter_->reach);
  const std::vector<double> noise =
      white_noise(NoiseOf::turbulence, seed_, slice, first, half + size);
  std::vector<Complex> work(size);
  for (std::size_t i = 0; i < size; ++i) work[i] = {noise[i], noise[half + i]};
  work = fft(work, Exponent::plus);
  for (std::size_t i = 0; i < size; ++i) work[i] *= filter_->gain[i];
  work = fft(work, Exponent::minus);
  std::vector<double> filtered(2 * half);
  for (std::size_t i = 0; i < half; ++i) {
    filtered[i] = work[filter_->reach + i].real();
    filtered[half + i] = work[filter_->reach + i].imag();
  }
  return filtered;
}

std::vector<double> TurbulenceField::cached_chunk(std::int64_t slice, std::int64_t chunk) const {
  const auto [length, index, k_max] = filter_->spectrum;
  return cache_->get({seed_, {length, index, k_max}, slice, chunk},
                     [&] { return make_chunk(slice, chunk); });
}

std::vector<double> TurbulenceField::coefficients(std::int64_t first, std::int64_t end,
                                                  double time) {
  const auto length = static_cast<std::int64_t>(2 * filter_->valid());
  std::vector<double> sum(end - first);
  decltype(chunks_) used;
  for (const TimeSlice& slice : time_slices(correlation_time_, time)) {
    for (std::int64_t chunk = floor_divide(first - chunk_offset, length);
         chunk * length + chunk_offset < end; ++chunk) {
      std::vector<double>& values = used[{slice.index, chunk}];
      auto kept = chunks_.extract({slice.index, chunk});
      values = kept ? std::move(kept.mapped()) : cached_chunk(slice.index, chunk);
      const std::int64_t start = chunk * length + chunk_offset;
      const std::int64_t stop = std::min(end, start + length);
      for (std::int64_t i = std::max(first, start); i < stop; ++i) {
        sum[i - first] += slice.weight * values[i - start];
      }
    }
  }
  chunks_ = std::move(used);
  return sum;
}

std::vector<double> TurbulenceField::at(std::span<const double> x, double time) {
  if (x.empty()) return {};
  const auto on_lattice = [shift = velocity_ * time, density = 1 / spacing_](double position) {
    return (position - shift) * density;
  };
  const double low = std::floor(on_lattice(x.front()));
  const double high = std::floor(on_lattice(x.back()));
  if (!(high - low <= limits::turbulence_points && std::abs(low) < 1e15)) {
    throw RunError(fmt::format(
        "turbulence this fine needs a point every {:.3g} m, and the limit is {:g} of them; raise "
        "correlation_length_m or lower k_max_per_m",
        spacing_, limits::turbulence_points));
  }
  // One spare at the end, where subtracting `low` can round up.
  const std::vector<double> c =
      coefficients(static_cast<std::int64_t>(low) - 1, static_cast<std::int64_t>(high) + 4, time);

  // Many positions share an interval, so its cubic is made once.
  std::vector<double> values(x.size());
  for (std::size_t i = 0; i < x.size();) {
    double s = on_lattice(x[i]) - low;
    const auto j = static_cast<std::size_t>(s);
    const double c0 = (c[j] + 4 * c[j + 1] + c[j + 2]) * (1.0 / 6);
    const double c1 = (c[j + 2] - c[j]) / 2;
    const double c2 = (c[j] + c[j + 2]) / 2 - c[j + 1];
    const double c3 = (c[j + 3] - c[j]) * (1.0 / 6) + (c[j + 1] - c[j + 2]) / 2;
    const auto start = static_cast<double>(j);
    for (; i < x.size() && (s = on_lattice(x[i]) - low - start) < 1; ++i) {
      values[i] = c0 + s * (c1 + s * (c2 + s * c3));
    }
  }
  return values;
}

}  // namespace yeecho
