# The files of a folder are compiled as one unit. They all need the same headers and templates, so
# that takes a third of the time. A file's private names must therefore be unique in its folder.
option(YEECHO_UNITY "Compile the files of each folder as one unit" ON)

if(YEECHO_UNITY)
  # GCC takes the files of a unit for headers, in which a private type would be a mistake. clang takes
  # one file's names to shadow another's; ./dev lint gives that warning for each file alone.
  target_compile_options(yeecho_options INTERFACE
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage> $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-shadow>)
endif()

# yeecho_sources(TARGET FOLDER... [EXCEPT FILE...]) adds the .cpp files of these folders.
function(yeecho_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" EXCEPT)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${YEECHO_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS given_UNPARSED_ARGUMENTS)
    file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(REMOVE_ITEM sources ${given_EXCEPT} "")
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
    target_sources(${target} PRIVATE ${sources})
  endforeach()
endfunction()
