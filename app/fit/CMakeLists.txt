file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(yeecho_fit STATIC ${sources})
target_link_libraries(yeecho_fit PUBLIC yeecho_analyze)
