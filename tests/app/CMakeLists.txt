# Debian's pytest and h5py belong to the system's Python, whichever one is first on the path.
find_program(YEECHO_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

foreach(fault IN ITEMS failing_io failing_threads local_locks no_locks)
  add_library(${fault} MODULE ${fault}.cpp)
  target_link_libraries(${fault} PRIVATE yeecho_options ${CMAKE_DL_LIBS})
endforeach()

# One test a file, so that they run side by side. One whose cases all skip counts as skipped.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME app.${name} COMMAND ${YEECHO_TEST_PYTHON} -B -m pytest -q -rfEs ${file})
  set_tests_properties(app.${name} PROPERTIES
    ENVIRONMENT "YEECHO=$<TARGET_FILE:yeecho>"
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
  file(STRINGS ${file} is_long REGEX "^pytestmark = .*pytest.mark.long")
  if(is_long)
    set_tests_properties(app.${name} PROPERTIES LABELS long)
  endif()
endforeach()
