# The C library needs these, and must not link HDF5.
add_library(yeecho_variables STATIC result_variables.cpp)
target_link_libraries(yeecho_variables PUBLIC yeecho_solver)

add_library(yeecho_hdf5 STATIC)
yeecho_sources(yeecho_hdf5 . EXCEPT result_variables.cpp)
target_include_directories(yeecho_hdf5 SYSTEM PRIVATE ${MD_INCLUDE_DIR})
target_compile_definitions(yeecho_hdf5 PRIVATE YEECHO_VERSION="${PROJECT_VERSION}")
target_link_libraries(yeecho_hdf5 PUBLIC yeecho_variables
                                  PRIVATE yeecho_config hdf5_library ${MD_LIBRARY} ZLIB::ZLIB)
