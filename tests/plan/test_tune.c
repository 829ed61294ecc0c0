/* Tuning, plans and samples through the C interface, on a program whose figures are invented. */
#include <math.h>

#include "evowatt/experiments.h"
#include "tests/io/support.h"

typedef struct invented {
    size_t runs, failing_run;
} invented;

/* The default takes 20 s, and the time at n threads is 1 + 8 / n. */
static ew_status run(const ew_tune_result *tuning, const ew_setting *setting, ew_energy *energy,
                     void *user, ew_error *error) {
    (void)tuning, (void)error;
    invented *program = user;
    *energy = (ew_energy){.seconds = setting ? 1 + 8 / setting->knobs[EW_KNOB_THREADS] : 20,
                          .cpu_seconds = 1,
                          .joules = NAN};
    return ++program->runs == program->failing_run ? EW_INTERRUPTED : EW_OK;
}

static ew_status tune(invented *program, double first_level, ew_tune_result **tuning) {
    const ew_knob_levels threads = {EW_KNOB_THREADS, (double[]){first_level, 8, 2, 4}, 4};
    ew_meter *meter;
    assert_int_equal(ew_meter_new(&(ew_meter_options){.no_drivers = true}, &meter, NULL), EW_OK);
    const ew_tune_options options = {.goal = {.max_slowdown = INFINITY, .deadline = INFINITY},
                                     .confirm = 2,
                                     .sweep = true,
                                     .knobs = &threads,
                                     .knob_count = 1,
                                     .meter = meter,
                                     .run = run,
                                     .user = program};
    ew_status status = ew_tune(&options, tuning, NULL);
    ew_meter_free(meter);
    return status;
}

static void the_fastest_setting_is_recommended(void **state) {
    (void)state;
    ew_tune_result *tuning;
    assert_int_equal(tune(&(invented){0}, 1, &tuning), EW_OK);
    assert_true(tuning->choice.knobs[EW_KNOB_THREADS] == 8 && tuning->samples.estimated);
    assert_int_equal(tuning->verdict, EW_TUNE_RECOMMENDED);
    assert_int_equal(tuning->runs, 1 + 4 * 2 + 2 * 2);
    assert_true(fabs(tuning->gain - 0.9) < 1e-12);
    ew_report *report;
    assert_int_equal(ew_report_of_tuning(tuning, (char *[]){"solver", NULL}, NULL, &report, NULL),
                     EW_OK);
    assert_int_equal(ew_report_save_page(report, "tune.html", NULL), EW_OK);
    ew_report_free(report);
    ew_tune_result_free(tuning);
}

static void a_failure_keeps_the_samples_so_far(void **state) {
    (void)state;
    ew_tune_result *tuning;
    assert_int_equal(tune(&(invented){.failing_run = 5}, 1, &tuning), EW_INTERRUPTED);
    assert_int_equal(tuning->samples.count, 3);
    ew_tune_result_free(tuning);
    assert_int_equal(tune(&(invented){0}, 0, &tuning), EW_BAD_INPUT);
    assert_int_equal(tuning->runs, 0);
    ew_tune_result_free(tuning);
}

static void a_file_of_samples_gives_plans(void **state) {
    (void)state;
    ew_sample_file *file;
    ew_model *model;
    ew_plans *plans;
    put("samples.csv", "threads,time_s,power_w,host\n1,8,10,a\n2,4,16,a\n4,2,64,a\n");
    assert_int_equal(ew_samples_read("samples.csv", &file, NULL), EW_OK);
    assert_string_equal(ew_sample_file_ignored(file), "host");
    const ew_samples *samples = ew_sample_file_samples(file);
    assert_int_equal(ew_model_fit(samples, EW_FORM_SHAPED, &model, NULL), EW_OK);
    assert_int_equal(
        ew_plans_make(model, samples,
                      (ew_goal){.energy_weight = 1, .max_slowdown = INFINITY, .deadline = INFINITY},
                      &plans, NULL),
        EW_OK);
    const ew_task_plan *plan = plans->tasks;
    char text[EW_SETTING_TEXT];
    assert_string_equal(
        ew_setting_text(samples->uses, plan->predictions[plan->choice.chosen].setting, text),
        "threads 2");
    assert_true(fabs(plan->saving - 0.5) < 1e-9 && fabs(plan->slowdown - 1) < 1e-9);
    ew_plans_free(plans);
    ew_model_free(model);
    ew_sample_file_free(file);
}

static void runs_have_a_mean_and_a_margin(void **state) {
    (void)state;
    ew_runs runs = {0};
    for (uint64_t i = 1; i <= 3; i++)
        assert_int_equal(ew_runs_add(&runs,
                                     &(ew_energy){.seconds = (double)i, .joules = 10, .members = 1},
                                     10 - i, NULL),
                         EW_OK);
    assert_true(runs.mean.seconds == 2 && runs.mean.joules == 10 && runs.runs[2].seconds == 3);
    assert_int_equal(runs.peak_bytes, 9);
    assert_true(fabs(ew_statistics_margin(&runs.seconds) - 4.3027 / sqrt(3)) < 1e-9);
    /* Totals of other sensors cannot be averaged with these. */
    assert_int_equal(ew_runs_add(&runs, &(ew_energy){.joules = 10, .members = 2}, 0, NULL), EW_OK);
    assert_true(isnan(runs.mean.joules));
    ew_runs_free(&runs);
}

static void a_cluster_counts_each_sensor_once(void **state) {
    (void)state;
    const ew_sensor_report cpu = {.parts = EW_PART_CPU, .counted = true};
    const ew_sensor_report left[] = {
        cpu, {.pci_address = "0000:01:00", .parts = EW_PART_GPU, .counted = true}};
    const ew_sensor_report right[] = {
        cpu, {.pci_address = "0000:02:00", .parts = EW_PART_GPU, .counted = true}};
    ew_energy seen = {.joules = 110,
                      .estimate = {NAN, NAN, NAN},
                      .sensors = {{EW_READING_MEASURED, 100, 0}, {EW_READING_MEASURED, 10, 0}}};
    const ew_energy guessed = {.joules = NAN, .estimate = {5, 4, 6}};
    const ew_process_energy processes[] = {{7, &seen, left, 2, {0}},    {8, &guessed, NULL, 0, {0}},
                                           {7, &seen, right, 2, {0}},   {7, &seen, right, 2, {0}},
                                           {8, &guessed, NULL, 0, {0}}, {9, &seen, left, 2, {0}}};
    ew_energy total;
    ew_energy_sum(processes, 6, &total);
    assert_true(total.joules == 110 + 10 + 110 && total.estimate.joules == 10);
    seen.sensors[1].state = EW_READING_INVALID;
    ew_energy_sum(processes, 6, &total);
    assert_true(isnan(total.joules));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_fastest_setting_is_recommended),
                                       cmocka_unit_test(a_failure_keeps_the_samples_so_far),
                                       cmocka_unit_test(a_file_of_samples_gives_plans),
                                       cmocka_unit_test(runs_have_a_mean_and_a_margin),
                                       cmocka_unit_test(a_cluster_counts_each_sensor_once)};
    return RUN_TESTS(tests);
}
