# tests/devices, which comes first, defines device_test and builds the drivers' doubles.
evowatt_test(probe_inference SOURCES test_inference.c simulator.c LIBRARIES evowatt_static)
evowatt_test(probe_whole_gpu SOURCES test_whole_gpu.c simulated_gpu.c simulator.c
             LIBRARIES device_test_support)
target_compile_definitions(probe_whole_gpu PRIVATE
                           STORED_PROBE="${CMAKE_CURRENT_SOURCE_DIR}/format-1/probe")
evowatt_fuzzer(probe fuzz_probe.c)

foreach(name tasks compiled)
  add_executable(probe_${name} test_${name}.c)
  target_link_libraries(probe_${name} PRIVATE device_test_support)
endforeach()
set(cache EVOWATT_CACHE=${CMAKE_CURRENT_BINARY_DIR}/kernels)
device_test(probe_on_opencl COMMAND probe_tasks opencl:0 ENVIRONMENT ${cache})
device_test(probe_on_cuda COMMAND probe_tasks cuda:0 ENVIRONMENT ${cache})
device_test(probe_compiled COMMAND probe_compiled ENVIRONMENT CUDA_CACHE_DISABLE=1)
evowatt_label(slow devices_probe_on_opencl)
if(NOT EVOWATT_SANITIZE)
  oclgrind_test(probe_in_oclgrind COMMAND probe_tasks opencl:0 ENVIRONMENT ${cache})
endif()

set(folder ${PROJECT_BINARY_DIR}/tests/devices)
evowatt_pytests(probe ${cache} LD_LIBRARY_PATH=${folder}/cuda:${folder}/opencl
                EVOWATT_NVRTC=$<TARGET_FILE:nvrtc_double>)
