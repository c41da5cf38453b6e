add_library(yeecho_commands STATIC)
yeecho_sources(yeecho_commands . EXCEPT main.cpp)
target_link_libraries(yeecho_commands PUBLIC
  yeecho_config yeecho_hdf5 yeecho_import yeecho_solver yeecho_sweep yeecho_analyze yeecho_fit)

add_executable(yeecho main.cpp)
target_link_libraries(yeecho PRIVATE yeecho_commands CLI11::CLI11)
# These only call the work, and so compile faster. -O0 would slow the whole program, because the
# linker keeps the first copy of each inline function, which is that of main.cpp.
target_compile_options(yeecho PRIVATE -O1)
target_compile_options(yeecho_commands PRIVATE -O1)
