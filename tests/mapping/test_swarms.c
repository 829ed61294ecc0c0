/* The problems and the three algorithms on the CPU: the same bits by every route. */
#include <stdlib.h>

#include "bench/lsgo/plain_lsgo.h"
#include "optimize/mapping/mapper.h"
#include "tests/mapping/support.h"

static const ew_algorithm *const methods[] = {&ew_pso_algorithm, &ew_cso_algorithm,
                                              &ew_de_algorithm};
enum { METHODS = 3, POINTS = 4 };

static bool is_usable(ew_isa isa) {
    ew_isa chosen;
    return ew_isa_choose(ew_isa_name(isa), &chosen, NULL) == EW_OK;
}

/* Also checks that every instruction set gives the first point's outputs. */
static ew_swarm *sample_points(const ew_objective *objective, double *outputs) {
    made_space made;
    make_space(&made, objective, false);
    ew_island_plan plan = {.space = &made.space, .population = POINTS};
    ew_swarm *swarm = ew_de_algorithm.create(&plan, EW_ISA_PLAIN);
    ew_trials trials = ew_de_algorithm.propose(swarm);
    for (ew_isa isa = 0; isa < EW_ISA_COUNT; isa++) {
        double found[3 * POINTS];
        ew_workspace workspace = {.isa = is_usable(isa) ? isa : EW_ISA_PLAIN};
        assert_true(ew_objective_solve(objective, trials.points, trials.stride, POINTS,
                                       isa ? found : outputs, &workspace));
        if (isa)
            assert_memory_equal(found, outputs, sizeof(double) * POINTS * made.space.objectives);
        free(workspace.scratch);
    }
    return swarm;
}

TEST(every_instruction_set_gives_a_problem_the_same_bits) {
    for (size_t i = 0; strncmp(ew_problem_name(i), "lsgo", 4) != 0; i++) {
        for (uint32_t variables = 3; variables < 80; variables += 15) {
            ew_objective *objective = problem_named(ew_problem_name(i), variables);
            double outputs[3 * POINTS];
            ew_de_algorithm.destroy(sample_points(objective, outputs));
            ew_objective_free(objective);
        }
    }
}

TEST(lsgo_on_made_data_agrees_with_its_definition) {
    static plain_lsgo plain;
    for (int number = 1; number <= 15; number++) {
        ew_objective *objective = made_lsgo(number);
        assert_true(plain_lsgo_read(&plain, scratch_folder(), number));
        double values[POINTS];
        ew_swarm *swarm = sample_points(objective, values);
        for (int i = 0; i < POINTS; i++)
            assert_true(
                fabs(values[i] / plain_lsgo_value(&plain, ew_row(swarm->population, EW_TRIALS, i)) -
                     1) < 1e-9);
        ew_de_algorithm.destroy(swarm);
        ew_objective_free(objective);
    }
}

/* As the engine does for any function, with its own statement of the rule for outcomes. */
static uint32_t step(const ew_algorithm *method, void *island, const ew_objective *objective,
                     const ew_space *space) {
    ew_trials trials = method->propose(island);
    for (uint32_t i = 0; i < trials.count; i++) {
        const double *x = trials.points + i * trials.stride;
        for (uint32_t j = 0; j < space->variables; j++)
            assert_true(x[j] >= space->lower[j] && x[j] <= space->upper[j] &&
                        (!space->integer || !space->integer[j] || x[j] == floor(x[j])));
        double outputs[3] = {0};
        assert_int_equal(ew_objective_evaluate(objective, x, 1, outputs, NULL), EW_OK);
        bool failed = !isfinite(outputs[0]) || isnan(outputs[1]) || isnan(outputs[2]);
        trials.values[i] = failed ? INFINITY : outputs[0];
        trials.violations[i] = failed ? INFINITY : fmax(outputs[1], 0) + fmax(outputs[2], 0);
    }
    method->accept(island);
    return trials.count;
}

static void advance(const ew_objective *objective, const ew_space *space, const char *mapping,
                    void **islands, uint64_t *evaluations, uint64_t goal, double target) {
    ew_runtime *runtime;
    ew_mapper *mapper;
    ew_error error;
    MUST(ew_runtime_new(&(ew_runtime_options){.threads = 3, .devices = "cpu"}, &runtime, &error),
         error);
    MUST(ew_mapper_new(runtime, (ew_objective *)objective, space, mapping, &mapper, &error), error);
    uint64_t before = evaluations[0] + evaluations[1];
    MUST(ew_mapper_advance(mapper, islands, 2, evaluations, (uint64_t[]){goal, goal}, target, NULL,
                           &error),
         error);
    assert_int_equal(ew_runtime_worker_report(runtime, 0).evaluations,
                     evaluations[0] + evaluations[1] - before);
    ew_mapper_free(mapper);
    ew_runtime_free(runtime);
}

