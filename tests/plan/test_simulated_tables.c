/* The planner on simulated workers whose speed and power come from recorded tables. With a number
 * as its argument, it runs that many machines for each table; docs/benchmarks.md has that. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../core/testing.h"
#include "evowatt/experiments.h"
#include "simulation.h"

static const char *const GPUS[] = {"a100_fp32", "gtx1080ti", "gtx980_low", "p100",
                                   "v100",      "zeus_a40",  "zeus_v100"};
static const double SPEEDS[] = {10, 0.25, 2}; /* a GPU's, over the CPU's */
enum { TABLES = sizeof GPUS / sizeof *GPUS };

static size_t machines = 3;
static double run_seconds = 600;

/* A model keeps its samples in order. */
static ew_model *load(const char *name, bool is_cpu) {
    char path[4096];
    snprintf(path, sizeof path, "%s/dvfs/%s.csv", SHARED_DATA, name);
    ew_sample_file *file;
    ew_model *model;
    assert_int_equal(ew_samples_read(path, &file, NULL), EW_OK);
    ew_samples samples = *ew_sample_file_samples(file);
    ew_sample *rows = (ew_sample *)samples.rows;
    samples.uses[EW_KNOB_CPU_MHZ] = is_cpu;
    samples.uses[EW_KNOB_CORE_MHZ] &= !is_cpu;
    for (size_t i = 0; i < samples.count; i++)
        rows[i].setting.knobs[EW_KNOB_CPU_MHZ] = rows[i].setting.knobs[EW_KNOB_CORE_MHZ];
    assert_int_equal(ew_model_fit(&samples, EW_FORM_LINEAR, &model, NULL), EW_OK);
    ew_sample_file_free(file);
    return model;
}

static simulated_worker worker_of(const ew_model *model, size_t task, double speed) {
    const ew_samples *samples = ew_model_samples(model);
    simulated_worker worker = {.speed = speed};
    for (size_t i = 0; i < samples->count; i++)
        if (samples->rows[i].task == task % samples->task_count && worker.count++ == 0)
            worker.rows = &samples->rows[i];
    return worker;
}

typedef struct totals {
    double count, early, last, worst, whole, by_default, calibration;
    size_t within, leaving_out;
} totals;

static void add(totals *all, const outcome *own) {
    all->count++;
    all->early += own->early_regret, all->last += own->last_regret;
    all->whole += own->run_regret, all->by_default += own->default_regret;
    all->worst = fmax(all->worst, own->early_regret);
    all->calibration = fmax(all->calibration, own->calibration_share);
    all->within += own->early_regret <= 0.02;
    all->leaving_out += own->best_leaves_out;
}

static void print_totals(const char *name, double weight, const totals *all) {
    double percent = 100 / all->count;
    print_message("| %s | %g | %.0f | %zu | %.1f | %.2f | %zu | %.1f | %.2f | %.2f | %.1f |\n",
                  name, weight, all->count, all->leaving_out, percent * all->by_default,
                  percent * all->early, all->within, 100 * all->worst, percent * all->last,
                  percent * all->whole, 100 * all->calibration);
}

TEST(the_plan_is_within_two_percent_of_exhaustion) {
    if (access(SHARED_DATA "/dvfs", R_OK) != 0)
        SKIP_BECAUSE("../shared/data is absent");
    ew_model *cpu = load("cpu_nornir5", true), *gpus[TABLES];
    for (size_t table = 0; table < TABLES; table++)
        gpus[table] = load(GPUS[table], false);
    print_message("| GPU | W | Runs | Best leaves one out | Default | Plan at 5%% | Within 2%% | "
                  "Worst | Last plan | Whole run | Most calibration |\n");
    totals all[3] = {0};
    for (int half = 0; half <= 2; half++) {
        for (size_t table = 0; table < TABLES; table++) {
            totals own = {0};
            for (size_t i = 0; i < machines; i++) {
                scenario plan = {
                    {worker_of(cpu, i + table, 1), worker_of(gpus[table], 7 * i, SPEEDS[i % 3])},
                    .energy_weight = half / 2.0,
                    .run_seconds = run_seconds,
                    .seed = 1 + i + 1000 * table};
                outcome made = simulate(&plan);
                add(&own, &made), add(&all[half], &made);
            }
            print_totals(GPUS[table], half / 2.0, &own);
        }
        print_totals("All", half / 2.0, &all[half]);
    }
    for (int half = 0; half <= 2; half++) {
        assert_true(all[half].early / all[half].count <= 0.02);
        assert_true(all[half].calibration <= 0.05);
    }
    assert_true(all[2].leaving_out > 0);
    ew_model_free(cpu);
    for (size_t table = 0; table < TABLES; table++)
        ew_model_free(gpus[table]);
}

int main(int count, char **arguments) {
    machines = count > 1 ? strtoul(arguments[1], NULL, 10) : machines;
    run_seconds = count > 2 ? strtod(arguments[2], NULL) : run_seconds;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plan_is_within_two_percent_of_exhaustion)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
