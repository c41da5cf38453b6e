if(TARGET yeecho_solver AND TARGET yeecho_config)
  add_subdirectory(sweep)
  add_subdirectory(cli)
endif()
