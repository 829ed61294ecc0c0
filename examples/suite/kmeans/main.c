#include "../common/suite.h"
#include "kmeans.h"

enum { POINTS = 1 << 18, RANGE = 4096 };

void move_centres(int count, const int *points, const int *labels, int *centres) {
    long long sums[CLUSTERS][DIMENSIONS] = {{0}}, sizes[CLUSTERS] = {0};
    for (int point = 0; point < count; point++) {
        sizes[labels[point]]++;
        for (int axis = 0; axis < DIMENSIONS; axis++)
            sums[labels[point]][axis] += points[point * DIMENSIONS + axis];
    }
    for (int centre = 0; centre < CLUSTERS; centre++)
        for (int axis = 0; sizes[centre] && axis < DIMENSIONS; axis++)
            centres[centre * DIMENSIONS + axis] = (int)(sums[centre][axis] / sizes[centre]);
}

int main(int argument_count, char **arguments) {
    int count = scaled(POINTS, argument_count, arguments), centres[CLUSTERS * DIMENSIONS];
    int *points = allocate(count, DIMENSIONS * sizeof *points);
    int *labels = allocate(count, sizeof *labels);
    for (int i = 0; i < count * DIMENSIONS; i++)
        points[i] = (int)(scramble(i) % RANGE);
    for (int i = 0; i < CLUSTERS * DIMENSIONS; i++)
        centres[i] = points[i];
    cluster(count, points, centres, labels);
    for (int i = 0; i < CLUSTERS * DIMENSIONS; i++)
        printf("%d%c", centres[i], (i + 1) % DIMENSIONS ? ' ' : '\n');
    free(points);
    free(labels);
    return 0;
}
