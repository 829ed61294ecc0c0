/* The model and the tuner, on an invented GPU with a simulated clock. */
#include <stdlib.h>

#include "kernels/random.h"
#include "optimize/mapping/strategy.h"
#include "tests/mapping/support.h"

static ew_mapping_tuner *new_tuner(void) {
    ew_device_info info = {.memory = 80ULL << 30, .traits = ew_usual_traits(false, 132, 1.7e9)};
    info.traits.group_threads = 256;
    info.traits.group_shared = 48 << 10;
    info.traits.unit_shared = 228 << 10;
    info.traits.cache_bytes = 50 << 20;
    info.traits.fma_rate = 132 * 1.7e9 * 64;
    ew_mapping_tuner *tuner = malloc(sizeof *tuner);
    assert_non_null(tuner);
    *tuner = (ew_mapping_tuner){
        .device = ew_graph_of_device(&info), .forced = EW_TUNE_FREELY, .built = {true, true, true}};
    return tuner;
}

static ew_tuning_table *table_for(ew_mapping_tuner *tuner, uint32_t variables, uint32_t islands,
                                  uint32_t population) {
    ew_objective *objective = problem_named("rastrigin", variables);
    size_t doubles = 200 + population * (8 + 3 * ew_swarm_stride(variables));
    int index = ew_tuner_table(tuner, objective,
                               (ew_mapping_workload){EW_RULE_PSO, islands, population, doubles});
    ew_objective_free(objective);
    return tuner->tables[index];
}

static double predicted(const ew_tuning_table *table, const char *name) {
    return table->candidates[ew_layout_named(name)].predicted;
}

TEST(the_model_knows_the_classic_trade_offs) {
    ew_mapping_tuner *tuner = new_tuner();
    const ew_tuning_table *wide = table_for(tuner, 1000, 1, 500);
    assert_true(predicted(wide, "grid/1/128/global") > 5 * predicted(wide, "grid/32/128/global"));
    assert_false(ew_layout_at(wide->best).group_an_island);
    ew_error why_not;
    assert_false(ew_tuner_allows(tuner, wide, ew_layout_named("island/32/128/shared"), &why_not));
    assert_non_null(strstr(why_not.message, "shared memory; a group has 48"));

    const ew_tuning_table *crowd = table_for(tuner, 2, 1, 1000000);
    assert_int_equal(ew_layout_at(crowd->best).team, 1);
    ew_launch_layout of_many = ew_layout_at(table_for(tuner, 10, 256, 32)->best);
    assert_true(of_many.group_an_island && of_many.placement == EW_ALL_SHARED);
    ew_tuner_free(tuner);
}

TEST(names_find_their_layouts) {
    for (int index = 0; index < EW_LAYOUTS; index++) {
        ew_mapping mapping;
        ew_layout_describe(ew_layout_at(index), &mapping);
        assert_int_equal(ew_layout_named(mapping.name), index);
    }
}

static double uniform(ew_random *random) {
    return 0x1p-32 * ew_random_next(random);
}

/* The model is off by up to twice either way, and by ten times overall. Timings are up to 10% long,
 * and one in ten is three times as long, on a device whose speed drifts by a factor of two. */
TEST(a_minute_finds_the_best_cheaply_despite_a_wrong_model_and_noise) {
    for (uint32_t seed = 0; seed < 40; seed++) {
        ew_random random = ew_random_stream(seed, 0, 0, 0);
        ew_mapping_tuner *tuner = new_tuner();
        ew_tuning_table *table = table_for(tuner, 3 + 25 * seed, 1 + seed % 7, 32U << seed % 8);
        double truth[EW_LAYOUTS], least = INFINITY, now = 0, generations = 0;
        for (int i = 0; i < EW_LAYOUTS; i++) {
            truth[i] = 10 * table->candidates[i].predicted * exp2(2 * uniform(&random) - 1);
            least = table->candidates[i].feasible ? fmin(least, truth[i]) : least;
        }
        while (now < 60) {
            ew_tuner_trial trial;
            if (ew_tuner_suggest(tuner, table, now, &trial)) {
                double noise = uniform(&random) < 0.1 ? 3 : 1 + 0.1 * uniform(&random);
                noise *= 1.5 + 0.5 * sin(7 * now);
                ew_tuner_begin(tuner, table, trial);
                ew_tuner_end(tuner, table, trial, trial.generations * truth[trial.layout] * noise);
            } else {
                trial =
                    (ew_tuner_trial){table->best, (uint32_t)ceil(0.4 / truth[table->best]), false};
            }
            now += trial.generations * truth[trial.layout];
            generations += trial.generations;
        }
        if (truth[table->best] > 1.1 * least)
            fail_msg("seed %u: %g s, and the best takes %g", seed, truth[table->best], least);
        assert_true(now < 1.05 * generations * truth[table->best]);
        ew_tuner_free(tuner);
    }
}

TEST(the_faster_way_to_use_threads_gets_nearly_all_the_time) {
    ew_runtime *runtime;
    ew_error error;
    MUST(ew_runtime_new(&(ew_runtime_options){.threads = 2, .devices = "cpu"}, &runtime, &error),
         error);
    for (ew_strategy fast = EW_WHOLE; fast <= EW_SLICED; fast++) {
        ew_strategy_tuner strategy_tuner = {.forced = EW_STRATEGIES};
        double now = 1, generations = 0;
        while (now < 61) {
            ew_strategy way = ew_strategy_tuner_choose(&strategy_tuner, runtime, 1, false, now);
            double epoch = strategy_tuner.strategies[way].epoch,
                   seconds = epoch * (way == fast ? 1e-3 : 8e-3);
            now += seconds;
            generations += epoch;
            ew_strategy_tuner_learn(&strategy_tuner, way, epoch, 100 * epoch, seconds, now);
            assert_true(generations * 1e-3 > 0.95 * (now - 1) - 0.2);
        }
    }
    ew_runtime_free(runtime);
}

/* Its generations are ten times as fast as the CPU's, but each stretch's transfers take 30 ms. */
TEST(stretches_grow_at_once_until_a_fast_device_wins) {
    ew_strategy_tuner strategy_tuner = {.best = EW_WHOLE};
    ew_strategy_record *resident = &strategy_tuner.strategies[EW_RESIDENT];
    ew_strategy_tuner_learn(&strategy_tuner, EW_WHOLE, 100, 100, 0.1, 0);
    resident->epoch = 4;
    double now = 0;
    for (int trial = 0; trial < 4; trial++) {
        assert_true(resident->due <= now);
        double epoch = resident->epoch, seconds = 0.03 + 1e-4 * epoch;
        now += seconds;
        ew_strategy_tuner_learn(&strategy_tuner, EW_RESIDENT, epoch, epoch, seconds, now);
    }
    assert_true(resident->evaluation_seconds < 0.25e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_knows_the_classic_trade_offs),
        cmocka_unit_test(names_find_their_layouts),
        cmocka_unit_test(a_minute_finds_the_best_cheaply_despite_a_wrong_model_and_noise),
        cmocka_unit_test(the_faster_way_to_use_threads_gets_nearly_all_the_time),
        cmocka_unit_test(stretches_grow_at_once_until_a_fast_device_wins)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
