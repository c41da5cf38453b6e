find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(yeecho ${sources})
target_link_libraries(yeecho PRIVATE yeecho_config yeecho_hdf5 yeecho_import yeecho_solver yeecho_sweep
                                     yeecho_analyze CLI11::CLI11)
# Parsing flags needs no speed, and this more than halves the time that it takes to compile.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
