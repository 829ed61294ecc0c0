# The shared library, to show that it exports the rules.
evowatt_test(test_raw_table SOURCES test_raw_table.c LIBRARIES evowatt m)
evowatt_pytests(table)
