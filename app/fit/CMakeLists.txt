add_library(yeecho_fit STATIC)
yeecho_sources(yeecho_fit .)
target_link_libraries(yeecho_fit PUBLIC yeecho_analyze)
