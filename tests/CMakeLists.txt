find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
  message(STATUS "cmocka was not found, so the tests are not built; scripts/setup installs it")
  return()
endif()

# evowatt_test(NAME SOURCES ... LIBRARIES ...) makes one cmocka program and its ctest entry.
function(evowatt_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE ${TEST_LIBRARIES} ${CMOCKA_LIBRARY})
  target_compile_definitions(${name} PRIVATE SHARED_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# evowatt_pytests(PREFIX) makes a ctest entry of each test_*.py in the folder. They run the command,
# and may import tests/cli/support.py. `auto` must find no real OpenCL driver there: LLVM in PoCL
# upsets the sanitizers, and tests/devices covers drivers.
set(EVOWATT_PYTHON /usr/bin/python3 CACHE FILEPATH "Debian's Python, with pytest and scikit-learn")
set(no_drivers ${CMAKE_CURRENT_BINARY_DIR}/no-drivers)
file(MAKE_DIRECTORY ${no_drivers})
function(evowatt_pytests prefix)
  file(GLOB test_files CONFIGURE_DEPENDS test_*.py)
  set(environment EVOWATT=$<TARGET_FILE:evowatt_command> EVOWATT_SANITIZE=${EVOWATT_SANITIZE}
      PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli OCL_ICD_VENDORS=${no_drivers}
      XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache XDG_STATE_HOME=${CMAKE_CURRENT_BINARY_DIR}/state
      ${ARGN})
  foreach(test_file ${test_files})
    get_filename_component(name ${test_file} NAME_WE)
    add_test(NAME ${prefix}_${name}
             COMMAND ${EVOWATT_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${test_file})
    set_tests_properties(${prefix}_${name} PROPERTIES ENVIRONMENT "${environment}"
                         SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped")
  endforeach()
endfunction()

# evowatt_fuzzer(NAME SOURCE ...) starts from corpus/NAME beside the caller, and keeps what it finds
# in the build folder. For a longer run: fuzz_csv -max_total_time=600 SCRATCH tests/fuzz/corpus/csv
set(small_machine ${CMAKE_CURRENT_BINARY_DIR}/small-machine)
file(WRITE ${small_machine}/fs/cgroup/memory.max "32000000\n")
function(evowatt_fuzzer name)
  if(NOT EVOWATT_FUZZ)
    return()
  endif()
  add_executable(fuzz_${name} ${ARGN} ${PROJECT_SOURCE_DIR}/tests/fuzz/support.c)
  add_dependencies(fuzzers fuzz_${name})
  target_compile_definitions(fuzz_${name} PRIVATE FUZZ_FORMAT="${name}")
  target_link_libraries(fuzz_${name} PRIVATE evowatt_io_static evowatt_static)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set(found ${CMAKE_CURRENT_BINARY_DIR}/found/${name})
  file(MAKE_DIRECTORY ${found})
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -max_total_time=3 -max_len=2048
                                     ${found} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  # The recorded machine allows 32 MB, so that a huge declared shape is refused and not filled.
  set_tests_properties(fuzz_${name} PROPERTIES LABELS fuzz ENVIRONMENT EVOWATT_SYSFS=${small_machine})
endfunction()
add_custom_target(fuzzers)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
