add_library(yeecho_sweep STATIC)
yeecho_sources(yeecho_sweep .)
target_link_libraries(yeecho_sweep PUBLIC yeecho_run)

configure_file(yeecho-slurm ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/yeecho-slurm COPYONLY)
