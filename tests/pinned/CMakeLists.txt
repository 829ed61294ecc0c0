evowatt_pytests(pinned)
evowatt_label(slow pinned_test_results)
