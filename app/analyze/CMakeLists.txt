file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(yeecho_analyze STATIC ${sources})
target_link_libraries(yeecho_analyze PUBLIC yeecho_sweep PRIVATE yeecho_import)
