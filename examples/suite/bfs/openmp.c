#include "bfs.h"

static int expand(int nodes, const int *starts, const int *targets, int *levels, int level) {
    int grew = 0;
#pragma omp parallel for schedule(dynamic, 4096) reduction(| : grew)
    for (int node = 0; node < nodes; node++) {
        int own;
#pragma omp atomic read
        own = levels[node];
        if (own != level)
            continue;
        for (int edge = starts[node]; edge < starts[node + 1]; edge++) {
            int theirs;
#pragma omp atomic read
            theirs = levels[targets[edge]];
            if (theirs == UNSEEN) {
#pragma omp atomic write
                levels[targets[edge]] = level + 1;
                grew = 1;
            }
        }
    }
    return grew;
}

void search_all(const graph *network, int *levels) {
    for (int source = 0; source < SEARCHES; source++) {
        start_search(network, source, levels);
        for (int level = 0;
             expand(network->nodes, network->starts, network->targets, levels, level);)
            level++;
        report_search(network, source, levels);
    }
}
