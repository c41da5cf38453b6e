cmake_minimum_required(VERSION 3.22)
project(yeecho VERSION 0.3.0 LANGUAGES C CXX)

option(YEECHO_TESTS "Build the tests and the benchmark" OFF)
option(YEECHO_WERROR "Treat compiler warnings as errors" OFF)
option(YEECHO_FUZZ "Build the fuzzers, with ASan and UBSan; needs clang" OFF)
set(YEECHO_SANITIZE "" CACHE STRING "Sanitizers for the C++ code: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2") # Assertions stay on: none is in a hot loop.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# What every target shares. Vector widths and tile shapes agree bit for bit only if the compiler
# fuses no multiply and add by itself.
add_library(yeecho_options INTERFACE)
target_include_directories(yeecho_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(yeecho_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off;-fno-math-errno;-fno-trapping-math;-fno-semantic-interposition;$<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;-Xcompiler=-Wall,-Wextra,-ffp-contract=off>")
if(YEECHO_WERROR)
  target_compile_options(yeecho_options INTERFACE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

if(YEECHO_FUZZ)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "YEECHO_FUZZ needs libFuzzer: add -DCMAKE_CXX_COMPILER=clang++-19")
  endif()
  set(YEECHO_SANITIZE fuzzer-no-link,address,undefined)
endif()
if(YEECHO_SANITIZE)
  set(sanitizers -fsanitize=${YEECHO_SANITIZE} -fno-sanitize-recover=all)
  target_compile_options(yeecho_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-O1;-g1;-D_GLIBCXX_ASSERTIONS>")
  target_link_options(yeecho_options INTERFACE ${sanitizers})
  # The checks keep an `omp simd` loop from being vectorised, and clang would warn of each.
  target_compile_options(yeecho_options INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>)
endif()

include(cmake/libraries.cmake)
include(cmake/cuda.cmake)
include(cmake/sources.cmake)

add_subdirectory(solver)
add_subdirectory(io)
add_subdirectory(app)
if(YEECHO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(YEECHO_TESTS OR YEECHO_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
