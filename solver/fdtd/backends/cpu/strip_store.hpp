#pragma once

#include <cstddef>
#include <vector>

#include "solver/fdtd/backends/cpu/strip_layout.hpp"

namespace yeecho::fdtd::cpu {

/// The memory of a problem's strips, and the place of each node in it.
template <class Real>
class StripStore {
 public:
  /// A row holds `state_numbers` of state, then `coefficient_numbers` of coefficients. Port and
  /// absorbing strips add the two damping factors, which the constructor fills in.
  StripStore(const Problem& problem, std::vector<StripLayout> strips, int state_numbers,
             int coefficient_numbers);

  /// A node's first number, in the strip that owns the node, and the distance between its numbers.
  struct Place {
    Real* first;
    std::ptrdiff_t stride;
  };
  [[nodiscard]] Place state(std::size_t node) const { return places_[node]; }
  [[nodiscard]] Place coefficients(std::size_t node) const {
    return {places_[node].first + state_numbers_ * places_[node].stride, places_[node].stride};
  }

  [[nodiscard]] const std::vector<StripLayout>& strips() const { return strips_; }
  [[nodiscard]] Real* rows(std::size_t strip) const { return rows_[strip]; }

  /// The halo exchange: refills a strip's halo from the strips that own those nodes.
  void fill_state_halo(std::size_t strip) const { fill_halo(strip, 0, state_numbers_); }
  void fill_coefficient_halo(std::size_t strip) const {
    fill_halo(strip, state_numbers_, coefficient_numbers_);
  }

 private:
  struct Copy {
    Real* to;
    Place from;
  };
  void fill_halo(std::size_t strip, int first_number, int count) const;

  std::vector<StripLayout> strips_;
  int state_numbers_;
  int coefficient_numbers_;
  std::vector<std::vector<Real>> memory_;
  std::vector<Real*> rows_;
  std::vector<Place> places_;
  std::vector<std::vector<Copy>> halo_;
};

extern template class StripStore<double>;
extern template class StripStore<float>;

}  // namespace yeecho::fdtd::cpu
