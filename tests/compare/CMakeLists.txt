find_program(NVCC nvcc PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)

# A double of the CUDA driver that is found as the CUDA run time finds the real one.
set(double_folder ${CMAKE_CURRENT_BINARY_DIR}/driver)
add_library(launch_double SHARED launch_double.c)
set_target_properties(launch_double PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${double_folder})
add_executable(launcher launcher.c)
target_link_libraries(launcher PRIVATE ${CMAKE_DL_LIBS})
# They stand for a user's program, and the sanitizers do not work beside LD_AUDIT.
foreach(target launch_double launcher)
  target_compile_options(${target} PRIVATE ${unsanitized})
  target_link_libraries(${target} PRIVATE -fno-sanitize=all)
endforeach()

evowatt_pytests(compare NVCC=${NVCC} POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl
                LAUNCHER=$<TARGET_FILE:launcher> LAUNCH_DOUBLE=$<TARGET_FILE:launch_double>)
evowatt_test(test_compare_library SOURCES test_library.c LIBRARIES io_test_support
             ENVIRONMENT EVOWATT_SYSFS=${CMAKE_CURRENT_BINARY_DIR}/none)
evowatt_fuzzer(manifest fuzz_manifest.c)
