/* Lloyd's k-means. Coordinates are whole numbers, so that rounding cannot move a point. */
#ifndef SUITE_KMEANS_H
#define SUITE_KMEANS_H

enum { DIMENSIONS = 8, CLUSTERS = 64, ROUNDS = 20 };

/* Each round labels every point with its nearest centre, the first of equals, and then moves the
 * centres. Points and centres lie row by row. */
void cluster(int count, const int *points, int *centres, int *labels);

/* To the mean of their points, rounded down. This stays on the host in every version. */
void move_centres(int count, const int *points, const int *labels, int *centres);

#endif
