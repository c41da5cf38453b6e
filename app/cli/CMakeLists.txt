add_library(yeecho_commands STATIC)
yeecho_sources(yeecho_commands . EXCEPT main.cpp)
target_link_libraries(yeecho_commands PUBLIC
  yeecho_config yeecho_hdf5 yeecho_import yeecho_solver yeecho_sweep yeecho_analyze yeecho_fit)

add_executable(yeecho main.cpp)
target_link_libraries(yeecho PRIVATE yeecho_commands CLI11::CLI11)
# Parsing flags needs no speed, and this more than halves the time that it takes to compile.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_compile_options(yeecho_commands PRIVATE -O1) # The commands only call the work.
