# scripts/setup installs pytest and scikit-learn for Debian's own Python.
set(EVOWATT_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest and scikit-learn")
file(GLOB test_files CONFIGURE_DEPENDS test_*.py)
foreach(test_file ${test_files})
  get_filename_component(name ${test_file} NAME_WE)
  add_test(NAME cli_${name} COMMAND ${EVOWATT_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${test_file})
  set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT
    "EVOWATT=$<TARGET_FILE:evowatt_command>;EVOWATT_SANITIZE=${EVOWATT_SANITIZE}")
endforeach()
set_tests_properties(cli_test_shared_data PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped")

# The example links the shared libraries, so it also shows that they export what it needs.
add_executable(select_from_c ${PROJECT_SOURCE_DIR}/examples/select_from_c.c)
target_link_libraries(select_from_c PRIVATE evowatt evowatt_io)
add_test(NAME example_in_c COMMAND select_from_c ${PROJECT_SOURCE_DIR}/examples/golub.csv.gz leukaemia)
set_tests_properties(example_in_c PROPERTIES PASS_REGULAR_EXPRESSION "held-out accuracy (0.[89]|1)")

# `auto` must find no real OpenCL driver here: LLVM in PoCL upsets the sanitizers, and tests/devices
# covers drivers.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/no-drivers)
get_directory_property(tests TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/no-drivers)
