evowatt_pytests(codestat CUDA_HEADERS=${CUDA_HEADERS})
evowatt_fuzzer(source fuzz_source.c)
