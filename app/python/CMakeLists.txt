# `yeecho plot` looks for the package here, as it does in an installation.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/yeecho/python)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/yeecho ${PROJECT_BINARY_DIR}/share/yeecho/python/yeecho
     SYMBOLIC)
