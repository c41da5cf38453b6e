add_subdirectory(sweep)
add_subdirectory(cli)
add_subdirectory(capi)
