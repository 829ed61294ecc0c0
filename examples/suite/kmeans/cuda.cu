#include <limits.h>

#include "../common/cuda_host.cuh"
extern "C" {
#include "kmeans.h"
}

__global__ void label(const int *points, const int *centres, int *labels, int count) {
    int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point >= count)
        return;
    int best = 0, least = INT_MAX;
    for (int centre = 0; centre < CLUSTERS; centre++) {
        int distance = 0;
        for (int axis = 0; axis < DIMENSIONS; axis++) {
            int gap = points[point * DIMENSIONS + axis] - centres[centre * DIMENSIONS + axis];
            distance += gap * gap;
        }
        best = distance < least ? centre : best;
        least = distance < least ? distance : least;
    }
    labels[point] = best;
}

void cluster(int count, const int *points, int *centres, int *labels) {
    size_t all = sizeof *centres * CLUSTERS * DIMENSIONS;
    int *rows = make_buffer((size_t)count * DIMENSIONS, points);
    int *means = make_buffer<int>(CLUSTERS * DIMENSIONS), *found = make_buffer<int>(count);
    for (int round = 0; round < ROUNDS; round++) {
        check(cudaMemcpy(means, centres, all, cudaMemcpyHostToDevice));
        label<<<blocks_for(count), BLOCK>>>(rows, means, found, count);
        check(cudaGetLastError());
        check(cudaMemcpy(labels, found, count * sizeof *labels, cudaMemcpyDeviceToHost));
        move_centres(count, points, labels, centres);
    }
    cudaFree(rows);
    cudaFree(means);
    cudaFree(found);
}
