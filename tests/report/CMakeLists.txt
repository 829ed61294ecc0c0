evowatt_pytests(report)
evowatt_label(slow report_test_browser)

add_compile_definitions(STORED_RESULTS="${CMAKE_CURRENT_SOURCE_DIR}/results")
evowatt_test(test_report_charts SOURCES test_charts.c checks.c LIBRARIES io_test_support)
evowatt_test(test_report_damage SOURCES test_damage.c damage.c checks.c LIBRARIES io_test_support)
evowatt_fuzzer(report fuzz_report.c damage.c checks.c)
