/* The planner on simulated workers that follow simple formulas. */
#include <math.h>
#include <stdlib.h>

#include "../core/testing.h"
#include "simulation.h"

enum { CLOCKS = 7, THREADS = 8 };

static ew_sample cpu_rows[CLOCKS * THREADS], gpu_rows[CLOCKS], hungry_rows[CLOCKS];

static int make_tables(__attribute__((unused)) void **state) {
    for (int clock = 0; clock < CLOCKS; clock++) {
        double x = 0.4 + 0.1 * clock, voltage = fmax(0.7, x);
        for (int threads = 1; threads <= THREADS; threads++)
            cpu_rows[clock * THREADS + threads - 1] = (ew_sample){
                .setting
                    .knobs = {[EW_KNOB_CPU_MHZ] = 1200 + 300 * clock, [EW_KNOB_THREADS] = threads},
                .seconds = (0.03 + 0.97 / threads) / x,
                .watts = 20 + 12 * threads * voltage * voltage * x};
        gpu_rows[clock] = hungry_rows[clock] =
            (ew_sample){.setting.knobs = {[EW_KNOB_CORE_MHZ] = 800 + 200 * clock},
                        .seconds = 0.2 + 0.8 / x,
                        .watts = 50 + 170 * voltage * voltage * x};
        hungry_rows[clock].watts *= 1.5;
    }
    return 0;
}

static scenario machine(double gpu_speed, double energy_weight) {
    return (scenario){
        {{cpu_rows, (size_t)CLOCKS * THREADS, .speed = 1}, {gpu_rows, CLOCKS, .speed = gpu_speed}},
        .energy_weight = energy_weight,
        .run_seconds = 600,
        .seed = 1};
}

static outcome assert_planned_well(const scenario *plan) {
    outcome made = simulate(plan);
    assert_true(made.last_regret <= 0.02);
    assert_true(made.calibration_share <= 0.05);
    assert_true(fabs(made.account.predicted.seconds / made.account.actual.seconds - 1) < 0.03);
    assert_true(fabs(made.account.predicted.joules / made.account.actual.joules - 1) < 0.03);
    return made;
}

TEST(for_speed_everybody_works) {
    scenario plan = machine(10, 0);
    outcome made = assert_planned_well(&plan);
    assert_false(made.duties[0].rests || made.duties[1].rests);
    assert_true(fabs(made.duties[1].share - 10.0 / 11) < 0.02);
}

TEST(for_energy_a_slow_gpu_is_left_out) {
    scenario plan = machine(0.2, 1);
    outcome made = assert_planned_well(&plan);
    assert_true(made.best_leaves_out && made.duties[1].rests && made.early_regret <= 0.02);
    assert_true(made.default_regret > 0.3);
}

TEST(of_two_gpus_the_wasteful_one_is_left_out) {
    scenario plan = machine(10, 1);
    plan.workers[2] = (simulated_worker){hungry_rows, CLOCKS, .speed = 2};
    outcome made = assert_planned_well(&plan);
    assert_true(!made.duties[1].rests && made.duties[2].rests);
}

TEST(a_cpu_alone_gets_its_clock_and_threads) {
    scenario plan = machine(0, 1);
    plan.workers[1].count = 0;
    assert_true(assert_planned_well(&plan).duties[0].setting.knobs[EW_KNOB_CPU_MHZ] < 3000);
}

TEST(when_the_gpu_slows_down_the_plan_is_made_again) {
    scenario plan = machine(10, 1);
    plan.workers[1].slowdown = 40;
    outcome made = simulate(&plan);
    assert_true(made.early_regret <= 0.02 && made.account.replans > 0);
    assert_true(made.last_regret <= 0.02 && made.duties[1].rests && !made.duties[0].rests);
    assert_true(made.calibration_share <= 0.05);
}

TEST(heavier_work_leaves_the_plan_as_good) {
    scenario plan = machine(2, 0.5);
    plan.workers[0].slowdown = plan.workers[1].slowdown = 3;
    assert_true(assert_planned_well(&plan).account.replans > 0);
}

