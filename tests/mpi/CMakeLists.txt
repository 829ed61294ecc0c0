evowatt_test(ranks_dispatch SOURCES test_dispatch.c simulator.c LIBRARIES evowatt_static)

set(environment)
find_package(MPI QUIET COMPONENTS C)
if(TARGET evowatt_mpi AND MPIEXEC_EXECUTABLE)
  set(environment MPIRUN=${MPIEXEC_EXECUTABLE})
endif()
evowatt_pytests(ranks ${environment} CUDA_DOUBLE=${PROJECT_BINARY_DIR}/tests/devices/cuda)
evowatt_label(slow ranks_test_results)
