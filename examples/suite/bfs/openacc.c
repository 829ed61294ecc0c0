#include "bfs.h"

static int expand(int nodes, const int *starts, const int *targets, int *levels, int level) {
    int grew = 0;
#pragma acc parallel loop reduction(| : grew) present(starts [0:1], targets [0:1], levels [0:nodes])
    for (int node = 0; node < nodes; node++) {
        int own;
#pragma acc atomic read
        own = levels[node];
        if (own != level)
            continue;
        for (int edge = starts[node]; edge < starts[node + 1]; edge++) {
            int theirs;
#pragma acc atomic read
            theirs = levels[targets[edge]];
            if (theirs == UNSEEN) {
#pragma acc atomic write
                levels[targets[edge]] = level + 1;
                grew = 1;
            }
        }
    }
    return grew;
}

void search_all(const graph *network, int *levels) {
    const int nodes = network->nodes, *starts = network->starts, *targets = network->targets;
#pragma acc data copyin(starts [0:nodes + 1], targets [0:network->edges]) create(levels [0:nodes])
    for (int source = 0; source < SEARCHES; source++) {
        start_search(network, source, levels);
#pragma acc update device(levels [0:nodes])
        for (int level = 0; expand(nodes, starts, targets, levels, level);)
            level++;
#pragma acc update self(levels [0:nodes])
        report_search(network, source, levels);
    }
}
