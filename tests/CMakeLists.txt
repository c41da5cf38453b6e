include(GoogleTest)

# yeecho_test(NAME LIBRARY...) makes the program NAME_tests from every .cpp file in the folder NAME.
# Its tests have the label NAME. Those of an instantiation called Long have the label long instead, and
# a suite whose name ends in Slow has the label slow, which keeps it from the sanitizers.
function(yeecho_test folder)
  get_filename_component(name ${folder} NAME)
  add_executable(${name}_tests)
  yeecho_sources(${name}_tests ${folder})
  # This halves the time that they take to compile.
  target_compile_options(${name}_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  target_compile_definitions(${name}_tests PRIVATE YEECHO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gtest_main)
  set(labels ${name} slow long)
  set(filters "*-Long/*:*Slow.*" "*Slow.*-Long/*" "Long/*")
  foreach(label filter IN ZIP_LISTS labels filters)
    gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST TEST_FILTER ${filter} PROPERTIES LABELS ${label})
  endforeach()
endfunction()

yeecho_test(analysis yeecho_solver)
yeecho_test(import yeecho_import)
yeecho_test(physics yeecho_solver yeecho_config)
yeecho_test(backends yeecho_solver yeecho_config)
if(YEECHO_CUDA)
  target_sources(backends_tests PRIVATE backends/device_test.cu)

  # The linker sends the CUDA calls of this one program through failing_cuda.cpp.
  yeecho_test(cuda_faults yeecho_commands CUDA::cudart_static)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cuda_faults/failing_cuda.cpp)
  file(READ cuda_faults/failing_cuda.cpp wrappers)
  string(REGEX MATCHALL "WRAP[(]cuda[A-Za-z]+" calls "${wrappers}")
  list(TRANSFORM calls REPLACE "WRAP[(]" "LINKER:--wrap=")
  # CUDA 12's header gives one call a new name.
  target_link_options(cuda_faults_tests PRIVATE ${calls} LINKER:--wrap=cudaGetDeviceProperties_v2)
endif()
yeecho_test(unit yeecho_config)

add_executable(yeecho_with_toy toy/solvers.cpp toy/toy_solver.cpp)
target_link_libraries(yeecho_with_toy PRIVATE yeecho_main)

add_subdirectory(app)
add_subdirectory(bench)
