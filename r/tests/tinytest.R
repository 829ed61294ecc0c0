if (requireNamespace("tinytest", quietly = TRUE)) tinytest::test_package("evowatt", verbose = 0)
