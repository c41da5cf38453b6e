find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_library(MUPARSER_LIBRARY muparser REQUIRED)
find_path(MUPARSER_INCLUDE_DIR muParser.h REQUIRED)
find_path(KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
add_library(yeecho_core STATIC ${sources})
target_include_directories(yeecho_core SYSTEM PRIVATE ${KISSFFT_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR})
target_link_libraries(yeecho_core PUBLIC yeecho_options fmt::fmt Threads::Threads)

if(YEECHO_CUDA)
  add_library(yeecho_gpu STATIC gpu/device.cpp gpu/device_error.cpp)
  target_link_libraries(yeecho_gpu PUBLIC yeecho_core CUDA::cudart_static)
endif()

add_subdirectory(frequency/kernel)
add_subdirectory(fdtd/backends)

file(GLOB sources CONFIGURE_DEPENDS plasma/*.cpp source/*.cpp signal/*.cpp optics/*.cpp
     frequency/*.cpp fdtd/grid/*.cpp fdtd/plan/*.cpp fdtd/segments/*.cpp fdtd/run/*.cpp
     analysis/*.cpp)
add_library(yeecho_solver STATIC ${sources})
target_include_directories(yeecho_solver SYSTEM PRIVATE ${MUPARSER_INCLUDE_DIR})
target_compile_options(yeecho_solver PRIVATE -fopenmp-simd) # Vector loops only: no runtime.
target_link_libraries(yeecho_solver PUBLIC yeecho_backends
                                    PRIVATE yeecho_frequency_kernel Eigen3::Eigen ${MUPARSER_LIBRARY})
