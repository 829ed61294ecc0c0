/* Matrix multiplication by row blocks: X becomes X B, again and again. All rows cost the same. */
#include <string.h>

#include "bench/balance_studies/study.h"

extern const char ew_matrix_rows_text[];

/* B is a reflection with its rows shifted by one. It is orthogonal, so X never grows or fades. */
static void prepare(problem *task) {
    size_t n = task->width = task->rows;
    task->constants = new_floats(task->constant_count = n * n);
    task->first = new_floats(n * n);
    double length = 0;
    for (size_t i = 0; i < n; i++)
        length += (double)((1 + i % 7) * (1 + i % 7));
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            double mirror = 2 * (double)((1 + i % 7) * (1 + j % 7)) / length;
            task->constants[(i + 1) % n * n + j] = (float)((i == j) - mirror);
            task->first[i * n + j] = (float)((3 * i + 5 * j) % 11);
        }
}

static void compute(const problem *task, size_t begin, size_t end) {
    size_t n = task->rows;
    for (size_t i = begin; i < end; i++) {
        float *restrict row = memset(task->next + i * n, 0, n * sizeof *row);
        for (size_t k = 0; k < n; k++) {
            float factor = task->state[i * n + k];
            for (size_t j = 0; j < n; j++)
                row[j] += factor * task->constants[k * n + j];
        }
    }
}

int main(int count, char **arguments) {
    const study matrix = {256, prepare, compute, ew_matrix_rows_text, false};
    return compare_rules(&matrix, count, arguments);
}
