find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
  message(STATUS "cmocka was not found, so the tests are not built; scripts/setup installs it")
  return()
endif()

set(EVOWATT_PYTHON /usr/bin/python3 CACHE FILEPATH "Debian's Python, with pytest and scikit-learn")
set(EVOWATT_TEST_SECONDS 600 CACHE STRING "How long one ctest test may take")
set(EVOWATT_FUZZ_SECONDS 0 CACHE STRING "How long each fuzzer searches; 0 only replays its corpus")
set(harness ${CMAKE_CURRENT_SOURCE_DIR}/harness)

# Without the CUDA toolkit, these are the headers that .ci/run fetches.
set(cuda_roots ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda
               ${PROJECT_SOURCE_DIR}/build/headers/nvidia/cu13)
find_path(CUDA_HEADERS nvrtc.h PATHS ${cuda_roots} PATH_SUFFIXES include)
find_path(NVML_HEADERS nvml.h PATHS ${cuda_roots} PATH_SUFFIXES include)

# evowatt_add_test(NAME COMMAND ... ENVIRONMENT ... NEEDS ...) makes every ctest entry. NEEDS names
# variables. If one is false, the test is skipped rather than left out, so that CI notices.
# A test passes by its exit status; harness/expect_output checks the output as well.
function(evowatt_add_test name)
  cmake_parse_arguments(TEST "" "" "COMMAND;ENVIRONMENT;NEEDS" ${ARGN})
  foreach(need ${TEST_NEEDS})
    if(NOT ${need})
      set(TEST_COMMAND sh -c "echo skipped: CMake found no ${need} && exit 77")
    endif()
  endforeach()
  add_test(NAME ${name} COMMAND ${TEST_COMMAND})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}" SKIP_RETURN_CODE 77
                                          TIMEOUT ${EVOWATT_TEST_SECONDS})
endfunction()

# evowatt_label(LABEL TEST ...) labels tests of this folder, and `ctest -L LABEL` picks them.
#   slow     it spends its time in a driver, a browser or long searches, so `scripts/sanitize address`
#            runs it only with `all`
#   threads  `scripts/sanitize thread` runs it
#   waits    it mostly sleeps, so it starts early, while CI has other work for the idle core
#   fuzz     a fuzzer; evowatt_fuzzer sets this label
# The target LABEL_tests builds those of them that are programs.
function(evowatt_label label)
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS ${label})
  if(label STREQUAL waits)
    set_tests_properties(${ARGN} PROPERTIES COST 100)
  endif()
  foreach(test ${ARGN})
    if(TARGET ${test})
      add_dependencies(${label}_tests ${test})
    endif()
  endforeach()
endfunction()
foreach(label fuzz slow threads waits)
  add_custom_target(${label}_tests)
endforeach()

# evowatt_test(NAME SOURCES ... LIBRARIES ... ENVIRONMENT ...) makes one cmocka program and its
# ctest entry.
function(evowatt_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES;ENVIRONMENT" ${ARGN})
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE ${TEST_LIBRARIES} ${CMOCKA_LIBRARY})
  target_compile_definitions(${name} PRIVATE SHARED_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
  evowatt_add_test(${name} COMMAND ${name}
                   ENVIRONMENT OCL_ICD_VENDORS=${no_drivers} ${TEST_ENVIRONMENT})
endfunction()

# evowatt_pytests(PREFIX VARIABLE=VALUE ... NEEDS ...) makes a ctest entry of each test_*.py in the
# folder. They run the command, and may import tests/cli/support.py. `auto` must find no real OpenCL
# driver there: LLVM in PoCL upsets the sanitizers, and tests/devices covers drivers.
set(pytest ${EVOWATT_PYTHON} -B ${harness}/run_pytest.py)
set(no_drivers ${CMAKE_CURRENT_BINARY_DIR}/no-drivers)
file(MAKE_DIRECTORY ${no_drivers})
function(evowatt_pytests prefix)
  file(GLOB test_files CONFIGURE_DEPENDS test_*.py)
  set(environment EVOWATT=$<TARGET_FILE:evowatt_command> EVOWATT_SANITIZE=${EVOWATT_SANITIZE}
      PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli OCL_ICD_VENDORS=${no_drivers}
      XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache XDG_STATE_HOME=${CMAKE_CURRENT_BINARY_DIR}/state)
  foreach(test_file ${test_files})
    get_filename_component(name ${test_file} NAME_WE)
    evowatt_add_test(${prefix}_${name} COMMAND ${pytest} ${test_file} ENVIRONMENT ${environment} ${ARGN})
  endforeach()
endfunction()

# evowatt_fuzzer(NAME SOURCE ...) replays corpus/NAME beside the caller. Under scripts/fuzz it
# searches on from there, and keeps what it finds in the build folder.
set(small_machine ${CMAKE_CURRENT_BINARY_DIR}/small-machine)
file(WRITE ${small_machine}/fs/cgroup/memory.max "32000000\n")
function(evowatt_fuzzer name)
  if(NOT EVOWATT_FUZZ)
    return()
  endif()
  add_executable(fuzz_${name} ${ARGN} ${PROJECT_SOURCE_DIR}/tests/fuzz/support.c)
  target_compile_definitions(fuzz_${name} PRIVATE FUZZ_FORMAT="${name}")
  target_link_libraries(fuzz_${name} PRIVATE evowatt_io_static evowatt_static)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set(options -runs=0)
  if(EVOWATT_FUZZ_SECONDS)
    set(found ${PROJECT_BINARY_DIR}/found/${name})
    file(MAKE_DIRECTORY ${found})
    set(options -max_total_time=${EVOWATT_FUZZ_SECONDS} -max_len=2048 -timeout=60
                -artifact_prefix=${found}- ${found})
    math(EXPR EVOWATT_TEST_SECONDS "${EVOWATT_TEST_SECONDS} + ${EVOWATT_FUZZ_SECONDS}")
  endif()
  # The recorded machine allows 32 MB, so that a huge declared shape is refused and not filled.
  evowatt_add_test(fuzz_${name} COMMAND fuzz_${name} ${options} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name}
                   ENVIRONMENT EVOWATT_SYSFS=${small_machine})
  evowatt_label(fuzz fuzz_${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
