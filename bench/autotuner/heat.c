/* bench_autotuner [SECONDS]: Jacobi's method for the heat equation, on OpenMP, tunes its own
 * threads. The grid is large, then so small that threads only get in the way. It also times a mark.
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "evowatt/autotuner.h"

enum { LARGE = 700, SMALL = 12, MARKS = 50000000 };

static void step(float *grids, int side, long number, int threads) {
    size_t width = (size_t)side, cells = width * width;
    const float *old = grids + (size_t)(number % 2) * cells;
    float *next = grids + (size_t)(1 - number % 2) * cells;
#pragma omp parallel for num_threads(threads)
    for (size_t row = 1; row < width - 1; row++)
        for (size_t at = row * width + 1; at < (row + 1) * width - 1; at++)
            next[at] = (old[at - 1] + old[at + 1] + old[at - width] + old[at + width] + 1) / 4;
}

/* Microseconds a step. Without a tuner it runs on `threads`. */
static double run(float *grids, int side, double seconds, ew_autotuner *tuner, int threads) {
    double started = omp_get_wtime();
    long steps = 0;
    while (omp_get_wtime() < started + seconds)
        step(grids, side, steps++, tuner ? ew_autotuner_mark(tuner) : threads);
    return 1e6 * (omp_get_wtime() - started) / (double)steps;
}

static void compare(float *grids, double seconds, ew_autotuner *tuner) {
    const int sides[] = {LARGE, SMALL}, most = omp_get_num_procs();
    double fixed[2][2];
    for (int i = 0; i < 4; i++)
        fixed[i / 2][i % 2] = run(grids, sides[i / 2], seconds / 4, NULL, i % 2 ? most : 1);
    printf("| Grid | 1 thread, us | %d threads | Tuning itself | Its threads | Searches |\n", most);
    for (int i = 0; i < 2; i++) {
        double tuned = run(grids, sides[i], seconds, tuner, 0);
        ew_autotuner_report report = ew_autotuner_get_report(tuner);
        printf("| %d x %d | %.3g | %.3g | %.3g | %g | %zu |\n", sides[i], sides[i], fixed[i][0],
               fixed[i][1], tuned, report.setting.knobs[EW_KNOB_THREADS], report.searches);
    }
}

int main(int count, char **arguments) {
    ew_autotuner_options options = ew_autotuner_defaults();
    ew_autotuner *tuner;
    ew_error error;
    options.energy_weight = 0;
    if (ew_autotuner_new(&options, &tuner, &error) != EW_OK)
        return fprintf(stderr, "%s\n", error.message), 1;
    float *grids = calloc((size_t)2 * LARGE * LARGE, sizeof *grids);
    if (grids)
        compare(grids, count > 1 ? strtod(arguments[1], NULL) : 8, tuner);
    double started = omp_get_wtime();
    for (int i = 0; i < MARKS; i++)
        ew_autotuner_mark(tuner);
    printf("A mark takes %.0f ns, turns included.\n", 1e9 * (omp_get_wtime() - started) / MARKS);
    ew_autotuner_free(tuner);
    free(grids);
    return 0;
}
