find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_library(MUPARSER_LIBRARY muparser REQUIRED)
find_path(MUPARSER_INCLUDE_DIR muParser.h REQUIRED)
find_path(KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

file(GLOB model_sources CONFIGURE_DEPENDS model/*.cpp)
add_library(yeecho_model STATIC ${model_sources})
target_include_directories(yeecho_model SYSTEM PUBLIC
  ${MUPARSER_INCLUDE_DIR} ${KISSFFT_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR})
target_link_libraries(yeecho_model PUBLIC yeecho_options fmt::fmt Threads::Threads
                                   PRIVATE ${MUPARSER_LIBRARY})

add_subdirectory(backends)

file(GLOB solver_sources CONFIGURE_DEPENDS analysis/*.cpp grid/*.cpp receiver/*.cpp run/*.cpp)
add_library(yeecho_solver STATIC ${solver_sources})
target_compile_options(yeecho_solver PRIVATE -fopenmp-simd) # Vector loops only: no runtime.
target_link_libraries(yeecho_solver PUBLIC yeecho_model yeecho_backends)
