/* Resource allocation. G[i][j] is the most that j units earn when shared among the first i tasks:
 *     G[i][j] = max over x <= j of G[i-1][j-x] + f_i(x).
 * A round adds one task. Entry j costs j + 1, so an equal split is poor even for equal workers. */
#include "bench/balance_studies/study.h"

extern const char ew_allocation_rows_text[];

/* f_i(x) rises by uneven steps that dwindle. */
static void prepare(problem *task) {
    size_t n = task->rows;
    task->width = 1;
    task->constants = new_floats(task->constant_count = task->rounds * n);
    task->first = new_floats(n);
    for (size_t i = 0; i < task->rounds; i++) {
        float *profits = task->constants + i * n;
        for (size_t x = 1; x < n; x++) {
            size_t step = (7 * i + 13 * x) % 101 * 16 / (16 + x);
            profits[x] = profits[x - 1] + (float)step;
        }
    }
}

static void compute(const problem *task, size_t begin, size_t end) {
    const float *profits = task->constants + task->round * task->rows, *before = task->state;
    float *restrict best = task->next;
    for (size_t j = begin; j < end; j++)
        best[j] = 0;
    for (size_t x = 0; x < end; x++)
        for (size_t j = x > begin ? x : begin; j < end; j++) {
            float earned = before[j - x] + profits[x];
            best[j] = earned > best[j] ? earned : best[j];
        }
}

int main(int count, char **arguments) {
    const study allocation = {6000, prepare, compute, ew_allocation_rows_text, true};
    return compare_rules(&allocation, count, arguments);
}
