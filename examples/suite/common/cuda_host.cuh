/* What every CUDA version needs. Any failure ends the program. */
#ifndef SUITE_CUDA_HOST_CUH
#define SUITE_CUDA_HOST_CUH

#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 256 };

inline int blocks_for(int items) {
    return (items + BLOCK - 1) / BLOCK;
}

inline void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(1);
    }
}

template <typename T> T *make_buffer(size_t count, const T *values = NULL) {
    T *buffer;
    check(cudaMalloc(&buffer, count * sizeof(T)));
    if (values)
        check(cudaMemcpy(buffer, values, count * sizeof(T), cudaMemcpyHostToDevice));
    return buffer;
}

#endif
