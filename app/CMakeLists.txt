add_subdirectory(sweep)
add_subdirectory(cli)
