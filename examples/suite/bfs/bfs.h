/* Breadth-first search of a directed graph, from each of its first few nodes. */
#ifndef SUITE_BFS_H
#define SUITE_BFS_H

enum { SEARCHES = 32, UNSEEN = -1 };

/* The edges of node n lead to targets[starts[n]] and so on, up to starts[n + 1]. */
typedef struct graph {
    int nodes, edges;
    const int *starts, *targets;
} graph;

/* Each search fills `levels` with the nodes' distances, between a call of each of those below. */
void search_all(const graph *network, int *levels);

void start_search(const graph *network, int source, int *levels);
void report_search(const graph *network, int source, const int *levels);

#endif
