evowatt_pytests(cli)

# The example links the shared libraries, so it also shows that they export what it needs.
add_executable(select_from_c ${PROJECT_SOURCE_DIR}/examples/select_from_c.c)
target_link_libraries(select_from_c PRIVATE evowatt evowatt_io)
add_test(NAME example_in_c COMMAND select_from_c ${PROJECT_SOURCE_DIR}/examples/golub.csv.gz leukaemia)
set_tests_properties(example_in_c PROPERTIES PASS_REGULAR_EXPRESSION "held-out accuracy (0.[89]|1)"
                     ENVIRONMENT OCL_ICD_VENDORS=${no_drivers})
