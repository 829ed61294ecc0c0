/* The can of one litre that takes least metal, by a callback and again by ask and tell.
 *   cc optimize_from_c.c -I../include -L../build -levowatt */
#include <stdio.h>
#include <stdlib.h>

#include "evowatt/optimize.h"

static void can(const double *x, double *outputs, void *user) {
    (void)user;
    double pi = 3.141592653589793, radius = x[0], height = x[1];
    outputs[0] = 2 * pi * radius * (radius + height);  /* the objective: its surface */
    outputs[1] = 1000 - pi * radius * radius * height; /* a constraint: at most 0 */
}

static void check(ew_status status, const ew_error *error) {
    if (status != EW_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static void show(const char *way, ew_optimum *optimum) {
    const ew_solution *best = optimum->solutions;
    printf("%s: %.3f cm2 at a radius of %.3f cm\n", way, best->f[0], best->x[0]);
    ew_optimum_free(optimum);
}

int main(void) {
    const double lower[] = {1, 1}, upper[] = {20, 40};
    ew_optimize_problem problem = {
        .variables = 2, .constraints = 1, .lower = lower, .upper = upper, .function = can};
    ew_optimize_options options = ew_optimize_defaults();
    ew_error error;
    ew_runtime *runtime;
    ew_optimum *optimum;
    check(ew_runtime_new(&(ew_runtime_options){0}, &runtime, &error), &error);
    check(ew_optimize(runtime, &problem, &options, &optimum, &error), &error);
    show("callback", optimum);
    ew_runtime_free(runtime);

    ew_optimizer *optimizer;
    problem.function = NULL;
    check(ew_optimizer_new(NULL, &problem, &options, &optimizer, &error), &error);
    for (;;) {
        const double *points;
        size_t count;
        check(ew_optimizer_ask(optimizer, &points, &count, &error), &error);
        double *outputs = count ? calloc(count, 2 * sizeof *outputs) : NULL;
        if (!outputs)
            break;
        for (size_t i = 0; i < count; i++)
            can(points + 2 * i, outputs + 2 * i, NULL);
        check(ew_optimizer_tell(optimizer, outputs, count, &error), &error);
        free(outputs);
    }
    check(ew_optimizer_result(optimizer, &optimum, &error), &error);
    show("ask and tell", optimum);
    ew_optimizer_free(optimizer);
    return 0;
}
