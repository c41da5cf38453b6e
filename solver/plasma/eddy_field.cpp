#include "solver/plasma/eddy_field.hpp"

#include <algorithm>
#include <cmath>

#include "solver/core/constants.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/limits.hpp"
#include "solver/core/white_noise.hpp"

namespace yeecho {
namespace {

// The eddies are added up on a lattice that is this many times finer than their own. Cubic
// B-splines read that off, and their images carry under 2e-3 of the amplitude at any wavenumber.
constexpr std::int64_t refinement = 4;
/// A point takes this many eddies on each side. The next would add 2e-8.
constexpr std::int64_t eddy_reach = 6;
constexpr std::int64_t noise_block = 64;

using Taps = std::array<double, 2 * eddy_reach>;

/// The weights of the eddies around a place that lies `fraction` past one of them. An eddy has the
/// shape exp(-d²/2), so it is made narrower here by what the splines add.
Taps eddy_weights(double fraction) {
  constexpr double variance = 1 - 1.0 / (3 * refinement * refinement);
  const double height = 1 / std::sqrt(variance * std::sqrt(pi));
  Taps taps{};
  for (std::size_t k = 0; k < taps.size(); ++k) {
    const double away = static_cast<double>(k) - (eddy_reach - 1) - fraction;
    taps[k] = height * std::exp(-away * away / (2 * variance));
  }
  return taps;
}

/// Each sum takes its eddies `stride` apart, and starts one further than the sum before.
void add_eddies(const Taps& taps, const double* heights, std::size_t stride,
                std::span<double> sums) {
#pragma omp simd
  for (std::size_t j = 0; j < sums.size(); ++j) {
    double sum = 0;
#pragma GCC unroll 12
    for (std::size_t tap = 0; tap < 2 * eddy_reach; ++tap)
      sum += taps[tap] * heights[tap * stride + j];
    sums[j] = sum;
  }
}

/// The first of the four fine points that a position takes, and their weights.
struct Spline {
  std::size_t first = 0;
  std::array<double, 4> weights{};

  [[nodiscard]] double of(const double* values, std::size_t stride) const {
    values += first * stride;
    return weights[0] * values[0] + weights[1] * values[stride] + weights[2] * values[2 * stride] +
           weights[3] * values[3 * stride];
  }
};

std::array<double, 4> spline_weights(double f) {
  const double g = 1 - f;
  return {g * g * g * (1.0 / 6), 2.0 / 3 - f * f * (1 - f / 2), 2.0 / 3 - g * g * (1 - g / 2),
          f * f * f * (1.0 / 6)};
}

/// The part of the eddies' lattice that some positions need, along one axis.
struct Window {
  double scale;  ///< Points of the fine lattice in a metre.
  double shift;
  std::int64_t first = 0;
  std::size_t count = 0;

  Window(std::span<const double> positions, double correlation_length, double shifted_by)
      : scale(2 * refinement / correlation_length), shift(shifted_by) {
    double least = positions.empty() ? 0 : positions[0];
    double most = least;
#pragma omp simd reduction(min : least) reduction(max : most)
    for (std::size_t i = 0; i < positions.size(); ++i) {  // NOLINT(modernize-loop-convert)
      least = least < positions[i] ? least : positions[i];
      most = most > positions[i] ? most : positions[i];
    }
    const double low = std::floor(((least - shift) * scale - 1) / refinement);
    const double high = std::floor(((most - shift) * scale + 3) / refinement);
    if (!(high - low < limits::turbulence_points && std::abs(low) < 1e15))
      throw RunError("a correlation length is too small for this grid; raise it");
    first = static_cast<std::int64_t>(low);
    count = static_cast<std::size_t>(high - low) + 1;
  }