TEST(an_estimate_decides_no_clock) {
    scenario plan = machine(10, 1);
    plan.workers[0].unmeasured = true;
    outcome made = simulate(&plan);
    assert_false(made.moved_unmeasured_clock || made.account.estimated);

    /* Nor does it sway another worker's: ten times the CPU's guessed power changes nothing. */
    ew_sample guessed[CLOCKS * THREADS];
    for (size_t i = 0; i < (size_t)CLOCKS * THREADS; i++)
        guessed[i] = cpu_rows[i], guessed[i].watts *= 10;
    plan.workers[0].rows = guessed;
    outcome again = simulate(&plan);
    assert_memory_equal(&made.duties[1].setting, &again.duties[1].setting, sizeof(ew_setting));
    assert_true(made.duties[1].setting.knobs[EW_KNOB_CORE_MHZ] < 2000);

    plan.workers[1].unmeasured = true;
    made = simulate(&plan);
    assert_true(!made.moved_unmeasured_clock && made.account.estimated);
}

static void assert_short_run_profits(const char *name) {
    scenario plan = machine(10, 1);
    plan.run_seconds = 20;
    outcome unaided = simulate(&plan);
    assert_true(unaided.account.trials == 0 && unaided.last_regret == unaided.default_regret);
    plan.machine = name;
    plan.seed = 2;
    outcome aided = simulate(&plan);
    assert_true(aided.account.remembered && aided.last_regret <= 0.03);
}

static int make_cache(__attribute__((unused)) void **state) {
    char folder[] = "/tmp/evowatt-plan-XXXXXX";
    return mkdtemp(folder) ? setenv("EVOWATT_CACHE", folder, 1) : -1;
}

static int remove_cache(__attribute__((unused)) void **state) {
    return system("rm -r \"$EVOWATT_CACHE\"");
}

TEST(a_run_too_short_to_calibrate_uses_the_last_runs_model) {
    scenario plan = machine(10, 0.5);
    plan.machine = "simulated";
    assert_false(simulate(&plan).account.remembered);
    plan.energy_weight = 1;
    assert_true(simulate(&plan).account.remembered);
    assert_short_run_profits("simulated");

    /* Other work, on which the GPU is a poor worker, must not follow the old model. */
    plan = machine(0.2, 1);
    plan.machine = "simulated";
    assert_true(assert_planned_well(&plan).duties[1].rests);
}

/* Both kinds of work look alike at the default setting, which is the first one's best. */
TEST(another_runs_model_hides_no_better_setting) {
    scenario plan = machine(10, 0.1);
    plan.machine = "simulated";
    assert_true(simulate(&plan).default_regret <= 0.01);

    ew_sample waits_for_memory[CLOCKS];
    for (size_t i = 0; i < CLOCKS; i++)
        waits_for_memory[i] = gpu_rows[i], waits_for_memory[i].seconds = 1;
    plan.workers[1].rows = waits_for_memory;
    assert_true(assert_planned_well(&plan).default_regret > 0.04);
}

TEST(a_stored_model_of_format_1_opens) {
    setenv("EVOWATT_CACHE", FIXTURES, 1);
    assert_short_run_profits("simulated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(for_speed_everybody_works),
        cmocka_unit_test(for_energy_a_slow_gpu_is_left_out),
        cmocka_unit_test(of_two_gpus_the_wasteful_one_is_left_out),
        cmocka_unit_test(a_cpu_alone_gets_its_clock_and_threads),
        cmocka_unit_test(when_the_gpu_slows_down_the_plan_is_made_again),
        cmocka_unit_test(heavier_work_leaves_the_plan_as_good),
        cmocka_unit_test(an_estimate_decides_no_clock),
        cmocka_unit_test_setup_teardown(a_run_too_short_to_calibrate_uses_the_last_runs_model,
                                        make_cache, remove_cache),
        cmocka_unit_test_setup_teardown(another_runs_model_hides_no_better_setting, make_cache,
                                        remove_cache),
        cmocka_unit_test(a_stored_model_of_format_1_opens),
    };
    return cmocka_run_group_tests(tests, make_tables, NULL);
}
