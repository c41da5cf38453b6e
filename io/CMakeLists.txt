add_subdirectory(config)
add_subdirectory(hdf5)
