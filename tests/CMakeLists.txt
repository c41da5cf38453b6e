find_package(GTest REQUIRED)
include(GoogleTest)

# yeecho_test(NAME LIBRARY...) makes the program NAME_tests from every .cpp file in the folder NAME.
function(yeecho_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  get_filename_component(name ${folder} NAME)
  add_executable(${name}_tests ${sources})
  target_compile_options(${name}_tests PRIVATE -O1) # Halves the time that they take to compile.
  target_compile_definitions(${name}_tests PRIVATE YEECHO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gtest_main)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST)
endfunction()

yeecho_test(analysis yeecho_solver)
yeecho_test(import yeecho_import)
yeecho_test(physics yeecho_solver yeecho_config)
yeecho_test(backends yeecho_solver yeecho_config)
if(YEECHO_CUDA)
  target_sources(backends_tests PRIVATE backends/device_test.cu)
endif()
yeecho_test(unit yeecho_config)

add_subdirectory(app)
add_subdirectory(bench)
