#define DIMENSIONS 8
#define CLUSTERS 64

__kernel void label(__global const int *points, __constant int *centres, __global int *labels,
                    int count) {
    int point = get_global_id(0);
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
