add_library(mapping_test_support STATIC support.c ${PROJECT_SOURCE_DIR}/bench/lsgo/plain_lsgo.c)
target_link_libraries(mapping_test_support PUBLIC evowatt_static ${CMOCKA_LIBRARY})
foreach(name maths swarms tuner)
  evowatt_test(mapping_${name} SOURCES test_${name}.c LIBRARIES mapping_test_support)
endforeach()
evowatt_fuzzer(objective_text fuzz_objective_text.c)

# tests/devices, which comes first, defines device_test and builds the drivers' doubles.
foreach(name layouts spills stretches)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE mapping_test_support)
endforeach()
set(folder ${PROJECT_BINARY_DIR}/tests/devices)
set(doubles LD_LIBRARY_PATH=${folder}/cuda:${folder}/opencl EVOWATT_NVRTC=$<TARGET_FILE:nvrtc_double>)
set(cache EVOWATT_CACHE=${CMAKE_CURRENT_BINARY_DIR}/kernels)

device_test(mapping_on_opencl COMMAND test_layouts opencl:0 1 rastrigin ENVIRONMENT ${cache})
device_test(mapping_on_cuda COMMAND test_layouts cuda:0 1 griewank dtlz5 lsgo10 source ENVIRONMENT ${cache})
device_test(mapping_spills COMMAND test_spills ENVIRONMENT CUDA_CACHE_DISABLE=1)
device_test(stretches_on_opencl COMMAND test_stretches opencl:0 3 12 ENVIRONMENT ${cache})
device_test(stretches_on_cuda COMMAND test_stretches cuda:0 120 30 ENVIRONMENT ${cache})
if(NOT EVOWATT_SANITIZE)
  oclgrind_test(stretches_in_oclgrind COMMAND test_stretches opencl:0 2 4 ENVIRONMENT ${cache})
  oclgrind_test(mapping_in_oclgrind COMMAND test_layouts opencl:0 23 source ENVIRONMENT ${cache})
endif()
device_test(mapping_on_cuda_double COMMAND test_layouts cuda:0 1 griewank lsgo10
            ENVIRONMENT ${cache} ${doubles} NEEDS DOUBLE_COMPILER)
device_test(stretches_on_cuda_double COMMAND test_stretches cuda:0 120 30
            ENVIRONMENT ${cache} ${doubles} NEEDS DOUBLE_COMPILER)
evowatt_pytests(mapping ${cache} ${doubles} NEEDS DOUBLE_COMPILER)
evowatt_label(slow devices_mapping_on_opencl devices_mapping_spills devices_stretches_on_opencl
                   mapping_test_on_devices)

add_executable(mapping_digest digest.c)
target_link_libraries(mapping_digest PRIVATE evowatt_static)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT EVOWATT_SANITIZE)
  evowatt_add_test(mapping_on_neon COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare_neon
                   $<TARGET_FILE:mapping_digest> ${PROJECT_BINARY_DIR}/tests/core/arm)
  set_tests_properties(mapping_on_neon PROPERTIES DEPENDS neon_gives_the_same_bits)
endif()
