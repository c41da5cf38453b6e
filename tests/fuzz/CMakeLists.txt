# With YEECHO_FUZZ, each NAME_fuzzer.cpp becomes a libFuzzer program. Without it they are only
# compiled, so that they keep up with the code and clang-tidy sees them.
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
add_library(yeecho_fuzzers OBJECT ${sources})
target_link_libraries(yeecho_fuzzers PRIVATE yeecho_config yeecho_import)

if(YEECHO_FUZZ)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE yeecho_config yeecho_import)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
