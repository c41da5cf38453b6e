add_library(yeecho_fdtd2d_backends STATIC)
yeecho_sources(yeecho_fdtd2d_backends scheme backends)
target_compile_options(yeecho_fdtd2d_backends PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd>)
target_link_libraries(yeecho_fdtd2d_backends PUBLIC yeecho_core)

if(YEECHO_CUDA)
  target_sources(yeecho_fdtd2d_backends PRIVATE
    backends/cuda/cuda_backend.cpp backends/cuda/o_mode.cu backends/cuda/x_mode.cu)
  target_link_libraries(yeecho_fdtd2d_backends PRIVATE yeecho_gpu)
else()
  target_sources(yeecho_fdtd2d_backends PRIVATE backends/cuda/no_cuda.cpp)
endif()
