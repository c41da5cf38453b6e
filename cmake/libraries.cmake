# Finds every library, and names all that are missing in one error.

set(missing_libraries "")
set(debian_packages "")
set(conda_packages "")

# require(NAME DEBIAN_PACKAGE CONDA_PACKAGE CONDITION...)
macro(require name debian conda)
  if(NOT (${ARGN}))
    list(APPEND missing_libraries "${name}")
    string(APPEND debian_packages " ${debian}")
    string(APPEND conda_packages " ${conda}")
  endif()
endmacro()

find_package(Threads REQUIRED)
find_package(CLI11 2.1 QUIET)
require("CLI11 2.1" libcli11-dev cli11 CLI11_FOUND)
# Eigen 5 refuses a request for version 3.
find_package(Eigen3 QUIET NO_MODULE)
require("Eigen 3.4" libeigen3-dev eigen Eigen3_FOUND AND Eigen3_VERSION VERSION_GREATER_EQUAL 3.4)
find_package(fmt 8.1 QUIET)
require("fmt 8.1" libfmt-dev fmt fmt_FOUND)
find_package(HDF5 1.10.6 QUIET COMPONENTS C HL)
require("HDF5 1.10.6" libhdf5-dev hdf5 HDF5_FOUND)
find_path(MD_INCLUDE_DIR sha2.h)
find_library(MD_LIBRARY NAMES libmd.a md)
require(libmd libmd-dev libmd MD_INCLUDE_DIR AND MD_LIBRARY)
find_path(MUPARSER_INCLUDE_DIR muParser.h)
find_library(MUPARSER_LIBRARY muparser)
require(muparser libmuparser-dev muparser MUPARSER_INCLUDE_DIR AND MUPARSER_LIBRARY)
find_package(nlohmann_json 3.10.5 QUIET)
require("nlohmann/json 3.10.5" nlohmann-json3-dev nlohmann_json nlohmann_json_FOUND)
find_package(ZLIB QUIET)
require(zlib zlib1g-dev zlib ZLIB_FOUND)
if(HDF5_IS_PARALLEL)
  find_package(MPI QUIET COMPONENTS C)
  require("the MPI that this HDF5 was built with" libopenmpi-dev openmpi MPI_C_FOUND)
endif()
if(YEECHO_TESTS)
  find_package(GTest QUIET)
  require(GoogleTest libgtest-dev gtest GTest_FOUND)
endif()

if(missing_libraries)
  list(JOIN missing_libraries ", " names)
  message(FATAL_ERROR
    "These libraries are missing, or older than this: ${names}. Install them in one of these ways, "
    "or name their prefixes in CMAKE_PREFIX_PATH:\n"
    " apt-get install${debian_packages}\n"
    " conda install -c conda-forge${conda_packages}\n")
endif()

# FindHDF5's own static mode also lists curl and crypto, shared and unused, so name the archives.
list(GET HDF5_C_LIBRARIES 0 hdf5_library)
get_filename_component(hdf5_folder "${hdf5_library}" DIRECTORY)
set(archives "")
foreach(name hdf5_hl hdf5)
  find_library(YEECHO_ARCHIVE_${name} lib${name}.a HINTS "${hdf5_folder}" NO_DEFAULT_PATH)
  list(APPEND archives "${YEECHO_ARCHIVE_${name}}")
endforeach()
foreach(name sz aec z) # conda-forge has only a shared libsz.
  find_library(YEECHO_ARCHIVE_${name} NAMES lib${name}.a ${name} NAMES_PER_DIR HINTS "${hdf5_folder}")
  list(APPEND archives "${YEECHO_ARCHIVE_${name}}")
endforeach()
if(NOT archives MATCHES "-NOTFOUND" AND NOT HDF5_IS_PARALLEL)
  # They are not always enough: Debian's HDF5 1.14 does call curl.
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LIBRARIES ${archives} ${CMAKE_DL_LIBS} Threads::Threads m)
  check_c_source_compiles("#include <hdf5.h>\nint main(void) { return H5open(); }"
                          YEECHO_ARCHIVES_LINK)
endif()
option(YEECHO_STATIC_HDF5 "Link HDF5 statically, so that the program moves to another Linux"
       ${YEECHO_ARCHIVES_LINK})

add_library(hdf5_library INTERFACE)
target_include_directories(hdf5_library SYSTEM INTERFACE ${HDF5_INCLUDE_DIRS})
if(YEECHO_STATIC_HDF5)
  target_link_libraries(hdf5_library INTERFACE ${archives} ${CMAKE_DL_LIBS})
else()
  target_link_libraries(hdf5_library INTERFACE ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES})
endif()
if(HDF5_IS_PARALLEL)
  # hdf5.h then includes mpi.h, whose C++ part would need another library. MPI is never started.
  target_link_libraries(hdf5_library INTERFACE MPI::MPI_C)
  target_compile_definitions(hdf5_library INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
