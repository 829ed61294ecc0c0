/* The meter's calls on a one-socket tree. A mark polls, so no test waits for the meter's thread. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/external/folders.h"
#include "base/timeline.h"
#include "evowatt/meter.h"
#include "tests/core/testing.h"

static char zone[PATH_MAX];

/* By renaming, so that the meter's thread never sees half a number. */
static void put(const char *file, const char *text) {
    char path[PATH_MAX + 32], draft[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", zone, file);
    snprintf(draft, sizeof draft, "%s/draft", zone);
    ew_make_folders_of(path, 0777);
    FILE *stream = fopen(draft, "w");
    assert_non_null(stream);
    fputs(text, stream);
    fclose(stream);
    assert_int_equal(rename(draft, path), 0);
}

static void set_joules(const char *file, double joules) {
    char text[32];
    snprintf(text, sizeof text, "%.0f\n", joules * 1e6);
    put(file, text);
}

/* The pause outlasts RAPL's tick. */
static void poll_at(ew_meter *meter, double joules) {
    ew_mark mark;
    set_joules("energy_uj", joules);
    usleep(1100);
    ew_meter_mark(meter, &mark);
}

static ew_meter *start_at(double joules, double range) {
    put("name", "package-0\n");
    set_joules("energy_uj", joules);
    set_joules("max_energy_range_uj", range);
    ew_meter *meter;
    assert_int_equal(ew_meter_new(NULL, &meter, NULL), EW_OK);
    assert_int_equal(ew_meter_start(meter, NULL), EW_OK);
    return meter;
}

static ew_energy finish(ew_meter *meter) {
    ew_energy energy;
    ew_meter_stop(meter, &energy);
    ew_meter_free(meter);
    return energy;
}

static void assert_near(double found, double expected) {
    if (!(fabs(found - expected) <= 1e-9 * fabs(expected)))
        fail_msg("%.12g is not %.12g", found, expected);
}

TEST(every_wrap_between_polls_counts) {
    ew_meter *meter = start_at(60, 100);
    const double polls[] = {20, 80, 40, 90};
    for (size_t i = 0; i < 4; i++)
        poll_at(meter, polls[i]);
    assert_near(finish(meter).joules, 230);
}

TEST(random_steps_add_up_in_the_total_and_the_trace) {
    unsigned seed = 1;
    for (int trial = 0; trial < 4; trial++) {
        double range = 50 + rand_r(&seed) % 1000, total = 0, traced = 0, end = 0;
        ew_meter *meter = start_at(7, range);
        for (int step = 0; step < 40; step++) {
            total += rand_r(&seed) % (int)range;
            poll_at(meter, fmod(7 + total, range));
        }
        ew_energy whole, part;
        ew_meter_stop(meter, &whole);
        for (size_t i = 0; i < ew_meter_trace_count(meter); i++) {
            end = ew_meter_trace_step(meter, i, &part);
            traced += isnan(part.joules) ? 0 : part.joules;
        }
        assert_near(whole.joules, total);
        assert_near(traced, total);
        assert_near(end, whole.seconds);
        ew_meter_free(meter);
    }
}

TEST(a_failed_read_matters_only_at_an_edge) {
    ew_meter *meter = start_at(1, 1000);
    ew_mark broken;
    ew_energy energy;
    put("energy_uj", "");
    ew_meter_mark(meter, &broken);
    ew_meter_between(meter, &(ew_mark){0}, &broken, &energy);
    assert_int_equal(energy.sensors[0].state, EW_READING_INVALID);
    poll_at(meter, 5);
    assert_near(finish(meter).joules, 4);
}

TEST(a_reset_spoils_only_the_windows_that_hold_it) {
    ew_meter *meter = start_at(9000, 4e9);
    ew_energy after;
    poll_at(meter, 1);
    assert_int_equal(ew_meter_begin(meter, "after", NULL), EW_OK);
    poll_at(meter, 3);
    assert_int_equal(ew_meter_end(meter, &after, NULL), EW_OK);
    assert_near(after.joules, 2);
    ew_energy whole = finish(meter);
    assert_true(isnan(whole.joules) && whole.estimate.joules > 0);
}

TEST(a_window_shorter_than_a_tick_has_no_figure_even_if_the_counter_moved) {
    ew_meter *meter = start_at(0, 1000);
    double tick = ew_meter_sensor(meter, 0).tick_seconds;
    ew_energy energy;
    ew_meter_between(meter, &(ew_mark){0}, &(ew_mark){.seconds = tick / 5, .joules = {3}}, &energy);
    assert_int_equal(energy.sensors[0].state, EW_READING_BELOW_RESOLUTION);
    assert_true(isnan(energy.joules));
    finish(meter);
}

TEST(regions_nest_and_add_up) {
    ew_meter *meter = start_at(0, 1000);
    assert_int_equal(ew_meter_end(meter, NULL, NULL), EW_BAD_INPUT);
    ew_meter_begin(meter, "outer", NULL);
    for (int visit = 0; visit < 3; visit++) {
        poll_at(meter, 10 * visit + 8);
        ew_meter_begin(meter, "inner", NULL);
        poll_at(meter, 10 * visit + 10);
        ew_meter_end(meter, NULL, NULL);
    }
    ew_meter_end(meter, NULL, NULL);
    ew_meter_begin(meter, "inner", NULL);
    poll_at(meter, 31);
    ew_meter_stop(meter, NULL);
    const ew_region expected[] = {
        {.name = "outer", .parent = -1, .visits = 1, .energy = {.joules = 30}},
        {.name = "inner", .parent = 0, .visits = 3, .energy = {.joules = 6}},
        {.name = "inner", .parent = -1, .visits = 1, .energy = {.joules = 1}}};
    assert_int_equal(ew_meter_region_count(meter), 3);
    for (size_t i = 0; i < 3; i++) {
        ew_region found;
        ew_meter_region(meter, i, &found);
        assert_string_equal(found.name, expected[i].name);
        assert_true(found.parent == expected[i].parent && found.visits == expected[i].visits);
        assert_near(found.energy.joules, expected[i].energy.joules);
    }
    assert_int_equal(ew_meter_begin(meter, "late", NULL), EW_BAD_INPUT);
    assert_int_equal(ew_meter_start(meter, NULL), EW_OK);
    assert_int_equal(ew_meter_region_count(meter), 0);
    finish(meter);
}

TEST(a_fork_leaves_the_parent_its_meter) {
    ew_meter *meter = start_at(0, 1000);
    pid_t child = fork();
    if (child == 0) {
        bool refused = ew_meter_begin(meter, "child", NULL) == EW_BAD_INPUT;
        ew_energy energy;
        ew_meter_stop(meter, &energy);
        _exit(!(refused && isnan(energy.joules) && isnan(energy.seconds)));
    }
    int status;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    poll_at(meter, 2);
    assert_near(finish(meter).joules, 2);
}

TEST(a_child_that_still_runs_counts_in_the_cpu_time) {
    int ready[2];
    char byte;
    assert_int_equal(pipe(ready), 0);
    if (access("/proc/thread-self/children", R_OK) != 0)
        SKIP_BECAUSE("this kernel lists no children");
    ew_meter *meter = start_at(0, 1000);
    pid_t child = fork();
    if (child == 0) {
        while (clock() < CLOCKS_PER_SEC / 10)
            continue;
        _exit(write(ready[1], "", 1) == 1 ? pause() : 1);
    }
    assert_int_equal(read(ready[0], &byte, 1), 1);
    double seconds = finish(meter).cpu_seconds;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_true(seconds >= 0.07);
}

TEST(a_timeline_stays_bounded_and_even) {
    ew_timeline line = {.width = 2, .most_rows = 16};
    for (int second = 1; second <= 5000; second++)
        ew_timeline_offer(&line, (double[]){second, 2.0 * second}, second == 5000);
    assert_in_range(line.count, 8, 16);
    assert_near(ew_timeline_row(&line, line.count - 1)[1], 10000);
    for (size_t i = 1; i < line.count; i++)
        assert_in_range(*ew_timeline_row(&line, i) - *ew_timeline_row(&line, i - 1), 150, 1250);
    ew_timeline_free(&line);
}

int main(void) {
    setenv("EVOWATT_SYSFS", "one-socket", 1);
    snprintf(zone, sizeof zone, "one-socket/class/powercap/intel-rapl:0");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_wrap_between_polls_counts),
        cmocka_unit_test(random_steps_add_up_in_the_total_and_the_trace),
        cmocka_unit_test(a_failed_read_matters_only_at_an_edge),
        cmocka_unit_test(a_reset_spoils_only_the_windows_that_hold_it),
        cmocka_unit_test(a_window_shorter_than_a_tick_has_no_figure_even_if_the_counter_moved),
        cmocka_unit_test(regions_nest_and_add_up),
        cmocka_unit_test(a_fork_leaves_the_parent_its_meter),
        cmocka_unit_test(a_child_that_still_runs_counts_in_the_cpu_time),
        cmocka_unit_test(a_timeline_stays_bounded_and_even)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
