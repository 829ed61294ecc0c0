/* test_layouts DEVICE EVERY PROBLEM...: every EVERYth feasible mapping gives the CPU's bits on that
 * device. A problem is a name, or "source". */
#include <stdio.h>
#include <stdlib.h>

#include "optimize/mapping/evaluator.h"
#include "optimize/mapping/launch.h"
#include "tests/mapping/support.h"

enum { ISLANDS = 3 };

static const char SOURCE[] =
    "#include <math.h>\n"
    "#define CONSTRAINTS 1\n"
    "constant double weights[2] = {0.5, 1e-310};\n"
    "static double blend(const double *x, int i) {\n"
    "    return atan2(x[i], 2) * weights[i % 2] + pow(fabs(x[i]), 1.5) + fmod(x[i], 0.3);\n"
    "}\n"
    "void objective(const double *x, int n, double *f) {\n"
    "    f[0] = log(x[2] + 2.5) + tanh(x[0]) * sqrt(2) + round(x[4]) * cos(M_PI * x[4]);\n"
    "    for (int i = 0; i < n; i++)\n"
    "        f[0] += blend(x, i) / (i + abs(-20));\n"
    "    f[1] = fmax(x[3], x[4]) - 1;\n"
    "}\n";

static ew_device_info info;
static int every;

typedef struct bench {
    ew_device_context *context;
    ew_evaluator evaluator;
    ew_open_device device;
    ew_workspace workspace;
    ew_error error;
} bench;

static int list_layouts(const ew_algorithm_graph *algorithm, int first, ew_launch_layout *layouts) {
    ew_device_graph device = ew_graph_of_device(&info);
    int feasible = 0, count = 0;
    for (int index = 0; index < EW_LAYOUTS; index++)
        if (ew_layout_is_feasible(ew_layout_at(index), algorithm, &device, NULL) &&
            feasible++ % every == first % every)
            layouts[count++] = ew_layout_at(index);
    return count;
}

static ew_launch_draft draft_of(bench *own, const ew_flow_request *requests, size_t count) {
    MUST(ew_device_reserve(&own->device, 0, count, &own->error), own->error);
    ew_device_slot *slot = ew_device_clear_slot(&own->device, 0);
    return ew_draft_launch(requests, count, &slot->input, &slot->launch);
}

static const ew_answer *launch(bench *own) {
    MUST(ew_device_seal_slot(&own->device.slots[0], &own->error), own->error);
    MUST(ew_device_submit(&own->device, 0, &own->error), own->error);
    MUST(ew_device_collect(&own->device, 0, &own->error), own->error);
    return own->device.slots[0].answers;
}

/* Each mapping takes two generations of the same islands. The second has one generation fewer to
 * run, and the third meets its target at once. */
static void compare_islands(bench *own, int rule, uint32_t population) {
    ew_swarm *swarms[2][ISLANDS];
    for (int i = 0; i < 2 * ISLANDS; i++) {
        ew_swarm *swarm =
            ew_device_context_sample(own->context, rule, population, own->workspace.isa);
        swarm->population->island = i % ISLANDS;
        swarm->population->target = i % ISLANDS == 2 ? INFINITY : NAN;
        swarms[i / ISLANDS][i % ISLANDS] = swarm;
    }
    ew_mapping_workload workload = {rule, ISLANDS, population,
                                    swarms[0][0]->bytes / sizeof(double)};
    ew_algorithm_graph algorithm = ew_graph_of_algorithm(own->context->objective, workload);
    ew_launch_layout layouts[EW_LAYOUTS];
    uint32_t steps = 2 * (uint32_t)list_layouts(&algorithm, rule, layouts);
    assert_true(steps > 0);
    ew_flow_request requests[2][ISLANDS];
    for (int i = 0; i < 2 * ISLANDS; i++)
        ew_work_item_ask(&requests[i / ISLANDS][i % ISLANDS],
                         (ew_work_item){own->context, swarms[i / ISLANDS][i % ISLANDS], NULL,
                                        .generations = steps - (i % ISLANDS == 1)});
    ew_launch_draft draft = draft_of(own, requests[0], ISLANDS);
    for (uint32_t step = 0; step < steps; step += 2)
        ew_draft_add(&draft, layouts[step / 2], (ew_launch_range){0, ISLANDS, step, 2}, 1e-3);
    const ew_answer *answers = launch(own);
    for (int i = 0; i < ISLANDS; i++) {
        ew_answer known;
        ew_work_item_deliver(ew_work_item_in(&requests[0][i]), &answers[i]);
        assert_true(own->evaluator.type->solve(&requests[1][i], &own->workspace, &known));
        assert_int_equal(answers[i].bulk.evaluations, known.bulk.evaluations);
        assert_int_equal(state_hash(swarms[0][i]), state_hash(swarms[1][i]));
        ew_de_algorithm.destroy(swarms[0][i]);
        ew_de_algorithm.destroy(swarms[1][i]);
    }
}

