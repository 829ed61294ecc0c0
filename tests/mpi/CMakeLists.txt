evowatt_test(ranks_dispatch SOURCES test_dispatch.c simulator.c LIBRARIES evowatt_static)

evowatt_fuzzer(message fuzz_message.c)
add_executable(ranks_program program.c)
target_link_libraries(ranks_program PRIVATE evowatt)
add_executable(ranks_sparse sparse.c)
target_link_libraries(ranks_sparse PRIVATE evowatt)

set(environment)
find_package(MPI QUIET COMPONENTS C)
if(TARGET evowatt_mpi AND MPIEXEC_EXECUTABLE)
  set(environment MPIRUN=${MPIEXEC_EXECUTABLE})
endif()
evowatt_pytests(ranks ${environment} PROGRAM=$<TARGET_FILE:ranks_program>
                SPARSE_PROGRAM=$<TARGET_FILE:ranks_sparse>
                CUDA_DOUBLE=${PROJECT_BINARY_DIR}/tests/devices/cuda)
evowatt_label(slow ranks_test_results)
evowatt_label(waits ranks_test_launch ranks_dispatch)
