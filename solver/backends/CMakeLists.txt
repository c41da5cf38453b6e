add_library(yeecho_backends STATIC
  choose.cpp self_test.cpp reference/reference_backend.cpp cuda/tiling.cpp
  cpu/cpu_backend.cpp cpu/cpu_grid.cpp cpu/strip_layout.cpp cpu/strip_store.cpp cpu/team.cpp
  cpu/sweep_portable.cpp)
target_link_libraries(yeecho_backends PUBLIC yeecho_options fmt::fmt Threads::Threads)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(yeecho_backends PRIVATE cpu/sweep_avx2.cpp cpu/sweep_avx512.cpp)
  # With generic tuning, GCC makes X cells a fifth slower, on AMD processors too.
  set_source_files_properties(cpu/sweep_avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-mtune=skylake")
  set_source_files_properties(cpu/sweep_avx512.cpp PROPERTIES COMPILE_OPTIONS "-mavx512f;-mfma")
endif()

if(YEECHO_CUDA)
  target_sources(yeecho_backends PRIVATE
    cuda/cuda_backend.cpp cuda/device.cpp cuda/device_error.cpp
    cuda/kernels_double.cu cuda/kernels_float.cu)
  target_link_libraries(yeecho_backends PRIVATE CUDA::cudart_static)
else()
  target_sources(yeecho_backends PRIVATE cuda/no_cuda.cpp)
endif()
