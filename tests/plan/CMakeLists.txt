add_library(plan_test_support STATIC simulation.c)
target_link_libraries(plan_test_support PUBLIC evowatt_static evowatt_io_static)
target_compile_definitions(plan_test_support PUBLIC FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/format-1")

foreach(name model planner simulated_tables steering)
  evowatt_test(test_plan_${name} SOURCES test_${name}.c LIBRARIES plan_test_support
               ENVIRONMENT EVOWATT_CACHE= EVOWATT_SYSFS=${CMAKE_CURRENT_BINARY_DIR}/none)
endforeach()
evowatt_test(test_plan_tune SOURCES test_tune.c LIBRARIES io_test_support
             ENVIRONMENT EVOWATT_SYSFS=${CMAKE_CURRENT_BINARY_DIR}/none)
evowatt_test(test_plan_replays SOURCES test_replays.c replay.c LIBRARIES io_test_support
             ENVIRONMENT LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/tests/meter/nvml)
evowatt_label(threads test_plan_steering)

# With the doubles of NVML and CUDA, so that no test can reach a real GPU's settings.
set(tests ${PROJECT_BINARY_DIR}/tests)
evowatt_pytests(plan LD_LIBRARY_PATH=${tests}/meter/nvml:${tests}/devices/cuda
                EVOWATT_NVRTC=$<TARGET_FILE:nvrtc_double>
                PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/meter)
evowatt_fuzzer(plan fuzz_plan.c)
evowatt_label(waits plan_test_search)