static void compare_points(bench *own) {
    enum { EACH = 5, MOST = EACH * EW_LAYOUTS };
    const ew_space *space = &own->context->space;
    ew_algorithm_graph algorithm = ew_graph_of_algorithm(
        own->context->objective, (ew_mapping_workload){EW_ONLY_POINTS, 1, EACH, space->variables});
    ew_launch_layout layouts[EW_LAYOUTS];
    uint32_t count = EACH * (uint32_t)list_layouts(&algorithm, 1, layouts);
    assert_true(count > 0);
    ew_swarm *swarm = ew_device_context_sample(own->context, EW_RULE_DE, count, own->workspace.isa);
    ew_flow_request requests[MOST];
    double known[3];
    for (uint32_t i = 0; i < count; i++)
        ew_work_item_ask(&requests[i],
                         (ew_work_item){own->context, ew_row(swarm->population, EW_TRIALS, (int)i),
                                        known, .generations = 0});
    ew_launch_draft draft = draft_of(own, requests, count);
    for (uint32_t first = 0; first < count; first += EACH)
        ew_draft_add(&draft, layouts[first / EACH], (ew_launch_range){first, EACH, 0, 1}, 1);
    const ew_answer *answers = launch(own);
    for (uint32_t i = 0; i < count; i++) {
        assert_true(own->evaluator.type->solve(&requests[i], &own->workspace, &(ew_answer){{0}}));
        for (uint32_t k = 0; k < space->objectives + space->constraints; k++) {
            double found = ((const double *)answers[i].bulk.output)[k];
            assert_true(found == known[k] || (isnan(found) && isnan(known[k])));
        }
    }
    ew_de_algorithm.destroy(swarm);
}

static void every_mapping_gives_the_same_bits(void **state) {
    const char *name = *state;
    bool large = strncmp(name, "lsgo", 4) == 0;
    ew_objective *objective = large ? made_lsgo((int)strtol(name + 4, NULL, 10))
                              : strcmp(name, "source") == 0
                                  ? source_with(SOURCE, 6)
                                  : problem_named(name, every > 1 ? 5 : 35);
    made_space made;
    make_space(&made, objective, true);
    bench own = {.context = ew_device_context_new(objective, &made.space, EW_TUNE_FREELY),
                 .device.info = info};
    ew_objective_free(objective);
    own.evaluator = ew_device_context_evaluator(own.context, 1, 0);
    ew_isa_choose(NULL, &own.workspace.isa, NULL);
    MUST(info.type->open(&info, &own.device.handle, &own.error), own.error);
    MUST(ew_device_load(&own.device, own.evaluator.type, own.evaluator.variant, &own.error),
         own.error);
    compare_points(&own);
    for (int rule = large ? EW_RULE_DE : 0; rule <= EW_RULE_DE && made.space.objectives == 1;
         rule++)
        compare_islands(&own, rule, large ? 4 : every > 1 ? 5 : 37);
    if (!large && made.space.objectives == 1 && every == 1)
        compare_islands(&own, EW_RULE_CSO, 131); /* large enough to use the centre */
    ew_device_close(&own.device);
    ew_device_context_release(own.context);
    free(own.workspace.scratch);
}

int main(int count, char **arguments) {
    ew_error error = {.message = "usage: test_layouts DEVICE EVERY PROBLEM..."};
    if (count < 4 || ew_device_find(arguments[1], &info, &error) != EW_OK || !info.traits.doubles) {
        printf("skipped: %s\n", error.message);
        return EXIT_SKIPPED;
    }
    every = (int)strtol(arguments[2], NULL, 10);
    int failures = 0;
    for (int i = 3; i < count; i++) {
        const struct CMUnitTest tests[] = {
            {arguments[i], every_mapping_gives_the_same_bits, NULL, NULL, arguments[i]}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
