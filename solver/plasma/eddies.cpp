#include "solver/plasma/eddies.hpp"

#include <algorithm>
#include <cmath>

#include "solver/core/complex.hpp"
#include "solver/core/constants.hpp"
#include "solver/core/errors.hpp"
#include "solver/core/limits.hpp"
#include "solver/core/vector_path.hpp"
#include "solver/core/white_noise.hpp"

namespace yeecho {
namespace {

// The eddies are added up on a lattice that is this many times finer than their own. Cubic
// B-splines read that off, and their images carry under 2e-3 of the amplitude at any wavenumber.
constexpr std::int64_t usual_refinement = 4;
/// The smaller eddies of a power law are most of its work, and have little of its power.
constexpr std::int64_t small_refinement = 2;
/// A larger area is done in parts, which bounds the memory.
constexpr double most_fine_points = 8e6;
/// A point takes this many eddies on each side. The next would add 2e-8.
constexpr std::int64_t eddy_reach = 6;
constexpr std::int64_t noise_block = 8;

using Taps = std::array<double, 2 * eddy_reach>;

/// The weights of the eddies around a place that lies `fraction` past one of them. An eddy has the
/// shape exp(-d²/2), so it is made narrower here by what the splines add.
Taps eddy_weights(double fraction, std::int64_t refinement) {
  const double variance = 1 - 1 / static_cast<double>(3 * refinement * refinement);
  const double height = 1 / std::sqrt(variance * std::sqrt(pi));
  Taps taps{};
  for (std::size_t k = 0; k < taps.size(); ++k) {
    const double away = static_cast<double>(k) - (eddy_reach - 1) - fraction;
    taps[k] = height * std::exp(-away * away / (2 * variance));
  }
  return taps;
}

/// No bit depends on the path.
template <class Work>
void on_widest_vectors(const Work& work) {
  on_vector_path(widest_vector_path(), [&]<std::size_t>() { work(); });
}

/// Each sum takes its eddies `stride` apart, and starts one further than the sum before.
void add_eddies(const Taps& taps, const double* heights, std::size_t stride,
                std::span<double> sums) {
  on_widest_vectors([=] {
#pragma omp simd
    for (std::size_t j = 0; j < sums.size(); ++j) {
      double sum = 0;
#pragma GCC unroll 12
      for (std::size_t tap = 0; tap < 2 * eddy_reach; ++tap)
        sum += taps[tap] * heights[tap * stride + j];
      sums[j] = sum;
    }
  });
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

/// Without curved surfaces, each row of a grid has one r.
bool lies_in_rows(std::span<const double> r) {
  constexpr std::size_t shortest_row = 8;
  std::size_t rows = 1;
  for (std::size_t i = 1; i < r.size() && rows * shortest_row <= r.size(); ++i)
    rows += r[i] != r[i - 1] ? 1 : 0;
  return rows * shortest_row <= r.size();
}

}  // namespace

/// The part of the eddies' lattice that some positions need, along one axis.
struct Eddies::Window {
  std::int64_t refinement;
  double scale;  ///< Points of the fine lattice in a metre.
  double shift;
  std::int64_t first = 0;
  std::size_t count = 0;

  Window(std::span<const double> positions, double correlation_length, double shifted_by,
         std::int64_t fineness)
      : refinement(fineness),
        scale(2 * static_cast<double>(refinement) / correlation_length),
        shift(shifted_by) {
    double least = positions.empty() ? 0 : positions[0];
    double most = least;
#pragma omp simd reduction(min : least) reduction(max : most)
    for (std::size_t i = 0; i < positions.size(); ++i) {  // NOLINT(modernize-loop-convert)
      least = least < positions[i] ? least : positions[i];
      most = most > positions[i] ? most : positions[i];
    }
    const double low = std::floor(((least - shift) * scale - 1) / static_cast<double>(refinement));
    const double high = std::floor(((most - shift) * scale + 3) / static_cast<double>(refinement));
    if (!(high - low < limits::turbulence_points && std::abs(low) < 1e15))
      throw RunError("a correlation length is too small for this grid; raise it");
    first = static_cast<std::int64_t>(low);
    count = static_cast<std::size_t>(high - low) + 1;
  }

  [[nodiscard]] std::size_t fine_points() const { return refinement * count; }

