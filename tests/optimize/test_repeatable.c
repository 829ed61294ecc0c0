/* One result, however the search is driven, shared out or paused. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "optimize/optimizer.h"
#include "support.h"

enum { VARIABLES = 7, MOST_OUTPUTS = 4 };

static uint32_t constraints;
static bool only_threads; /* the other ways have one thread, and so no races to find */

/* Bumpy, with a constraint or none, and a hole. `user` holds the number of objectives. */
static void bumpy(const double *x, double *outputs, void *user) {
    size_t objectives = *(const size_t *)user;
    for (size_t k = 0; k < objectives; k++) {
        outputs[k] = x[2] < -4 ? NAN : 0;
        for (size_t i = 0; i < VARIABLES; i++)
            outputs[k] += (x[i] - (double)k) * (x[i] - (double)k) + fabs(x[i] - floor(x[i] + 0.5));
    }
    if (constraints)
        outputs[objectives] = 1 - x[0] - x[3];
}

static bool bumpy_batch(const double *points, size_t count, double *outputs, void *user) {
    for (size_t i = 0; i < count; i++)
        bumpy(points + i * VARIABLES, outputs + i * (*(const size_t *)user + constraints), user);
    return true;
}

static uint64_t finish(ew_optimizer *optimizer) {
    ew_optimum *optimum;
    assert_int_equal(ew_optimizer_result(optimizer, &optimum, NULL), EW_OK);
    ew_optimizer_free(optimizer);
    return digest_of(optimum);
}

static uint64_t on_threads(ew_optimize_problem problem, ew_optimize_options options, int threads,
                           const char *isa) {
    ew_runtime *runtime = runtime_of(threads, isa);
    ew_optimum *optimum;
    problem.thread_safe = true;
    assert_int_equal(ew_optimize(runtime, &problem, &options, &optimum, NULL), EW_OK);
    assert_in_range(ew_runtime_worker_report(runtime, 0).evaluations, 1, options.evaluations);
    ew_runtime_free(runtime);
    return digest_of(optimum);
}

static void move_state(ew_optimizer *from, ew_optimizer *to) {
    ew_record record = {0};
    ew_optimize_checkpoint.transfer_state(from, &record);
    record.reading = true;
    ew_optimize_checkpoint.transfer_state(to, &record);
    assert_true(!record.failed && record.position == record.size);
    ew_record_free(&record);
}

/* Now and then the search moves to a new optimizer while its points wait. */
static uint64_t by_ask_and_tell(ew_optimize_problem problem, ew_optimize_options options) {
    static double outputs[8192 * MOST_OUTPUTS];
    ew_optimizer *optimizer;
    const double *points, *again;
    size_t count;
    problem.function = NULL;
    assert_int_equal(ew_optimizer_new(NULL, &problem, &options, &optimizer, NULL), EW_OK);
    for (size_t round = 0; ew_optimizer_ask(optimizer, &points, &count, NULL) == EW_OK && count > 0;
         round++) {
        if (round < 12 || round % 97 == 0) {
            ew_optimizer *next;
            size_t before = count;
            assert_int_equal(ew_optimizer_new(NULL, &problem, &options, &next, NULL), EW_OK);
            move_state(optimizer, next);
            ew_optimizer_ask(next, &again, &count, NULL);
            assert_int_equal(count, before);
            assert_memory_equal(again, points, count * VARIABLES * sizeof *points);
            ew_optimizer_free(optimizer);
            optimizer = next;
            points = again;
        }
        ew_optimizer_ask(optimizer, &again, &count, NULL);
        assert_ptr_equal(points, again);
        bumpy_batch(points, count, outputs, problem.user);
        assert_int_equal(ew_optimizer_tell(optimizer, outputs, count + 1, NULL), EW_BAD_INPUT);
        assert_int_equal(ew_optimizer_tell(optimizer, outputs, count, NULL), EW_OK);
    }
    return finish(optimizer);
}

/* After each early generation, and some later ones, the islands move to a new optimizer, and a
 * result is drawn. */
static uint64_t a_generation_at_a_time(ew_optimize_problem problem, ew_optimize_options options) {
    ew_runtime *runtime = runtime_of(1, NULL);
    ew_optimizer *optimizer, *next;
    assert_int_equal(ew_optimizer_new(runtime, &problem, &options, &optimizer, NULL), EW_OK);
    for (; !ew_optimizer_has_stopped(optimizer); optimizer = next) {
        do
            assert_int_equal(ew_optimizer_run(optimizer, 1, NULL), EW_OK);
        while (optimizer->search.generation > 20 && optimizer->search.generation % 29 != 0 &&
               !ew_optimizer_has_stopped(optimizer));
        assert_int_equal(ew_optimizer_new(runtime, &problem, &options, &next, NULL), EW_OK);
        move_state(optimizer, next);
        finish(optimizer);
    }
    uint64_t digest = finish(optimizer);
    ew_runtime_free(runtime);
    return digest;
}

static uint64_t resumed(ew_optimize_problem problem, ew_optimize_options options) {
    char path[] = "checkpoint-XXXXXX";
    close(mkstemp(path));
    options.checkpoint = path;
    options.generations = 13;
    ew_optimum_free(solve(&problem, &options));
    options.generations = 0;
    options.resume = true;
    uint64_t digest = digest_of(solve(&problem, &options));
    options.seed++;
    expect_refusal(&problem, &options, "a different --seed");
    unlink(path);
    return digest;
}

