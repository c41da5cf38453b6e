add_library(yeecho_run STATIC)
yeecho_sources(yeecho_run .)
target_link_libraries(yeecho_run PUBLIC yeecho_config yeecho_hdf5 yeecho_parts yeecho_solver)
