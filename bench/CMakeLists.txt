set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_target(bench_programs) # what the benchmarks in Python run

pkg_search_module(STARPU QUIET IMPORTED_TARGET starpu-1.4 starpu-1.3)
if(STARPU_FOUND)
  add_executable(bench_dispatch EXCLUDE_FROM_ALL dispatch.c)
  target_link_libraries(bench_dispatch PRIVATE evowatt_static PkgConfig::STARPU)
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
