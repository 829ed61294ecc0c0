#include "support.h"

#include "base/hash.h"

ew_runtime *runtime_of(int threads, const char *isa) {
    ew_runtime *runtime;
    ew_runtime_options options = {.threads = threads, .devices = "cpu", .isa = isa};
    assert_int_equal(ew_runtime_new(&options, &runtime, NULL), EW_OK);
    return runtime;
}

ew_optimize_problem problem_of(ew_point_function *function, uint32_t variables) {
    static double lower[MOST_TEST_VARIABLES], upper[MOST_TEST_VARIABLES];
    for (size_t i = 0; i < MOST_TEST_VARIABLES; i++) {
        lower[i] = -5;
        upper[i] = 5;
    }
    return (ew_optimize_problem){
        .variables = variables, .lower = lower, .upper = upper, .function = function};
}

ew_optimize_options options_of(const char *algorithm, uint64_t evaluations) {
    ew_optimize_options options = ew_optimize_defaults();
    options.algorithm = algorithm;
    options.evaluations = evaluations;
    return options;
}

ew_optimum *solve(const ew_optimize_problem *problem, const ew_optimize_options *options) {
    ew_runtime *runtime = runtime_of(1, NULL);
    ew_optimum *optimum;
    ew_error error;
    if (ew_optimize(runtime, problem, options, &optimum, &error) != EW_OK)
        fail_msg("%s: %s", options->algorithm, error.message);
    ew_runtime_free(runtime);
    return optimum;
}

void expect_refusal(const ew_optimize_problem *problem, const ew_optimize_options *options,
                    const char *words) {
    ew_runtime *runtime = runtime_of(1, NULL);
    ew_optimum *optimum;
    ew_error error;
    assert_int_equal(ew_optimize(runtime, problem, options, &optimum, &error), EW_BAD_INPUT);
    assert_null(optimum);
    if (!strstr(error.message, words))
        fail_msg("'%s' lacks '%s'", error.message, words);
    ew_runtime_free(runtime);
}

uint64_t digest_of(ew_optimum *optimum) {
    uint64_t counts[] = {optimum->stop, optimum->evaluations, optimum->generations, optimum->count};
    uint64_t hash = ew_hash(0, counts, sizeof counts);
    hash = ew_hash(hash, optimum->history, optimum->history_count * sizeof *optimum->history);
    for (size_t i = 0; i < optimum->count; i++) {
        hash = ew_hash(hash, optimum->solutions[i].x, optimum->variables * sizeof(double));
        hash = ew_hash(hash, optimum->solutions[i].f, optimum->objectives * sizeof(double));
    }
    ew_optimum_free(optimum);
    return hash;
}
