evowatt_pytests(panel)
evowatt_test(test_panel SOURCES test_panel.c LIBRARIES core_test_support)
evowatt_fuzzer(frozen fuzz_frozen.c)
evowatt_fuzzer(grouping fuzz_grouping.c)
