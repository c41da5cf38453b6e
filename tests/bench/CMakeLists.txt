add_custom_target(benchmarks) # All that bench.py runs.
add_dependencies(benchmarks yeecho)

if(YEECHO_CUDA)
  add_executable(yeecho_bench baselines.cu)
  target_link_libraries(yeecho_bench PRIVATE yeecho_backends CUDA::cudart_static)
  add_dependencies(benchmarks yeecho_bench)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE yeecho_solver yeecho_config)
endforeach()
add_dependencies(benchmarks plane_kernels)