static void compare_ways(const char *algorithm, size_t objectives, uint32_t variant) {
    static const bool integer[VARIABLES] = {[1] = true, [4] = true};
    static const double starts[2 * VARIABLES] = {1, 2, 3, 4, -5, 5, 0.5};
    ew_optimize_problem problem = problem_of(bumpy, VARIABLES);
    problem.objectives = (uint32_t)objectives;
    problem.constraints = constraints = variant != 3;
    problem.integer = integer;
    problem.user = &objectives;
    ew_optimize_options options = options_of(algorithm, 4003);
    options.islands = 1 + 2 * (variant % 3);
    options.topology = variant % 3;
    options.population = variant < 3 ? 11 : 0; /* the portfolio has a window with 11 */
    options.migration_interval = 7;
    options.migrants = 2;
    problem.noisy = variant == 5;
    options.starts = starts;
    options.start_count = variant % 3;
    options.stall = variant == 2 ? 12 : 0;
    options.target = variant == 1 && objectives == 1 ? 1.3 : NAN;

    uint64_t expected = digest_of(solve(&problem, &options));
    assert_int_equal(on_threads(problem, options, 3, NULL), expected);
    if (only_threads)
        return;
    assert_int_equal(on_threads(problem, options, 1, "plain"), expected);
    assert_int_equal(by_ask_and_tell(problem, options), expected);
    assert_int_equal(a_generation_at_a_time(problem, options), expected);
    assert_int_equal(resumed(problem, options), expected);
    problem.function = NULL;
    problem.batch = bumpy_batch;
    assert_int_equal(digest_of(solve(&problem, &options)), expected);
    options.seed++;
    assert_int_not_equal(digest_of(solve(&problem, &options)), expected);
}

TEST(every_way_of_driving_a_search_gives_one_result) {
    const char *name;
    for (uint32_t variant = 0; variant < 3; variant++) {
        EACH_ALGORITHM(name, objectives) {
            compare_ways(name, objectives, variant);
        }
        compare_ways("nsga2", 3, variant);
        compare_ways("portfolio", 1, variant + 3);
    }
}

static void expect_neighbours(ew_topology topology, uint32_t islands, uint32_t island,
                              uint32_t expected) {
    uint32_t neighbours[EW_MOST_NEIGHBOURS], found = 0;
    size_t count = ew_list_neighbours(topology, islands, island, neighbours);
    for (size_t i = 0; i < count; i++)
        found += 1U << neighbours[i];
    assert_int_equal(found, expected);
}

TEST(islands_hear_from_their_neighbours) {
    expect_neighbours(EW_TOPOLOGY_RING, 5, 0, 1 << 4);
    expect_neighbours(EW_TOPOLOGY_TORUS, 12, 0, 1 << 1 | 1 << 3 | 1 << 4 | 1 << 8);
    expect_neighbours(EW_TOPOLOGY_TORUS, 12, 7, 1 << 6 | 1 << 4 | 1 << 3 | 1 << 11);
    expect_neighbours(EW_TOPOLOGY_TORUS, 7, 0, 1 << 1 | 1 << 6);
    expect_neighbours(EW_TOPOLOGY_TORUS, 2, 1, 1 << 0);
}

static void taxicab(const double *x, double *outputs, void *user) {
    (void)user;
    *outputs = fabs(x[0] - 1) + fabs(x[1] - 2);
}

/* Only the first island starts from the optimum. */
TEST(the_best_point_spreads_as_the_topology_says) {
    const uint32_t reached[][2] = {{0x3, 0x7}, {0x4F, 0x1FF}, {0x1FF, 0x1FF}};
    for (ew_topology topology = 0; ew_topology_name(topology); topology++) {
        ew_optimize_problem problem = problem_of(taxicab, 2);
        ew_optimize_options options = options_of("de", 10000);
        options.islands = 9;
        options.topology = topology;
        options.migration_interval = 3;
        options.starts = (const double[]){1, 2};
        options.start_count = 1;
        ew_runtime *runtime = runtime_of(1, NULL);
        ew_optimizer *optimizer;
        assert_int_equal(ew_optimizer_new(runtime, &problem, &options, &optimizer, NULL), EW_OK);
        for (size_t generation = 1; generation <= 6; generation++) {
            ew_optimizer_run(optimizer, 1, NULL);
            uint32_t holders = 0;
            for (size_t i = ew_gather_members(optimizer); i-- > 0;)
                holders |= (uint32_t)(optimizer->search.scratch.members[4 * i + 2] == 0) << i;
            assert_int_equal(holders, generation < 3 ? 1 : reached[topology][generation / 3 - 1]);
        }
        ew_optimizer_free(optimizer);
        ew_runtime_free(runtime);
    }
}

int main(int count, char **arguments) {
    only_threads = count > 1 && strcmp(arguments[1], "threads") == 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_driving_a_search_gives_one_result),
        cmocka_unit_test(islands_hear_from_their_neighbours),
        cmocka_unit_test(the_best_point_spreads_as_the_topology_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
