add_subdirectory(sweep)
add_subdirectory(analyze)
add_subdirectory(cli)
add_subdirectory(capi)
