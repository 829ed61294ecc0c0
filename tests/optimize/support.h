#ifndef EW_TESTS_OPTIMIZE_SUPPORT_H
#define EW_TESTS_OPTIMIZE_SUPPORT_H

#include <math.h>
#include <string.h>

#include "evowatt/optimize.h"
#include "kernels/random.h"
#include "tests/core/testing.h"

enum { MOST_TEST_VARIABLES = 200 };

/* Runs the body for each algorithm, with the number of objectives that it takes. */
#define EACH_ALGORITHM(name, objectives)                                                           \
    for (size_t index = 0, objectives;                                                             \
         ((name) = ew_algorithm_name(index)) && ((objectives) = strcmp(name, "nsga2") ? 1 : 2);    \
         index++)

static inline double uniform(ew_random *random) {
    return ew_random_next(random) * 0x1p-32;
}

ew_runtime *runtime_of(int threads, const char *isa);
/* Every variable runs from -5 to 5. */
ew_optimize_problem problem_of(ew_point_function *function, uint32_t variables);
ew_optimize_options options_of(const char *algorithm, uint64_t evaluations);
/* On one thread; it must succeed. */
ew_optimum *solve(const ew_optimize_problem *problem, const ew_optimize_options *options);
/* It must fail as bad input, with these words. */
void expect_refusal(const ew_optimize_problem *problem, const ew_optimize_options *options,
                    const char *words);
/* Hashes all that must repeat, and frees the optimum. */
uint64_t digest_of(ew_optimum *optimum);

#endif
