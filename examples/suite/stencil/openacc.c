#include "stencil.h"

static void step(const float *restrict from, float *restrict to, int rows, int columns) {
#pragma acc parallel loop gang present(from [0:rows * columns], to [0:rows * columns])
    for (int row = 1; row < rows - 1; row++)
#pragma acc loop vector
        for (int column = 1; column < columns - 1; column++) {
            int i = row * columns + column;
            to[i] = 0.25F * (from[i - columns] + from[i - 1] + from[i + 1] + from[i + columns]);
        }
}

void diffuse(float *plate, float *spare, int rows, int columns, int steps) {
#pragma acc data copy(plate [0:rows * columns]) copyin(spare [0:rows * columns])
    for (int done = 0; done < steps; done += 2) {
        step(plate, spare, rows, columns);
        step(spare, plate, rows, columns);
    }
}
