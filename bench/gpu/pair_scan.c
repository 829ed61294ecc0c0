/* pair_scan DEVICES ROWS COLUMNS: prints the least seconds of the products of all pairs of columns
 * of random signs, from the host's memory and back, and a hash of the answer. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"
#include "kernels/random.h"
#include "select/maths/matrix.h"
#include "select/offloads.h"
#include "select/screen/sign_products.h"

enum { MOST_REPEATS = 20 };
static const double ENOUGH_SECONDS = 1;

int main(int count, char **arguments) {
    ew_runtime *runtime;
    ew_error error = {.message = "give the devices, the rows and the columns"};
    if (count != 4 ||
        ew_runtime_new(&(ew_runtime_options){.devices = arguments[1]}, &runtime, &error) != EW_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    ew_runtime_expect_offloads(runtime, ew_select_offloads, INFINITY);
    size_t depth = strtoul(arguments[2], NULL, 10) / 4;
    size_t columns = ew_round_up(strtoul(arguments[3], NULL, 10), EW_SIGN_STRIP);
    ew_arena memory = {0};
    uint8_t *signs = (uint8_t *)ew_floats(&memory, columns * depth / sizeof(float));
    ew_kernels kernels = ew_kernels_of(runtime);
    ew_sign_products all = {&kernels,
                            signs,
                            depth,
                            columns / EW_SIGN_STRIP,
                            ew_floats(&memory, columns),
                            ew_arena_allocate(&memory, columns, sizeof(uint32_t)),
                            0};
    bool done = signs && all.strengths && all.first_strips;
    for (size_t i = 0; done && i < columns * depth; i++)
        signs[i] = ew_mix(i + 1) % 16;
    double least = INFINITY, spent = 0;
    for (int repeat = 0; done && repeat < MOST_REPEATS && (repeat < 2 || spent < ENOUGH_SECONDS);
         repeat++) {
        memset(all.strengths, 0, columns * sizeof(float));
        double started = ew_clock_seconds();
        done = ew_multiply_signs(&all);
        least = fmin(least, ew_clock_seconds() - started);
        spent += least;
    }
    const char *failure =
        done ? ew_runtime_worker_report(runtime, ew_runtime_worker_count(runtime) - 1).failure
             : "out of memory";
    if (failure)
        fprintf(stderr, "%s\n", failure);
    else
        printf("%g %llu\n", least,
               (unsigned long long)ew_hash(0, all.strengths, columns * sizeof(float)));
    ew_arena_free(&memory);
    ew_runtime_free(runtime);
    return failure != NULL;
}
