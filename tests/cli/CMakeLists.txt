evowatt_pytests(cli)

# The example links the shared libraries, so it also shows that they export what it needs.
add_executable(select_from_c ${PROJECT_SOURCE_DIR}/examples/select_from_c.c)
target_link_libraries(select_from_c PRIVATE evowatt evowatt_io)
evowatt_add_test(example_in_c
  COMMAND ${harness}/expect_output "held-out accuracy (0.[89]|1)" $<TARGET_FILE:select_from_c>
          ${PROJECT_SOURCE_DIR}/examples/golub.csv.gz leukaemia
  ENVIRONMENT OCL_ICD_VENDORS=${no_drivers})

evowatt_label(slow cli_test_oracles cli_test_run cli_test_selection cli_test_shared_data example_in_c)
