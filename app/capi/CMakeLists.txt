add_library(yeecho_library SHARED)
yeecho_sources(yeecho_library .)
target_include_directories(yeecho_library INTERFACE .)
target_link_libraries(yeecho_library PRIVATE yeecho_config yeecho_solver yeecho_variables)
# A host such as IDL has its own copies of many libraries, so no other symbol may be seen.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(yeecho_library PRIVATE
  "LINKER:--version-script=${exports}" LINKER:--no-undefined)
set_target_properties(yeecho_library PROPERTIES
  OUTPUT_NAME yeecho SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})

# The wrapper finds the library from its own place, which is the same in an installation.
configure_file(yeecho__define.pro ${PROJECT_BINARY_DIR}/share/yeecho/idl/yeecho__define.pro COPYONLY)

if(YEECHO_TESTS)
  add_executable(yeecho_c_example example.c)
  target_link_libraries(yeecho_c_example PRIVATE yeecho_library yeecho_options m)
  target_compile_options(yeecho_c_example PRIVATE -std=c99 -pedantic -Wall -Wextra)
endif()
