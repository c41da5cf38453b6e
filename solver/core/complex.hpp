#pragma once

#include <cmath>
#include <complex>

#include "solver/core/constants.hpp"

namespace yeecho {

using Complex = std::complex<double>;

// These two let one formula serve this type, a matrix, and lanes::Complex.
inline Complex fmadd(const Complex& a, const Complex& b, const Complex& c) { return a * b + c; }
inline Complex inverse(const Complex& a) { return 1.0 / a; }

/// `phase` plus the multiple of 2 pi that brings it nearest to `guide`.
inline double nearest_branch(double phase, double guide) {
  return phase + 2 * pi * std::rint((guide - phase) * (1 / (2 * pi)));
}

}  // namespace yeecho