  [[nodiscard]] Spline spline(double position) const {
    const double place = (position - shift) * scale;
    const double before = std::floor(place);
    return {static_cast<std::size_t>(static_cast<std::int64_t>(before) - 1 - refinement * first),
            spline_weights(place - before)};
  }
};

}  // namespace

std::vector<double> EddyField::heights(std::int64_t row, std::int64_t first, std::size_t count,
                                       std::span<const TimeSlice> slices, Noise& used) {
  std::vector<double> sum(count);
  const std::int64_t end = first + static_cast<std::int64_t>(count);
  for (const TimeSlice& slice : slices) {
    for (std::int64_t start = first & -noise_block; start < end; start += noise_block) {
      const std::array key{slice.index, row, start};
      auto kept = noise_.extract(key);
      const auto stream =
          (static_cast<std::uint64_t>(slice.index) << 32) + static_cast<std::uint64_t>(row);
      const std::vector<double>& values =
          kept ? used.insert(std::move(kept)).position->second
               : used[key] = white_noise(NoiseOf::eddies, turbulence_->seed,
                                         static_cast<std::int64_t>(stream), start, noise_block);
      const std::int64_t stop = std::min(end, start + noise_block);
#pragma omp simd
      for (std::int64_t i = std::max(first, start); i < stop; ++i)
        sum[i - first] += slice.weight * values[i - start];
    }
  }
  return sum;
}

std::vector<double> EddyField::at(std::span<const double> r, std::span<const double> s,
                                  double time) {
  if (r.empty()) return {};
  const Poloidal& poloidal = turbulence_->poloidal.value();
  const Window across(r, turbulence_->correlation_length, turbulence_->velocity * time);
  const Window along(s, poloidal.correlation_length, 0);
  const std::size_t width = refinement * along.count;
  if (static_cast<double>(width * refinement * across.count) > 5 * limits::turbulence_points)
    throw RunError("the correlation lengths are too small for this grid; raise them");

  // First each row of eddies is added up along s,
  const std::size_t rows = across.count + 2 * eddy_reach - 1;
  std::vector<double> lines(rows * width);
  const std::vector<TimeSlice> slices = time_slices(turbulence_->correlation_time, time);
  std::vector<double> part(along.count);
  Noise used;
  for (std::size_t k = 0; k < rows; ++k) {
    const std::int64_t row = across.first - (eddy_reach - 1) + static_cast<std::int64_t>(k);
    const double flow = poloidal.velocity.at(static_cast<double>(row * refinement) / across.scale);
    const double back = -flow * time * along.scale / refinement;
    if (!(std::abs(back) < 1e15)) throw RunError("the flow is too fast; lower it");
    const std::vector<double> eddies =
        heights(row, along.first + static_cast<std::int64_t>(std::floor(back)) - (eddy_reach - 1),
                along.count + 2 * eddy_reach, slices, used);
    for (std::size_t phase = 0; phase < refinement; ++phase) {
      const double place = back - std::floor(back) + static_cast<double>(phase) / refinement;
      const std::size_t carry = place < 1 ? 0 : 1;
      const Taps taps = eddy_weights(place - static_cast<double>(carry));
      add_eddies(taps, &eddies[carry], 1, part);
      for (std::size_t j = 0; j < along.count; ++j)
        lines[k * width + refinement * j + phase] = part[j];
    }
  }
  noise_ = std::move(used);

  // then the rows across r,
  std::vector<double> fine(refinement * across.count * width);
  for (std::size_t phase = 0; phase < refinement; ++phase) {
    const Taps taps = eddy_weights(static_cast<double>(phase) / refinement);
    for (std::size_t i = 0; i < across.count; ++i)
      add_eddies(taps, &lines[i * width], width,
                 std::span(fine).subspan((refinement * i + phase) * width, width));
  }

  // and last the splines give each point. On a lattice, each row of points has one r, and the s of
  // the row before.
  std::vector<double> values(r.size());
  std::vector<double> line(width);
  std::vector<Spline> columns;
  for (std::size_t i = 0, end = 0; i < r.size(); i = end) {
    while (end < r.size() && r[end] == r[i]) ++end;
    const std::size_t count = end - i;
    if (columns.size() != count ||
        (!s.empty() && !std::ranges::equal(s.subspan(i, count), s.subspan(i - count, count)))) {
      columns.resize(count);
      for (std::size_t k = 0; k < count; ++k) columns[k] = along.spline(s.empty() ? 0 : s[i + k]);
    }
    const Spline row = across.spline(r[i]);
    const std::size_t from = count == 1 ? columns[0].first : 0;
    const std::size_t to = count == 1 ? from + 4 : width;
#pragma omp simd
    for (std::size_t j = from; j < to; ++j) line[j] = row.of(&fine[j], width);
    for (std::size_t k = 0; k < count; ++k) values[i + k] = columns[k].of(line.data(), 1);
  }
  return values;
}

}  // namespace yeecho
