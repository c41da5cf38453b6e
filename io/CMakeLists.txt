add_subdirectory(config)
add_subdirectory(hdf5)
add_subdirectory(import)
add_subdirectory(parts)
