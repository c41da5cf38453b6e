add_library(yeecho_backends STATIC cpu/kernel_portable.cpp reference/reference_backend.cpp cuda/tiling.cpp)
yeecho_sources(yeecho_backends . cpu EXCEPT cpu/kernel_portable.cpp cpu/kernel_avx2.cpp cpu/kernel_avx512.cpp)
target_link_libraries(yeecho_backends PUBLIC yeecho_core)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(yeecho_backends PRIVATE cpu/kernel_avx2.cpp cpu/kernel_avx512.cpp)
  # With generic tuning, GCC makes some kernels up to a fifth slower, on AMD processors too.
  set_source_files_properties(cpu/kernel_avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma;-mtune=skylake")
  set_source_files_properties(cpu/kernel_avx512.cpp PROPERTIES COMPILE_OPTIONS "-mavx512f;-mfma;-mtune=skylake-avx512")
endif()

if(YEECHO_CUDA)
  target_sources(yeecho_backends PRIVATE
    cuda/cuda_backend.cpp cuda/kernels_double.cu cuda/kernels_float.cu cuda/antenna.cu)
  target_link_libraries(yeecho_backends PRIVATE yeecho_gpu)
else()
  target_sources(yeecho_backends PRIVATE cuda/no_cuda.cpp)
endif()
