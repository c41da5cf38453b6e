add_library(yeecho_analyze STATIC)
yeecho_sources(yeecho_analyze .)
target_link_libraries(yeecho_analyze PUBLIC yeecho_sweep PRIVATE yeecho_import)
