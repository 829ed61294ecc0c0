foreach(format arff csv libsvm npy)
  evowatt_fuzzer(${format} fuzz_table.c)
endforeach()
evowatt_fuzzer(subsets fuzz_subsets.c)
