#include "../common/suite.h"
#include "stencil.h"

enum { ROWS = 1024, COLUMNS = 1024, STEPS = 1000, SAMPLES = 64 };

int main(int count, char **arguments) {
    int rows = scaled(ROWS, count, arguments), cells = rows * COLUMNS;
    float *plate = allocate(cells, sizeof *plate), *spare = allocate(cells, sizeof *spare);
    for (int i = 0; i < cells; i++)
        plate[i] = spare[i] = (float)(1 + scramble(i) % 100);
    diffuse(plate, spare, rows, COLUMNS, STEPS);
    double sum = 0;
    for (int i = 0; i < cells; i++)
        sum += plate[i];
    printf("mean %.6f\n", sum / cells);
    for (int i = 0; i < SAMPLES; i++)
        printf("cell %u %.6f\n", scramble(i) % cells, plate[scramble(i) % cells]);
    free(plate);
    free(spare);
    return 0;
}
