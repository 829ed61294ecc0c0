find_path(CUDA_HEADERS nvrtc.h PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda
          PATH_SUFFIXES include)
evowatt_pytests(codestat CUDA_HEADERS=${CUDA_HEADERS})
evowatt_fuzzer(source fuzz_source.c)
