# The example links the shared libraries, so it also shows that they export what it needs.
add_executable(report_from_c ${PROJECT_SOURCE_DIR}/examples/report_from_c.c)
target_link_libraries(report_from_c PRIVATE evowatt evowatt_io)
evowatt_pytests(report REPORT_FROM_C=$<TARGET_FILE:report_from_c>)
evowatt_label(slow report_test_browser)

add_compile_definitions(STORED_RESULTS="${CMAKE_CURRENT_SOURCE_DIR}/results")
evowatt_test(test_report_charts SOURCES test_charts.c checks.c LIBRARIES io_test_support)
evowatt_test(test_report_damage SOURCES test_damage.c damage.c checks.c LIBRARIES io_test_support)
evowatt_fuzzer(report fuzz_report.c damage.c checks.c)
