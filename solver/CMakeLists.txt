add_library(yeecho_core STATIC)
yeecho_sources(yeecho_core core)
target_compile_options(yeecho_core PRIVATE -fopenmp-simd)
target_link_libraries(yeecho_core PUBLIC yeecho_options fmt::fmt Threads::Threads
                                  PRIVATE Eigen3::Eigen ${CMAKE_DL_LIBS})

if(YEECHO_CUDA)
  add_library(yeecho_gpu STATIC gpu/device.cpp gpu/device_error.cpp)
  target_link_libraries(yeecho_gpu PUBLIC yeecho_core CUDA::cudart_static)
endif()

add_subdirectory(frequency/kernel)
add_subdirectory(fdtd/backends)
add_subdirectory(fdtd2d)

add_library(yeecho_solver STATIC solvers.cpp)
yeecho_sources(yeecho_solver plasma experiment optics signal signal/frozen interface check frequency
               fdtd/grid fdtd/plan fdtd/segments fdtd/run fdtd/solver fdtd2d/plan fdtd2d/run analysis)
target_include_directories(yeecho_solver SYSTEM PRIVATE ${MUPARSER_INCLUDE_DIR})
target_compile_options(yeecho_solver PRIVATE -fopenmp-simd) # Vector loops only: no runtime.
# At -O2 alone, GCC leaves the other loops over the nodes scalar.
target_compile_options(yeecho_solver PRIVATE -ftree-vectorize)
target_link_libraries(yeecho_solver PUBLIC yeecho_backends yeecho_fdtd2d_backends
                                    PRIVATE yeecho_frequency_kernel Eigen3::Eigen ${MUPARSER_LIBRARY})