  [[nodiscard]] Spline spline(double position) const {
    const double place = (position - shift) * scale;
    auto before = static_cast<std::int64_t>(place);  // This is much quicker than floor().
    before -= place < static_cast<double>(before) ? 1 : 0;
    return {static_cast<std::size_t>(before - 1 - refinement * first),
            spline_weights(place - static_cast<double>(before))};
  }
};

Eddies::Eddies(const Turbulence& turbulence, double size, std::uint64_t number)
    : turbulence_(&turbulence), size_(size), number_(number) {}

std::vector<double> Eddies::heights(int part, std::int64_t row, std::int64_t first,
                                    std::size_t count, std::span<const TimeSlice> slices,
                                    Noise& used) {
  constexpr std::uint64_t far_apart = 0x9E3779B97F4A7C15;
  const std::uint64_t seed = turbulence_->seed + (2 * number_ + part) * far_apart;
  std::vector<double> sum(count);
  const std::int64_t end = first + static_cast<std::int64_t>(count);
  for (const TimeSlice& slice : slices) {
    const std::array key{row, std::int64_t{part}, slice.index};
    auto kept = noise_.extract(key);
    auto& [start, values] = kept ? used.insert(used.end(), std::move(kept))->second : used[key];
    const auto draw = [&](std::int64_t from, std::int64_t to) {
      const auto stream =
          (static_cast<std::uint64_t>(slice.index) << 32) + static_cast<std::uint64_t>(row);
      return white_noise(NoiseOf::eddies, seed, static_cast<std::int64_t>(stream), from, to - from);
    };
    if (const std::int64_t stop = start + std::ssize(values); first < start || end > stop) {
      // The flow has moved the row, so only its new end is drawn.
      const std::int64_t low = first & -noise_block, high = (end + noise_block - 1) & -noise_block;
      const std::int64_t from = std::clamp(start, low, high), to = std::clamp(stop, from, high);
      std::vector<double> moved = draw(low, from);
      if (from < to) std::copy_n(&values[from - start], to - from, std::back_inserter(moved));
      std::ranges::copy(draw(to, high), std::back_inserter(moved));
      start = low;
      values = std::move(moved);
    }
    const double* numbers = &values[first - start];
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) sum[i] += slice.weight * numbers[i];
  }
  return sum;
}

// With k0 the heights are complex. They carry the phase by which the flow has moved the wave.
std::vector<std::vector<double>> Eddies::sum_rows(const Window& across, const Window& along,
                                                  double time) {
  const Poloidal& poloidal = turbulence_->poloidal.value();
  const auto refinement = static_cast<double>(along.refinement);
  const std::size_t rows = across.count + 2 * eddy_reach - 1;
  const std::size_t width = along.fine_points();
  const int parts = poloidal.wavenumber == 0 ? 1 : 2;
  std::vector<std::vector<double>> lines(parts, std::vector<double>(rows * width));
  const std::vector<TimeSlice> slices = time_slices(turbulence_->correlation_time, time);
  std::vector<double> sums(along.count);
  Noise used;
  for (std::size_t k = 0; k < rows; ++k) {
    const std::int64_t row = across.first - (eddy_reach - 1) + static_cast<std::int64_t>(k);
    const double moved =
        time * poloidal.velocity.at(static_cast<double>(row) * refinement / across.scale);
    const double back = -moved * along.scale / refinement;
    if (!(std::abs(back) < 1e15)) throw RunError("the flow is too fast; lower it");
    const auto first = along.first + static_cast<std::int64_t>(std::floor(back)) - (eddy_reach - 1);
    std::array<std::vector<double>, 2> eddies;
    for (int part = 0; part < parts; ++part)
      eddies[part] = heights(part, row, first, along.count + 2 * eddy_reach, slices, used);
    const Complex turn = std::polar(1.0, -poloidal.wavenumber * moved);
    for (std::size_t j = 0; j < eddies[1].size(); ++j) {
      const Complex turned = turn * Complex(eddies[0][j], eddies[1][j]);
      eddies[0][j] = turned.real();
      eddies[1][j] = turned.imag();
    }
    for (std::int64_t phase = 0; phase < along.refinement; ++phase) {
      const double place = back - std::floor(back) + static_cast<double>(phase) / refinement;
      const std::size_t carry = place < 1 ? 0 : 1;
      const Taps taps = eddy_weights(place - static_cast<double>(carry), along.refinement);
      for (int part = 0; part < parts; ++part) {
        add_eddies(taps, &eddies[part][carry], 1, sums);
        for (std::size_t j = 0; j < along.count; ++j)
          lines[part][k * width + along.refinement * j + phase] = sums[j];
      }
    }
  }
  noise_ = std::move(used);
  return lines;
}

std::vector<double> Eddies::read_off(const std::vector<double>& rows, const Window& across,
                                     const Window& along, std::span<const double> r,
                                     std::span<const double> s) {
  const std::size_t width = along.fine_points();
  const std::int64_t refinement = across.refinement;
  std::vector<double> fine(across.fine_points() * width);
  for (std::int64_t phase = 0; phase < refinement; ++phase) {
    const Taps taps =
        eddy_weights(static_cast<double>(phase) / static_cast<double>(refinement), refinement);
    for (std::size_t i = 0; i < across.count; ++i)
      add_eddies(taps, &rows[i * width], width,
                 std::span(fine).subspan((refinement * i + phase) * width, width));
  }

  std::vector<double> values(r.size());
  if (s.empty() || !lies_in_rows(r)) {
    on_widest_vectors([&] {
      for (std::size_t i = 0; i < r.size(); ++i) {
        const Spline row = across.spline(r[i]);
        const Spline column = along.spline(s.empty() ? 0 : s[i]);
        std::array<double, 4> near{};
        for (std::size_t j = 0; j < 4; ++j) near[j] = row.of(&fine[column.first + j], width);
        values[i] = Spline{0, column.weights}.of(near.data(), 1);
      }
    });
    return values;
  }

  // A row of points often has the s of the row before.
  std::vector<double> line(width);
  std::vector<Spline> columns;
  std::span<const double> s_of_columns;
  for (std::size_t i = 0, end = 0; i < r.size(); i = end) {
    while (end < r.size() && r[end] == r[i]) ++end;
    const Spline row = across.spline(r[i]);
    if (!std::ranges::equal(s.subspan(i, end - i), s_of_columns)) {
      s_of_columns = s.subspan(i, end - i);
      columns.clear();
      for (const double place : s_of_columns) columns.push_back(along.spline(place));
    }
#pragma omp simd
    for (std::size_t j = 0; j < width; ++j) line[j] = row.of(&fine[j], width);
    for (std::size_t k = 0; k < columns.size(); ++k) values[i + k] = columns[k].of(line.data(), 1);
  }
  return values;
}

std::vector<double> Eddies::in_halves(std::span<const double> r, std::span<const double> s,
                                      double time, std::span<const double> longer) {
  const auto [least, most] = std::ranges::minmax(longer);
  std::vector<double> values(r.size());
  for (const bool is_low : {true, false}) {
    std::vector<std::size_t> places;
    std::vector<double> some_r, some_s;
    for (std::size_t i = 0; i < r.size(); ++i) {
      if ((longer[i] < (least + most) / 2) != is_low) continue;
      places.push_back(i);
      some_r.push_back(r[i]);
      if (!s.empty()) some_s.push_back(s[i]);
    }
    for (std::size_t k = 0; const double value : at(some_r, some_s, time))
      values[places[k++]] = value;
  }
  return values;
}

std::vector<double> Eddies::at(std::span<const double> r, std::span<const double> s, double time) {
  if (r.empty()) return {};
  const Poloidal& poloidal = turbulence_->poloidal.value();
  const std::int64_t refinement = size_ < 1 ? small_refinement : usual_refinement;
  const Window across(r, size_ * turbulence_->correlation_length, turbulence_->velocity * time,
                      refinement);
  const Window along(s, size_ * poloidal.correlation_length, 0, refinement);
  const double points =
      static_cast<double>(along.fine_points()) * static_cast<double>(across.fine_points());
  if (points > 500 * limits::turbulence_points)
    throw RunError(
        "the eddies are too small for this grid; raise the correlation lengths, or lower "
        "k_max_per_m");
  if (points > most_fine_points) return in_halves(r, s, time, across.count > along.count ? r : s);

  const std::vector<std::vector<double>> rows = sum_rows(across, along, time);
  std::vector<double> values = read_off(rows.front(), across, along, r, s);
  if (rows.size() == 1 || s.empty()) return values;
  const std::vector<double> imaginary = read_off(rows.back(), across, along, r, s);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double phase = poloidal.wavenumber * s[i];
    values[i] = values[i] * std::cos(phase) - imaginary[i] * std::sin(phase);
  }
  return values;
}

}  // namespace yeecho
