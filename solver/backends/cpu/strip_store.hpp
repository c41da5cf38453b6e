#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "solver/backends/cpu/strip_layout.hpp"

namespace yeecho::cpu {

/// The numbers of a problem's strips, and where each node's are.
template <class Real>
class StripStore {
 public:
  /// A row holds `state_numbers` of state, then `medium_numbers` of coefficients, then, but in a
  /// plain strip, the two damping factors, which this fills in.
  StripStore(const Problem& problem, std::vector<StripLayout> strips, int state_numbers,
             int medium_numbers);

  /// A node's first number in the strip that owns it, and the distance to its next.
  struct Place {
    Real* first;
    std::ptrdiff_t stride;
  };
  [[nodiscard]] Place state(std::size_t node) const { return places_[node]; }
  [[nodiscard]] Place medium(std::size_t node) const {
    return {places_[node].first + state_numbers_ * places_[node].stride, places_[node].stride};
  }

  [[nodiscard]] const std::vector<StripLayout>& strips() const { return strips_; }
  [[nodiscard]] Real* rows(std::size_t strip) const { return rows_[strip]; }

  /// Refills a strip's overlap from the owners of its nodes.
  void refresh_state(std::size_t strip) const { refresh(strip, 0, state_numbers_); }
  void refresh_medium(std::size_t strip) const { refresh(strip, state_numbers_, medium_numbers_); }

 private:
  struct Copy {
    Real* to;
    Place from;
  };
  void refresh(std::size_t strip, int first_number, int count) const;

  std::vector<StripLayout> strips_;
  int state_numbers_;
  int medium_numbers_;
  std::vector<std::vector<Real>> memory_;
  std::vector<Real*> rows_;
  std::vector<Place> places_;
  std::vector<std::vector<Copy>> overlap_;
};

extern template class StripStore<double>;
extern template class StripStore<float>;

}  // namespace yeecho::cpu
