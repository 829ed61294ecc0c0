/* test_stretches DEVICE SEARCHES GENERATIONS: so many random searches, whose islands meet on that
 * device, end in the CPU's state. */
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "optimize/optimizer.h"
#include "tests/mapping/support.h"

/* It has plateaus, zeros of both signs, failed points, and violations that tie or are infinite. */
static const char SOURCE[] =
    "#include <math.h>\n"
    "#define CONSTRAINTS 1\n"
    "void objective(const double *x, int n, double *f) {\n"
    "    double sum = 0;\n"
    "    for (int i = 0; i < n; i++)\n"
    "        sum += x[i] * x[i];\n"
    "    f[0] = x[0] > 2 ? sqrt(-x[0]) : sum < 0.02 ? 0 * x[2] : floor(64 * sum) / 64;\n"
    "    f[1] = x[4] > 2 ? 1 / (x[4] - x[4]) : floor(x[2] + x[4]);\n"
    "}\n";

static const char *device;
static uint32_t searches, generations;

static uint32_t below(ew_random *random, uint32_t bound) {
    return ew_random_next(random) % bound;
}

static ew_optimize_options draw_options(uint32_t number) {
    static const char *const algorithms[] = {"pso", "cso", "de"};
    static const char *const mappings[] = {NULL, "grid/1/32/global", "island/1/32/global"};
    static const uint32_t intervals[] = {1, 2, 3, 7, 50};
    ew_random random = ew_random_stream(1, number, 0, 0);
    ew_optimize_options options = ew_optimize_defaults();
    options.seed = number;
    options.algorithm = algorithms[number % 3];
    options.topology = (ew_topology)(number / 3 % 3);
    options.mapping = mappings[number % 16 ? 1 + below(&random, 2) : 0];
    options.islands = number % 10 == 9 ? 12 : 1 + (number + 2) % 7;
    options.population = number % 11 == 10 ? 67 : 4 + below(&random, 8);
    options.migrants = 1 + below(&random, below(&random, 2) ? 3 : options.population);
    options.migration_interval = intervals[below(&random, 5)];
    options.stall = below(&random, 4) ? 0 : 3 + below(&random, 12);
    options.target = below(&random, 3) ? NAN : 0.25 * below(&random, 3);
    if (below(&random, 2))
        options.evaluations =
            (1 + below(&random, 2 * generations)) * options.islands * options.population / 2 +
            below(&random, 3);
    else
        options.generations = generations;
    /* Long enough for the history to thin its entries twice. */
    if (number % 20 == 14)
        options.generations = 10 * (uint64_t)generations, options.evaluations = options.stall = 0,
        options.target = NAN;
    return options;
}

/* Hashes all that a checkpoint would hold of the search. */
static uint64_t run(ew_runtime *runtime, const ew_optimize_problem *problem,
                    const ew_optimize_options *options, uint32_t *ended) {
    ew_optimizer *optimizer;
    ew_error error;
    MUST(ew_optimizer_new(runtime, problem, options, &optimizer, &error), error);
    MUST(ew_optimizer_run(optimizer, UINT64_MAX, &error), error);
    ew_record record = {0};
    ew_optimize_checkpoint.transfer_state(optimizer, &record);
    assert_false(record.failed);
    uint64_t hash = ew_hash(0, record.bytes, record.size);
    *ended = optimizer->search.ended;
    ew_record_free(&record);
    ew_optimizer_free(optimizer);
    return hash;
}

static ew_runtime *runtime_on(const char *devices) {
    ew_runtime *runtime;
    ew_error error;
    MUST(ew_runtime_new(&(ew_runtime_options){.threads = 1, .devices = devices}, &runtime, &error),
         error);
    return runtime;
}

TEST(islands_that_meet_on_a_device_end_as_on_the_cpu) {
    ew_objective *objective = source_with(SOURCE, 5);
    made_space made;
    make_space(&made, objective, false);
    ew_optimize_problem problem = {
        .objective = objective, .lower = made.lower, .upper = made.upper};
    ew_runtime *cpu = runtime_on("cpu"), *other = runtime_on(device);
    uint32_t endings = 0, ended;
    for (uint32_t number = 0; number < searches; number++) {
        ew_optimize_options options = draw_options(number);
        uint64_t found = run(other, &problem, &options, &ended);
        const char *failure = ew_runtime_worker_report(other, 1).failure;
        if (failure)
            fail_msg("%s", failure);
        options.mapping = NULL;
        if (found != run(cpu, &problem, &options, &ended))
            fail_msg("search %u differs", number);
        endings |= 1U << ended;
    }
    assert_int_equal(ew_runtime_worker_report(other, 1).evaluations,
                     ew_runtime_worker_report(cpu, 0).evaluations);
    if (searches >= 50)
        assert_int_equal(endings,
                         1 | 2 << EW_STOP_EVALUATIONS | 2 << EW_STOP_STALL | 2 << EW_STOP_TARGET);
    ew_runtime_free(cpu);
    ew_runtime_free(other);
    ew_objective_free(objective);
}

int main(int count, char **arguments) {
    ew_device_info info;
    ew_error error = {.message = "usage: test_stretches DEVICE SEARCHES GENERATIONS"};
    if (count != 4 || ew_device_find(arguments[1], &info, &error) != EW_OK ||
        !info.traits.doubles) {
        printf("skipped: %s\n", error.message);
        return EXIT_SKIPPED;
    }
    device = arguments[1];
    searches = (uint32_t)strtoul(arguments[2], NULL, 10);
    generations = (uint32_t)strtoul(arguments[3], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(islands_that_meet_on_a_device_end_as_on_the_cpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
