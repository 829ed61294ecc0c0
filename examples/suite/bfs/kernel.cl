#define UNSEEN (-1)

/* Items that race all write the same value. */
__kernel void expand(__global const int *starts, __global const int *targets, __global int *levels,
                     __global int *deepest, int nodes, int level) {
    int node = get_global_id(0);
    if (node >= nodes || levels[node] != level)
        return;
    for (int edge = starts[node]; edge < starts[node + 1]; edge++)
        if (levels[targets[edge]] == UNSEEN)
            *deepest = levels[targets[edge]] = level + 1;
}
