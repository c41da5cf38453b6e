add_library(yeecho_import STATIC)
yeecho_sources(yeecho_import .)
target_link_libraries(yeecho_import PUBLIC yeecho_solver PRIVATE yeecho_config yeecho_hdf5 nlohmann_json::nlohmann_json)
