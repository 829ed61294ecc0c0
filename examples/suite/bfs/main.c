#include "../common/suite.h"
#include "bfs.h"

enum { NODES = 1 << 19, MOST_EDGES = 12 };

void start_search(const graph *network, int source, int *levels) {
    for (int node = 0; node < network->nodes; node++)
        levels[node] = node == source ? 0 : UNSEEN;
}

void report_search(const graph *network, int source, const int *levels) {
    long long reached = 0, checksum = 0;
    for (int node = 0; node < network->nodes; node++) {
        reached += levels[node] != UNSEEN;
        checksum += (long long)levels[node] * (node + 1);
    }
    printf("source %d reached %lld checksum %lld\n", source, reached, checksum);
}

int main(int count, char **arguments) {
    int nodes = scaled(NODES, count, arguments);
    int *starts = allocate(nodes + 1, sizeof *starts), *levels = allocate(nodes, sizeof *levels);
    for (int node = 0; node < nodes; node++)
        starts[node + 1] = starts[node] + 1 + (int)(scramble(~node) % MOST_EDGES);
    int *targets = allocate((size_t)nodes * MOST_EDGES, sizeof *targets);
    for (int edge = 0; edge < starts[nodes]; edge++)
        targets[edge] = (int)(scramble(edge) % nodes);
    search_all(&(graph){nodes, starts[nodes], starts, targets}, levels);
    free(starts);
    free(targets);
    free(levels);
    return 0;
}
