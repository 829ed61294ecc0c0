#include <limits.h>

#include "kmeans.h"

static int nearest(const int *points, int point, const int *centres) {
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
    return best;
}

void cluster(int count, const int *points, int *centres, int *labels) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int point = 0; point < count; point++)
            labels[point] = nearest(points, point, centres);
        move_centres(count, points, labels, centres);
    }
}
