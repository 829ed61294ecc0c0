#include "../common/cuda_host.cuh"
extern "C" {
#include "bfs.h"
}

/* Threads that race all write the same value. */
__global__ void expand(const int *starts, const int *targets, int *levels, int *deepest, int nodes,
                       int level) {
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= nodes || levels[node] != level)
        return;
    for (int edge = starts[node]; edge < starts[node + 1]; edge++)
        if (levels[targets[edge]] == UNSEEN)
            *deepest = levels[targets[edge]] = level + 1;
}

void search_all(const graph *network, int *levels) {
    int nodes = network->nodes;
    int *starts = make_buffer(nodes + 1, network->starts);
    int *targets = make_buffer(network->edges, network->targets);
    int *found = make_buffer<int>(nodes), *depth = make_buffer<int>(1);
    for (int source = 0; source < SEARCHES; source++) {
        start_search(network, source, levels);
        check(cudaMemcpy(found, levels, nodes * sizeof *levels, cudaMemcpyHostToDevice));
        check(cudaMemset(depth, 0, sizeof *depth));
        for (int level = 0, deepest = 0; level == deepest; level++) {
            expand<<<blocks_for(nodes), BLOCK>>>(starts, targets, found, depth, nodes, level);
            check(cudaGetLastError());
            check(cudaMemcpy(&deepest, depth, sizeof deepest, cudaMemcpyDeviceToHost));
        }
        check(cudaMemcpy(levels, found, nodes * sizeof *levels, cudaMemcpyDeviceToHost));
        report_search(network, source, levels);
    }
    cudaFree(starts);
    cudaFree(targets);
    cudaFree(found);
    cudaFree(depth);
}
