# The doubles stand in for the drivers when LD_LIBRARY_PATH names cuda/ or opencl/ in this build
# folder. Their variables are listed in cuda/driver.h, cuda/nvrtc.c and opencl/loader.c.
function(evowatt_double target folder name version)
  add_library(${target} SHARED double.c ${ARGN})
  target_link_libraries(${target} PRIVATE evowatt_base Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${version}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  add_dependencies(threads_tests ${target})
endfunction()

find_program(DOUBLE_COMPILER g++)
find_library(OPENCL_LOADER libOpenCL.so.1)
find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)
file(GLOB OPENCL_DRIVERS /etc/OpenCL/vendors/*.icd)

evowatt_double(cuda_double cuda cuda 1 cuda/devices.c cuda/objects.c cuda/streams.c)
evowatt_double(nvrtc_double cuda nvrtc 13 cuda/nvrtc.c)
target_compile_definitions(nvrtc_double PRIVATE
  HOST_COMPILER="${DOUBLE_COMPILER}" SHIM="${CMAKE_CURRENT_SOURCE_DIR}/cuda/shim.hpp"
  COMPILED_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/compiled")
evowatt_double(opencl_double opencl OpenCL 1
               opencl/loader.c)
target_compile_definitions(opencl_double PRIVATE REAL_LOADER="${OPENCL_LOADER}")

add_library(device_test_support STATIC support.c)
target_link_libraries(device_test_support PUBLIC evowatt_static ${CMOCKA_LIBRARY})
target_compile_definitions(device_test_support PRIVATE
                           PORTABLE_HEADER="${PROJECT_SOURCE_DIR}/kernels/portable.h")
foreach(name back_end cuda_faults declarations discovery kernel_cache nvrtc offloads)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE device_test_support)
endforeach()
target_link_libraries(test_offloads PRIVATE core_test_support)
target_link_options(test_offloads PRIVATE LINKER:--wrap=ew_runtime_offload)
if(CUDA_HEADERS)
  target_include_directories(test_declarations SYSTEM PRIVATE ${CUDA_HEADERS})
endif()

# device_test(NAME ...) is evowatt_add_test(devices_NAME ...) for a test that may load a driver.
function(device_test name)
  # Unless told not to track it, LeakSanitizer crashes on the thread-local storage of PoCL's LLVM.
  # LLVM also replaces a thread's signal stack with heap memory, which AddressSanitizer would unmap.
  evowatt_add_test(devices_${name} ${ARGN} ENVIRONMENT POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl
    POCL_WORK_GROUP_SPECIALIZATION=0 # or PoCL compiles each kernel twice
    ASAN_OPTIONS=intercept_tls_get_addr=0:use_sigaltstack=0
    LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/devices/leaks.supp:print_suppressions=0)
endfunction()

# oclgrind_test(NAME ...) is a device_test in Oclgrind, whose findings leave the exit status alone.
function(oclgrind_test name)
  device_test(${name} ${ARGN} NEEDS OCLGRIND_DRIVER OPENCL_LOADER
              ENVIRONMENT OCL_ICD_VENDORS=${OCLGRIND_DRIVER} OCLGRIND_DATA_RACES=1)
  set_tests_properties(devices_${name} PROPERTIES
                       FAIL_REGULAR_EXPRESSION "Invalid (read|write);data race;divergence")
endfunction()

set(doubles LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/cuda:${CMAKE_CURRENT_BINARY_DIR}/opencl
            EVOWATT_NVRTC=$<TARGET_FILE:nvrtc_double>)
device_test(opencl COMMAND test_back_end opencl:0)
device_test(cuda COMMAND test_back_end cuda:0)
device_test(opencl_declarations COMMAND test_declarations opencl)
device_test(cuda_declarations COMMAND test_declarations cuda)
device_test(kernel_cache COMMAND test_kernel_cache)
device_test(discovery COMMAND test_discovery ENVIRONMENT ${doubles})
# A hit in NVRTC's own cache would leave the log without the assembler's figures.
device_test(nvrtc COMMAND test_nvrtc ENVIRONMENT CUDA_CACHE_DISABLE=1)
oclgrind_test(oclgrind COMMAND test_back_end opencl:0)
device_test(cuda_double COMMAND test_back_end cuda:0 ENVIRONMENT ${doubles} NEEDS DOUBLE_COMPILER)
device_test(cuda_faults COMMAND test_cuda_faults ENVIRONMENT ${doubles} NEEDS DOUBLE_COMPILER)
device_test(opencl_double COMMAND test_back_end opencl:0 ENVIRONMENT ${doubles}
            NEEDS OPENCL_LOADER OPENCL_DRIVERS)

set(cache EVOWATT_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)
device_test(offloads_on_opencl COMMAND test_offloads opencl:0 6 ENVIRONMENT ${cache})
device_test(offloads_on_cuda COMMAND test_offloads cuda:0 24 ENVIRONMENT ${cache})
device_test(offloads_on_cuda_double COMMAND test_offloads cuda:0 3 ENVIRONMENT ${cache} ${doubles}
            NEEDS DOUBLE_COMPILER)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(command EVOWATT=$<TARGET_FILE:evowatt_command> EVOWATT_SANITIZE=${EVOWATT_SANITIZE}
            ${cache} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
device_test(command COMMAND ${pytest} ${here}/test_command.py ENVIRONMENT ${command} ${doubles})
device_test(mixes COMMAND ${pytest} ${here}/test_mixes.py ENVIRONMENT ${command})
device_test(faults COMMAND ${pytest} ${here}/test_faults.py ENVIRONMENT ${command} ${doubles}
            NEEDS DOUBLE_COMPILER)
device_test(offloaded_runs COMMAND ${pytest} ${here}/test_offloaded_runs.py
            ENVIRONMENT ${command} ${doubles} NEEDS DOUBLE_COMPILER)
device_test(kernels_as_cuda COMMAND ${pytest} ${here}/test_kernels.py
            ENVIRONMENT ${command} ${doubles} DEVICE=cuda:0 NEEDS DOUBLE_COMPILER)
if(NOT EVOWATT_SANITIZE)
  oclgrind_test(kernels_in_oclgrind COMMAND ${pytest} ${here}/test_kernels.py
                ENVIRONMENT ${command} DEVICE=opencl:0)
endif()

evowatt_label(slow devices_faults devices_kernels_as_cuda devices_mixes devices_nvrtc devices_oclgrind
                   devices_opencl devices_opencl_double devices_offloads_on_opencl
                   devices_offloaded_runs)
evowatt_label(threads devices_faults devices_offloads_on_cuda_double)
add_dependencies(threads_tests test_offloads)
add_dependencies(threads_tests evowatt_command)
