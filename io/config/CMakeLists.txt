set(example_file ${PROJECT_SOURCE_DIR}/configs/pedestal.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${example_file})
file(READ ${example_file} example_text)
configure_file(example.cpp.in example.cpp @ONLY)

add_library(yeecho_config STATIC ${CMAKE_CURRENT_BINARY_DIR}/example.cpp)
yeecho_sources(yeecho_config .)
target_link_libraries(yeecho_config PUBLIC yeecho_solver PRIVATE nlohmann_json::nlohmann_json)
