add_library(yeecho_parts STATIC)
yeecho_sources(yeecho_parts .)
target_link_libraries(yeecho_parts PUBLIC yeecho_hdf5 PRIVATE ZLIB::ZLIB)
