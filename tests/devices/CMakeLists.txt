# The doubles stand in for the drivers when LD_LIBRARY_PATH names cuda/ or opencl/ in this build
# folder. Their variables are listed in cuda/driver.h, cuda/nvrtc.c and opencl/loader.c.
function(evowatt_double target folder name version)
  add_library(${target} SHARED double.c ${ARGN})
  target_link_libraries(${target} PRIVATE evowatt_base Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${version}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endfunction()

find_program(DOUBLE_COMPILER g++)
find_library(OPENCL_LOADER libOpenCL.so.1)
find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)
find_path(CUDA_HEADERS nvrtc.h PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda
          PATH_SUFFIXES include)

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
foreach(name back_end cuda_faults declarations discovery kernel_cache nvrtc)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE device_test_support)
endforeach()
if(CUDA_HEADERS)
  target_include_directories(test_declarations SYSTEM PRIVATE ${CUDA_HEADERS})
endif()

# device_test(NAME COMMAND ... ENVIRONMENT ...)
function(device_test name)
  cmake_parse_arguments(TEST "" "" "COMMAND;ENVIRONMENT" ${ARGN})
  add_test(NAME devices_${name} COMMAND ${TEST_COMMAND})
  # Unless told not to track it, LeakSanitizer crashes on the thread-local storage of PoCL's LLVM.
  # LLVM also replaces a thread's signal stack with heap memory, which AddressSanitizer would unmap.
  list(APPEND TEST_ENVIRONMENT POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl
       POCL_WORK_GROUP_SPECIALIZATION=0 # or PoCL compiles each kernel twice
       ASAN_OPTIONS=intercept_tls_get_addr=0:use_sigaltstack=0
       LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/devices/leaks.supp:print_suppressions=0)
  set_tests_properties(devices_${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}")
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
# Only these may find their toolkit absent. A double that is not found is a failure.
set_tests_properties(devices_opencl devices_cuda devices_opencl_declarations
                     devices_cuda_declarations devices_nvrtc PROPERTIES SKIP_RETURN_CODE 77)
if(OCLGRIND_DRIVER AND OPENCL_LOADER)
  device_test(oclgrind COMMAND test_back_end opencl:0 ENVIRONMENT
              OCL_ICD_VENDORS=${OCLGRIND_DRIVER} OCLGRIND_DATA_RACES=1)
  set_tests_properties(devices_oclgrind PROPERTIES
                       FAIL_REGULAR_EXPRESSION "Invalid (read|write);data race;divergence")
endif()
if(DOUBLE_COMPILER)
  device_test(cuda_double COMMAND test_back_end cuda:0 ENVIRONMENT ${doubles})
  device_test(cuda_faults COMMAND test_cuda_faults ENVIRONMENT ${doubles})
endif()
file(GLOB opencl_drivers /etc/OpenCL/vendors/*.icd)
if(OPENCL_LOADER AND opencl_drivers)
  device_test(opencl_double COMMAND test_back_end opencl:0 ENVIRONMENT ${doubles})
endif()
if(NOT EVOWATT_IO)
  return()
endif()

# command_test(NAME FILE VARIABLE=VALUE ...)
function(command_test name file)
  device_test(${name}
    COMMAND ${EVOWATT_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${file}
    ENVIRONMENT ${ARGN} EVOWATT=$<TARGET_FILE:evowatt_command> EVOWATT_SANITIZE=${EVOWATT_SANITIZE}
                EVOWATT_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
  set_tests_properties(devices_${name} PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped")
endfunction()

command_test(command test_command.py ${doubles})
command_test(mixes test_mixes.py)
if(DOUBLE_COMPILER)
  command_test(faults test_faults.py ${doubles})
  command_test(kernels_as_cuda test_kernels.py ${doubles} DEVICE=cuda:0)
endif()
if(OCLGRIND_DRIVER AND OPENCL_LOADER AND NOT EVOWATT_SANITIZE)
  command_test(kernels_in_oclgrind test_kernels.py DEVICE=opencl:0 OCL_ICD_VENDORS=${OCLGRIND_DRIVER}
               OCLGRIND_DATA_RACES=1)
endif()
