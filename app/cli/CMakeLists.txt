add_library(yeecho_commands STATIC)
yeecho_sources(yeecho_commands . EXCEPT main.cpp)
target_link_libraries(yeecho_commands PUBLIC
  yeecho_config yeecho_hdf5 yeecho_import yeecho_solver yeecho_sweep yeecho_analyze yeecho_fit
  PRIVATE nlohmann_json::nlohmann_json)

add_library(yeecho_main OBJECT main.cpp)
target_link_libraries(yeecho_main PUBLIC yeecho_commands PRIVATE CLI11::CLI11)
add_executable(yeecho)
target_link_libraries(yeecho PRIVATE yeecho_main)
# These only call the work, and so compile faster. -O0 would slow the whole program, because the
# linker keeps the first copy of each inline function, which is that of main.cpp.
target_compile_options(yeecho_main PRIVATE -O1)
target_compile_options(yeecho_commands PRIVATE -O1)
