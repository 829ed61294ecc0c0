/* Both tuners on invented tables, whose best setting is found here by exhaustion. */
#include <math.h>

#include "evowatt/autotuner.h"
#include "replay.h"
#include "tests/io/support.h"

enum { CLOCKS = 8, THREADS = 16, SETTINGS = CLOCKS * THREADS, SEEDS = 6 };

/* Amdahl's law, and threads that get in each other's way. */
static replay invent(ew_sample rows[SETTINGS], double contention, double weight, uint64_t seed) {
    for (int i = 0; i < SETTINGS; i++) {
        int level = i / THREADS;
        double clock = 1 + 0.25 * level, threads = 1 + i % THREADS;
        rows[i] = (ew_sample){
            .setting.knobs = {[EW_KNOB_CPU_MHZ] = 1000 * clock, [EW_KNOB_THREADS] = threads},
            .seconds = 0.02 + (0.03 + 1 / threads) / clock + contention * threads,
            .watts = 25 + threads * (0.8 + 0.5 * pow(clock, 3))};
    }
    return (replay){rows, SETTINGS, NULL, weight, INFINITY, 0.02, seed};
}

TEST(tune_comes_close_with_a_third_of_a_sweep) {
    make_replay_machine("machine");
    for (int as_parameters = 0; as_parameters < 2; as_parameters++) {
        double regret = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            ew_sample rows[SETTINGS];
            replay table = invent(rows, 0.002 * (double)seed, seed % 2 ? 1 : 0.5, seed);
            replayed made = replay_tune(&table, as_parameters);
            assert_true(3 * (double)made.runs <= made.sweep_runs);
            regret += made.regret / SEEDS;
        }
        assert_true(regret < 0.02);
    }
}

TEST(a_loop_pays_little_for_its_trials) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        ew_sample rows[SETTINGS];
        replay table = invent(rows, 0.002 * (double)seed, seed % 2 ? 1 : 0.5, seed);
        replayed made = replay_loop(&table, 1000);
        assert_true(made.regret < 0.03 && made.searches == 1);
    }
}

TEST(a_loop_keeps_its_slowdown) {
    ew_sample rows[SETTINGS];
    replay table = invent(rows, 0, 1, 1);
    assert_true(replay_loop(&table, 1000).slowdown > 0.4);
    table.max_slowdown = 0.15;
    replayed made = replay_loop(&table, 1000);
    assert_true(made.slowdown > 0.05 && made.slowdown < 0.17);
}

TEST(a_loop_looks_again_when_its_work_changes) {
    for (int crowded_first = 0; crowded_first < 2; crowded_first++) {
        ew_sample rows[2][SETTINGS];
        replay table = invent(rows[0], crowded_first ? 0.03 : 0, 0, 1);
        table.later_rows = invent(rows[1], crowded_first ? 0 : 0.03, 0, 1).rows;
        replayed made = replay_loop(&table, 2000);
        assert_true(made.searches == 2 && made.regret < 0.04);
    }
}

TEST(marks_are_counted_and_bad_options_refused) {
    ew_autotuner *tuner;
    ew_autotuner_options options = ew_autotuner_defaults();
    make_replay_machine("machine");
    options.max_slowdown = -1;
    assert_int_equal(ew_autotuner_new(&options, &tuner, NULL), EW_BAD_INPUT);
    options.max_slowdown = 0.1, options.threads = 5, options.keep_threads = true;
    assert_int_equal(ew_autotuner_new(&options, &tuner, NULL), EW_OK);
    for (int i = 0; i < 1000; i++)
        assert_int_equal(ew_autotuner_mark(tuner), 5);
    assert_int_equal(ew_autotuner_stop(tuner, NULL), EW_OK);
    assert_int_equal(ew_autotuner_mark(tuner), 5);
    assert_int_equal(ew_autotuner_get_report(tuner).iterations, 1001);
    ew_autotuner_free(tuner);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(tune_comes_close_with_a_third_of_a_sweep),
                                       cmocka_unit_test(a_loop_pays_little_for_its_trials),
                                       cmocka_unit_test(a_loop_keeps_its_slowdown),
                                       cmocka_unit_test(a_loop_looks_again_when_its_work_changes),
                                       cmocka_unit_test(marks_are_counted_and_bad_options_refused)};
    return RUN_TESTS(tests);
}
