# One layout for `cmake --install`, the archive and the wheel. Its parts find each other by relative
# paths, so the folder can be moved, and bin, lib and share are not configurable.

# RPATH, unlike RUNPATH, also serves the bundled libraries' own needs.
target_link_options(yeecho PRIVATE LINKER:--disable-new-dtags)
target_link_options(yeecho_library PRIVATE LINKER:--disable-new-dtags)
# The build has that RPATH too. CMake would otherwise fill it with empty entries, each of which stands
# for the working folder.
set_target_properties(yeecho yeecho_library PROPERTIES BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN/../lib/yeecho" INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS yeecho yeecho_library RUNTIME_DEPENDENCY_SET needed
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)
endif()
# Debian's muparser needs libgomp.
install(RUNTIME_DEPENDENCY_SET needed
        PRE_INCLUDE_REGEXES "^lib(muparser|fmt|gomp)[.]" PRE_EXCLUDE_REGEXES "."
        LIBRARY DESTINATION lib/yeecho)
install(FILES ../capi/yeecho.h DESTINATION include)
install(FILES ../capi/yeecho__define.pro DESTINATION share/yeecho/idl)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/configs DESTINATION share/yeecho)
install(FILES ../capi/example.c DESTINATION share/yeecho/c)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION share/yeecho)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/yeecho)

if(SKBUILD)
  # A wheel holds no links, so a versioned name would be a second copy of the library.
  set_property(TARGET yeecho_library PROPERTY SOVERSION)
  install(FILES ../python/yeecho_command.py DESTINATION ${SKBUILD_PLATLIB_DIR})
  install(PROGRAMS ../sweep/yeecho-slurm DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(DIRECTORY ../python/yeecho DESTINATION share/yeecho/python PATTERN __pycache__ EXCLUDE)
  install(PROGRAMS ../sweep/yeecho-slurm DESTINATION bin)
endif()

# The notices of what is linked in or bundled, where Debian's packages supplied it.
foreach(package libaec-dev libcli11-dev libeigen3-dev libfmt-dev libgomp1 libhdf5-dev
                libmd-dev libmuparser-dev nlohmann-json3-dev zlib1g-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION share/yeecho/licenses
          RENAME ${package}.txt OPTIONAL)
endforeach()
install(FILES minpack.txt DESTINATION share/yeecho/licenses)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME yeecho-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
