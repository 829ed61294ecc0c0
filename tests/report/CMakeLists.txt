evowatt_pytests(report)
