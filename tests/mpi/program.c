/* A C program that optimises through evowatt/world.h. Rank 0 prints the best value. */
#include <stdio.h>

#include "evowatt/optimize.h"
#include "evowatt/world.h"

static ew_status search(ew_runtime *runtime, ew_error *error) {
    ew_optimize_problem problem = {.variables = 2,
                                   .lower = (double[]){-1, -1},
                                   .upper = (double[]){1, 1},
                                   .command = "while read x y; do echo $x; done"};
    ew_optimize_options options = ew_optimize_defaults();
    options.evaluations = 60;
    ew_optimum *optimum;
    ew_status status = ew_optimize(runtime, &problem, &options, &optimum, error);
    if (status == EW_OK)
        printf("%a\n", optimum->solutions->f[0]);
    ew_optimum_free(optimum);
    return status;
}

int main(int count, char **arguments) {
    ew_runtime_options machine = {.threads = 1, .devices = count > 1 ? arguments[1] : "cpu"};
    ew_world *world;
    ew_runtime *runtime;
    ew_error error;
    if (ew_world_start(&machine, &world, &runtime, &error) != EW_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    bool first = ew_world_place(world).rank == 0;
    ew_status status = first ? search(runtime, &error) : ew_optimize_serve(world, &error);
    if (first && status != EW_OK)
        fprintf(stderr, "%s\n", error.message);
    ew_status left = ew_world_leave(world, status, &error);
    ew_runtime_free(runtime);
    return left != EW_OK || (first && status != EW_OK);
}
