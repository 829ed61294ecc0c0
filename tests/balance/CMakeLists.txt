find_package(MPI QUIET COMPONENTS C)

# These link the shared library, as users do.
add_library(balance_test_support STATIC simulator.c ranges.c)
target_link_libraries(balance_test_support PUBLIC evowatt evowatt_base)
foreach(name cases calls options energy)
  evowatt_test(balancer_${name} SOURCES test_${name}.c LIBRARIES balance_test_support)
endforeach()

add_executable(balance_digest digest.c)
target_link_libraries(balance_digest PRIVATE evowatt)

set(devices ${PROJECT_BINARY_DIR}/tests/devices)
set(environment EXAMPLES=${PROJECT_BINARY_DIR}/examples CUDA_DOUBLE=${devices}/cuda
                DIGEST=$<TARGET_FILE:balance_digest>)
if(MPI_C_FOUND AND MPIEXEC_EXECUTABLE)
  add_executable(balance_on_ranks on_ranks.c)
  target_link_libraries(balance_on_ranks PRIVATE evowatt MPI::MPI_C)
  list(APPEND environment MPIRUN=${MPIEXEC_EXECUTABLE} ON_RANKS=$<TARGET_FILE:balance_on_ranks>)
endif()
evowatt_pytests(balancer ${environment} POCL_CACHE_DIR=${devices}/pocl)
evowatt_label(slow balancer_test_examples)
