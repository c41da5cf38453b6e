add_library(yeecho_record STATIC record.cpp)
target_link_libraries(yeecho_record PUBLIC yeecho_core PRIVATE ZLIB::ZLIB)