static void compare_routes(const ew_algorithm *method, const ew_objective *objective,
                           uint32_t population, const char *mapping) {
    made_space made;
    make_space(&made, objective, true);
    ew_island_plan plans[] = {{&made.space, 7, 0, .population = population},
                              {&made.space, 7, 1, population, .budget = 5 * population + 1}};
    ew_isa fastest;
    ew_isa_choose(NULL, &fastest, NULL);
    void *islands[] = {method->create(&plans[0], fastest), method->create(&plans[1], fastest)};
    uint64_t evaluations[2] = {0}, goal = 9 * (uint64_t)population;
    advance(objective, &made.space, mapping, islands, evaluations, goal, NAN);
    assert_in_range(evaluations[0], goal, goal + population - 1);
    assert_in_range(evaluations[1], plans[1].budget - population, plans[1].budget);
    for (int i = 0; i < 2; i++) {
        void *plain = method->create(&plans[i], EW_ISA_PLAIN);
        for (uint64_t done = 0; done < evaluations[i];) {
            done += step(method, plain, objective, &made.space);
            ew_record record = {0};
            method->transfer(plain, &record);
            method->destroy(plain);
            plain = method->create(&plans[i], EW_ISA_PLAIN);
            record.reading = true;
            method->transfer(plain, &record);
            assert_false(record.failed);
            ew_record_free(&record);
        }
        assert_int_equal(state_hash(plain), state_hash(islands[i]));
        method->destroy(plain);
        method->destroy(islands[i]);
    }
}

TEST(whole_generations_equal_resumed_single_ones_in_plain_c) {
    ew_objective *objective = source_with("#define CONSTRAINTS 2\n"
                                          "void objective(const double *x, int n, double *f) {\n"
                                          "    f[0] = log(x[2] + 2) + floor(x[0]) * x[n - 1];\n"
                                          "    f[1] = x[3] + x[4];\n"
                                          "    f[2] = sqrt(2.5 - x[5]) - 2;\n"
                                          "}\n",
                                          11);
    static const uint32_t populations[] = {4, 5, 37, 131};
    for (int m = 0; m < METHODS; m++)
        for (int p = 0; p < 4; p++)
            compare_routes(methods[m], objective, populations[p],
                           (m + p) % 2 ? "cpu/island" : "cpu/individual");
    ew_objective_free(objective);
}

TEST(each_algorithm_reaches_the_target_and_stops_there) {
    ew_objective *objective = problem_named("ackley", 8);
    made_space made;
    make_space(&made, objective, false);
    for (int m = 0; m < METHODS; m++) {
        ew_island_plan plan = {.space = &made.space, .seed = 1, .population = 40};
        void *islands[] = {methods[m]->create(&plan, EW_ISA_PLAIN),
                           methods[m]->create(&plan, EW_ISA_PLAIN)};
        uint64_t evaluations[2] = {0};
        advance(objective, &made.space, NULL, islands, evaluations, 100000, 1e-6);
        double best[8 + 2];
        assert_int_equal(methods[m]->emigrate(islands[0], 1, best), 1);
        assert_true(best[8] <= 1e-6 && best[8] > 1e-8 && evaluations[0] < 40000);
        methods[m]->destroy(islands[0]);
        methods[m]->destroy(islands[1]);
    }
    ew_objective_free(objective);
}

TEST(an_immigrant_replaces_the_worst_once) {
    ew_objective *objective = problem_named("sphere", 2);
    made_space made;
    make_space(&made, objective, false);
    for (int m = 0; m < METHODS; m++) {
        ew_island_plan plan = {.space = &made.space, .population = 4};
        void *island = methods[m]->create(&plan, EW_ISA_PLAIN);
        step(methods[m], island, objective, &made.space);
        const double arrivals[3][4] = {{0, 1, 1, 0}, {0, 1, 1, 0}, {0, 0, 0, 5}};
        double before[4][4], after[4][4];
        assert_int_equal(methods[m]->emigrate(island, 9, *before), 4);
        methods[m]->immigrate(island, 3, *arrivals);
        methods[m]->emigrate(island, 4, *after);
        assert_memory_equal(after[0], arrivals[0], sizeof *after);
        assert_memory_equal(after[1], before[0], 3 * sizeof *after);
        methods[m]->destroy(island);
    }
    ew_objective_free(objective);
}

TEST(steps_that_overflow_stay_in_the_box) {
    ew_objective *objective = problem_named("schwefel", 3);
    const double lower[] = {-1.7e308, -1.7e308, 0}, upper[] = {1.7e308, 1.7e308, 1.7e308};
    const ew_space space = {3, 1, 0, lower, upper, .integer = NULL};
    for (int m = 0; m < METHODS; m++) {
        void *island =
            methods[m]->create(&(ew_island_plan){.space = &space, .population = 9}, EW_ISA_PLAIN);
        for (int generation = 0; generation < 50; generation++)
            step(methods[m], island, objective, &space);
        methods[m]->destroy(island);
    }
    ew_objective_free(objective);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_gives_a_problem_the_same_bits),
        cmocka_unit_test(lsgo_on_made_data_agrees_with_its_definition),
        cmocka_unit_test(whole_generations_equal_resumed_single_ones_in_plain_c),
        cmocka_unit_test(each_algorithm_reaches_the_target_and_stops_there),
        cmocka_unit_test(an_immigrant_replaces_the_worst_once),
        cmocka_unit_test(steps_that_overflow_stay_in_the_box)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
