find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(yeecho_sweep STATIC ${sources})
target_link_libraries(yeecho_sweep PUBLIC yeecho_config yeecho_hdf5 yeecho_solver PRIVATE ZLIB::ZLIB)

configure_file(yeecho-slurm ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/yeecho-slurm COPYONLY)
