# The programs land in examples/ of the build folder. Those for MPI need it installed.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
add_library(study_harness OBJECT compare.c team.c)
add_custom_target(balance_examples)
add_dependencies(bench_programs balance_examples)

foreach(study matrix allocation)
  set(kernel ${CMAKE_CURRENT_SOURCE_DIR}/${study}_rows.cl)
  add_custom_command(OUTPUT ${study}_text.c DEPENDS ${kernel} ${PROJECT_SOURCE_DIR}/kernels/portable.h
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=${kernel} -DOUTPUT=${study}_text.c
            -P ${PROJECT_SOURCE_DIR}/kernels/embed.cmake)
  add_library(${study}_study OBJECT ${study}.c ${study}_text.c)
  add_executable(${study} ranks_alone.c)
  target_link_libraries(${study} PRIVATE ${study}_study study_harness evowatt_static)
  add_dependencies(balance_examples ${study})
  if(MPI_C_FOUND)
    add_executable(${study}_mpi ranks_mpi.c)
    target_link_libraries(${study}_mpi PRIVATE ${study}_study study_harness evowatt_static MPI::MPI_C)
    add_dependencies(balance_examples ${study}_mpi)
  endif()
endforeach()

if(MPI_C_FOUND)
  add_executable(five_lines five_lines.c)
  target_link_libraries(five_lines PRIVATE evowatt MPI::MPI_C)
  add_dependencies(balance_examples five_lines)
endif()
