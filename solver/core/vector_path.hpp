#pragma once

#include "solver/core/hardware.hpp"

namespace yeecho {
namespace detail {

// Each takes the work and all that it calls into itself, and compiles that with its instructions.
template <class Work>
[[gnu::flatten]] auto run_portable(const Work& work) {
  return work.template operator()<2>();
}

#ifdef __x86_64__
template <class Work>
[[gnu::flatten, gnu::target("avx2,fma")]] auto run_avx2(const Work& work) {
  return work.template operator()<4>();
}

template <class Work>
[[gnu::flatten, gnu::target("avx512f")]] auto run_avx512(const Work& work) {
  return work.template operator()<8>();
}
#endif

}  // namespace detail

/// Calls a lambda whose template argument is the number of doubles in one register of the path.
/// Clang takes the deeper calls along only if they are always inlined.
template <class Work>
auto on_vector_path([[maybe_unused]] VectorPath path, const Work& work) {
#ifdef __x86_64__
  if (path == VectorPath::avx512) return detail::run_avx512(work);
  if (path == VectorPath::avx2) return detail::run_avx2(work);
#endif
  return detail::run_portable(work);
}

}  // namespace yeecho
