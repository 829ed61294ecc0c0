add_executable(simulate_cores EXCLUDE_FROM_ALL record.c replay.c)
target_link_libraries(simulate_cores PRIVATE evowatt_static)
foreach(name ew_pool_run ew_runtime_width ew_runtime_idle_threads ew_runtime_flow
             ew_run_column_step ew_multiply_signs ew_flow_solve)
  target_link_options(simulate_cores PRIVATE LINKER:--wrap=${name})
endforeach()
add_dependencies(bench_programs simulate_cores)
