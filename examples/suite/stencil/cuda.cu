#include "../common/cuda_host.cuh"
extern "C" {
#include "stencil.h"
}

__global__ void relax(const float *from, float *to, int rows, int columns) {
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y;
    int i = row * columns + column;
    if (row > 0 && row < rows - 1 && column > 0 && column < columns - 1)
        to[i] = 0.25F * (from[i - columns] + from[i - 1] + from[i + 1] + from[i + columns]);
}

void diffuse(float *plate, float *spare, int rows, int columns, int steps) {
    int cells = rows * columns;
    dim3 grid(blocks_for(columns), rows);
    float *buffers[] = {make_buffer(cells, plate), make_buffer(cells, spare)};
    for (int done = 0; done < steps; done++)
        relax<<<grid, BLOCK>>>(buffers[done % 2], buffers[1 - done % 2], rows, columns);
    check(cudaGetLastError());
    check(cudaMemcpy(plate, buffers[0], cells * sizeof *plate, cudaMemcpyDeviceToHost));
    cudaFree(buffers[0]);
    cudaFree(buffers[1]);
}
