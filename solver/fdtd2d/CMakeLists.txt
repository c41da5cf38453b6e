add_library(yeecho_fdtd2d_backends STATIC backends/cpu/cpu_backend.cpp backends/cpu/portable.cpp)
yeecho_sources(yeecho_fdtd2d_backends scheme backends)
target_compile_options(yeecho_fdtd2d_backends PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd>)
target_link_libraries(yeecho_fdtd2d_backends PUBLIC yeecho_core)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(yeecho_fdtd2d_backends PRIVATE backends/cpu/avx2.cpp backends/cpu/avx512.cpp)
  set_source_files_properties(backends/cpu/avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-mtune=skylake")
  set_source_files_properties(backends/cpu/avx512.cpp PROPERTIES COMPILE_OPTIONS "-mavx512f;-mfma")
endif()

if(YEECHO_CUDA)
  target_sources(yeecho_fdtd2d_backends PRIVATE
    backends/cuda/cuda_backend.cpp backends/cuda/o_mode.cu backends/cuda/x_mode.cu)
  target_link_libraries(yeecho_fdtd2d_backends PRIVATE yeecho_gpu)
else()
  target_sources(yeecho_fdtd2d_backends PRIVATE backends/cuda/no_cuda.cpp)
endif()
