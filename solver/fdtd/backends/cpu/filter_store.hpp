#pragma once

#include <span>
#include <vector>

#include "solver/fdtd/backends/cpu/strip_layout.hpp"
#include "solver/fdtd/scheme/filter.hpp"

namespace yeecho::fdtd::cpu {

/// The upper-hybrid filter's weights for one strip, in the strip's rows and lanes. They are
/// computed when a pass needs them, because the density may change many times between two passes.
template <class Real>
class FilterStore {
  static constexpr int numbers = scheme::numbers_in<scheme::FilterWeights<Real>, Real>;

 public:
  explicit FilterStore(const StripLayout& strip)
      : strip_(strip), memory_(std::size_t{numbers} * strip.lanes * strip.rows + cache_line) {}

  void mark_stale() { stale_ = true; }

  [[nodiscard]] const Real* rows(const Stencil& stencil, std::span<const double> wp_dt_squared) {
    void* start = memory_.data();
    std::size_t room = cache_line;
    auto* const first = static_cast<Real*>(std::align(cache_line, 1, start, room));
    if (!stale_) return first;
    const std::ptrdiff_t lanes = strip_.lanes;
    for (int row = 0; row < strip_.rows; ++row) {
      for (int lane = 0; lane < lanes; ++lane) {
        scheme::scatter(scheme::filter_weights<Real>(stencil, wp_dt_squared.data(),
                                                     static_cast<int>(wp_dt_squared.size()),
                                                     strip_.node(row, lane)),
                        first + row * lanes * numbers + lane, lanes);
      }
    }
    stale_ = false;
    return first;
  }

 private:
  StripLayout strip_;
  std::vector<Real> memory_;
  bool stale_ = true;
};

}  // namespace yeecho::fdtd::cpu
